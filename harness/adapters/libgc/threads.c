/* Mutator threads. libgc stops them with a signal, so they need no safepoints. */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include "adapter.h"

struct call {
    void (*function)(void *);
    void *argument;
};

static void *make_call(void *argument)
{
    const struct call *call = argument;
    call->function(call->argument);
    return NULL;
}

/* Whoever marks, sweeps or stops the world has the allocation lock. */
void sc_libgc_call_locked(void (*function)(void *), void *argument)
{
    GC_call_with_alloc_lock(make_call, &(struct call){function, argument});
}

void sc_libgc_allow_threads(void)
{
    GC_allow_register_threads();
}

/* The thread's record is in the heap, and libgc aborts if there is no room for it. */
static void attach(void)
{
    struct GC_stack_base base;
    if (GC_get_stack_base(&base) != GC_SUCCESS)
        sc_fatal("libgc cannot find a thread's stack");
    sc_libgc_add_thread_stack(base.mem_base);
    sc_libgc_enforce_heap_limit(false);
    if (GC_register_my_thread(&base) != GC_SUCCESS)
        sc_fatal("libgc cannot register a thread");
    sc_libgc_enforce_heap_limit(true);
}

static void detach(void)
{
    GC_unregister_my_thread();
    sc_libgc_remove_thread_stack();
}

static void block(void (*wait)(void *), void *argument)
{
    GC_do_blocking(make_call, &(struct call){wait, argument});
}

const struct sc_thread_calls sc_libgc_thread_calls = {attach, detach, block, NULL};
