/* Switching with the Portable Coroutine Library. Given a stack, it keeps its own record at the
 * bottom of it, and so has nothing to free. */
#include "internal.h"

#include <pcl.h>

struct context {
    coroutine_t inside, outside;
    void (*body)(void);
};

static void run_body(void *argument)
{
    ((struct context *)argument)->body();
}

/* PCL has one running coroutine for all threads that have not asked for their own. It frees a
 * thread's record when the thread ends. */
static void prepare_thread(void)
{
    static _Thread_local bool is_prepared;
    if (!is_prepared && co_thread_init() != 0)
        sc_fatal("PCL cannot serve another thread");
    is_prepared = true;
}

static void *create(const struct sc_stack *stack, void (*body)(void))
{
    struct context *context = sc_reallocate(NULL, 1, sizeof *context);
    context->body = body;
    context->inside = co_create(run_body, context, stack->floor, (int)sc_usable_part(stack).bytes);
    if (!context->inside)
        sc_fatal("PCL cannot create a coroutine");
    return context;
}

static void resume(void *argument)
{
    struct context *context = argument;
    prepare_thread();
    context->outside = co_current();
    co_call(context->inside);
}

static void yield(void *argument)
{
    co_call(((struct context *)argument)->outside);
}

const struct sc_switcher sc_pcl_switcher = {create, resume, yield};
