/* Ruby's own threads. Only the one that has the global lock runs, so calls never overlap. */
#include "cruby.h"

#include "adapters/support/holds.h"

#include <ruby/thread.h>

struct call {
    void (*function)(void *);
    void *argument;
};

/* Ruby runs finalizers on the thread whose collection found them due, when that next looks at its
 * interrupts, and may switch threads in the middle. No other thread can run any until it is done.
 * So a thread finishes them as it gives up the turn, and the next one waits for that. */
static unsigned threads_finishing;

static void finish_own_work(void)
{
    threads_finishing++;
    rb_thread_check_ints();
    threads_finishing--;
}

static void let_others_finish(void)
{
    while (threads_finishing)
        rb_thread_schedule();
}

static VALUE run_body(VALUE argument)
{
    struct call body = *(struct call *)argument;
    free((void *)argument);
    let_others_finish();
    body.function(body.argument);
    finish_own_work();
    return Qnil;
}

static VALUE live(void *body)
{
    cruby_run(run_body, (VALUE)body);
    return Qnil;
}

static void spawn_thread(void *context, void (*body)(void *), void *argument)
{
    (void)context;
    struct call *call = malloc(sizeof *call);
    if (!call)
        sc_fatal("no memory to start a thread");
    *call = (struct call){body, argument};
    rb_thread_create(live, call);
}

static void *make_call(void *argument)
{
    const struct call *call = argument;
    call->function(call->argument);
    return NULL;
}

static void call_without_lock(void *call)
{
    rb_thread_call_without_gvl(make_call, call, NULL, NULL);
}

static void block(void *context, void (*wait)(void *), void *argument)
{
    (void)context;
    finish_own_work();
    sc_call_unspilled(call_without_lock, &(struct call){wait, argument});
    let_others_finish();
}

static void pass_lock(void *unused)
{
    (void)unused;
    rb_thread_schedule();
}

/* Ruby's own safepoints give up the lock only after 100 ms. This is Thread.pass. */
static void safepoint(void *context)
{
    finish_own_work();
    sc_call_unspilled(pass_lock, context);
    let_others_finish();
}

void cruby_start_threads(struct sc_adapter *adapter)
{
    adapter->spawn_thread = spawn_thread;
    adapter->block = block;
    adapter->poll = safepoint;
}
