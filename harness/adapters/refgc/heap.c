/* The one heap, the threads that use it, and the options that are in force on it. */
#include "adapter.h"

#include <errno.h>
#include <string.h>

_Thread_local struct refgc_heap *sc_refgc_heap;
struct refgc_options sc_refgc_options;
static struct refgc_heap *first_handle;

void sc_refgc_create_heap(void)
{
    sc_refgc_heap = first_handle = refgc_create(&sc_refgc_options);
    if (!sc_refgc_heap)
        sc_fatal("refgc cannot create a heap: %s", strerror(errno));
}

static void attach(void)
{
    sc_refgc_heap = refgc_attach(first_handle, NULL);
    if (!sc_refgc_heap)
        sc_fatal("refgc cannot attach a thread: %s", strerror(errno));
}

static void detach(void)
{
    refgc_detach(sc_refgc_heap);
    sc_refgc_heap = NULL;
}

static void block(void (*wait)(void *), void *argument)
{
    refgc_block(sc_refgc_heap, wait, argument);
}

static void poll(void)
{
    refgc_poll(sc_refgc_heap);
}

const struct sc_thread_calls sc_refgc_thread_calls = {attach, detach, block, poll};

void sc_refgc_apply_options(void)
{
    if (!refgc_set_options(sc_refgc_heap, &sc_refgc_options))
        sc_fatal("refgc refused its options");
}

void sc_refgc_stop_checking(void)
{
    if (sc_refgc_options.check_invariants) {
        sc_refgc_options.check_invariants = false;
        sc_refgc_apply_options();
    }
}
