/* Mutator threads. Under preemptive suspension a signal stops each one wherever it is, so none has
 * to reach a safepoint, or to say that it blocks. */
#include "sgen.h"

#include "adapters/support/holds.h"

#include <mono/metadata/threads.h>

static void attach_thread(void *context)
{
    (void)context;
    sgen_set_mutator(true);
    mono_thread_attach(mono_get_root_domain());
    sgen_catch_up();
}

static void detach_thread(void *context)
{
    (void)context;
    sgen_set_mutator(false);
    mono_thread_detach(mono_thread_current());
}

/* This only puts the latest hold back in its register, for the signal to find there. */
static void block(void *context, void (*wait)(void *), void *argument)
{
    (void)context;
    sc_call_unspilled(wait, argument);
}

void sgen_start_threads(struct sc_adapter *adapter)
{
    adapter->declares |= SC_PARALLEL;
    adapter->has_long_calls = true;
    adapter->attach_thread = attach_thread;
    adapter->detach_thread = detach_thread;
    adapter->block = block;
}
