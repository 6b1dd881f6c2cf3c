/* Mutator threads. libgc stops them with a signal, so they need no safepoints. */
#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include "adapter.h"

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

const struct sc_thread_calls sc_libgc_thread_calls = {attach, detach, sc_libgc_call_blocking, NULL};
