/* Threads. One that waits has its latest hold back in its register, as one that collects does. */
#include "holds.h"
#include "internal.h"

struct wait {
    void (*function)(void *);
    void *argument;
};

static void attach_thread(void *context)
{
    (void)context;
    sc_embedding.threads->attach();
}

static void detach_thread(void *context)
{
    (void)context;
    sc_embedding.threads->detach();
}

static void block_for(void *argument)
{
    const struct wait *wait = argument;
    sc_embedding.threads->block(wait->function, wait->argument);
}

static void block(void *context, void (*wait)(void *), void *argument)
{
    (void)context;
    sc_call_unspilled(block_for, &(struct wait){wait, argument});
}

static void poll_once(void *unused)
{
    (void)unused;
    sc_embedding.threads->poll();
}

static void poll(void *context)
{
    sc_call_unspilled(poll_once, context);
}

void sc_offer_threads(struct sc_adapter *adapter)
{
    adapter->attach_thread = attach_thread;
    adapter->detach_thread = detach_thread;
    adapter->block = block;
    adapter->poll = sc_embedding.threads->poll ? poll : NULL;
}
