/* Running a function with libgc's lock, or outside its heap. */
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

void sc_libgc_call_blocking(void (*wait)(void *), void *argument)
{
    GC_do_blocking(make_call, &(struct call){wait, argument});
}
