/* Threads that take turns. The one that has the turn runs the interpreter, and the others wait
 * inside the operation that passed it on. */
#include "engine/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, GUARD_BYTES = 64 << 10 };
enum { POLL_PERIOD_NS = 20000 };

/* The adapter's calls into the harness do not say which thread makes them. */
static _Thread_local bool has_turn, is_in_collect;

bool sc_has_turn(void)
{
    return has_turn;
}

bool sc_is_in_collect(void)
{
    return is_in_collect;
}

void sc_give_up_turn(void)
{
    has_turn = false;
}

void sc_take_turn(const struct sc_thread *self)
{
    self->engine->channel->progress.busy_thread = self->number;
    has_turn = true;
}

enum sc_collection sc_collect_on_this_thread(struct sc_engine *engine, enum sc_request request)
{
    is_in_collect = true;
    enum sc_collection ran = engine->adapter.collect(engine->context, request);
    is_in_collect = false;
    return ran;
}

/* ---- Waiting ---- */

static void wait_for_ring(void *bell)
{
    while (sem_wait(bell) != 0)
        continue; /* a collector may stop threads with signals */
}

static void wait_for_exit(void *thread)
{
    pthread_join(((struct sc_thread *)thread)->handle, NULL);
}

void sc_await(struct sc_thread *self, sem_t *bell, enum sc_wait way)
{
    const struct sc_engine *engine = self->engine;
    const struct sc_adapter *adapter = &engine->adapter;
    sc_scrub_stack();
    if (!self->is_stranger && adapter->block && way == SC_BLOCKED)
        adapter->block(engine->context, wait_for_ring, bell);
    else if (self->is_stranger || !adapter->poll)
        wait_for_ring(bell);
    else
        do
            adapter->poll(engine->context);
        while (!sc_is_rung_within(bell, POLL_PERIOD_NS));
}

bool sc_is_rung_within(sem_t *bell, long nanoseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_nsec += nanoseconds;
    deadline.tv_sec += deadline.tv_nsec / 1000000000;
    deadline.tv_nsec %= 1000000000;
    return sem_timedwait(bell, &deadline) == 0;
}

/* What a thread does as it exits, such as the destructors of its variables, is part of its end. */
static void bury_ended_threads(struct sc_engine *engine)
{
    for (unsigned number = 1; number < SC_MAX_THREADS; number++) {
        struct sc_thread *thread = &engine->threads[number];
        if (!thread->engine || sc_model_has_thread(&engine->model, number))
            continue;
        if (thread->stack && engine->adapter.block)
            engine->adapter.block(engine->context, wait_for_exit, thread);
        else if (thread->stack)
            wait_for_exit(thread);
        if (thread->stack)
            munmap(thread->stack, STACK_BYTES);
        if (thread->state_file >= 0)
            close(thread->state_file);
        free(thread->calls.items);
        *thread = (struct sc_thread){0};
    }
}

void sc_await_turn(struct sc_thread *self, enum sc_wait way)
{
    for (sc_await(self, &self->bell, way); self->has_calls_due; sc_await(self, &self->bell, way)) {
        self->has_calls_due = false;
        sc_make_calls_together(self);
        sem_post(&self->engine->overlap.returned);
    }
    sc_take_turn(self);
    if (self == self->engine->threads)
        bury_ended_threads(self->engine);
    sc_after_call(self->engine);
}

/* ---- Operations ---- */

static struct sc_thread *enlist(struct sc_engine *engine, unsigned number, bool is_stranger)
{
    struct sc_thread *thread = &engine->threads[number];
    *thread = (struct sc_thread){engine, is_stranger, .state_file = -1};
    sem_init(&thread->bell, 0, 0);
    return thread;
}

void sc_adopt_first_thread(struct sc_engine *engine)
{
    struct sc_thread *first = enlist(engine, 0, false);
    first->handle = pthread_self();
    first->number = gettid();
    sem_init(&engine->overlap.returned, 0, 0);
    sem_init(&engine->overlap.release, 0, 0);
    sc_take_turn(first);
}

static void live(void *thread)
{
    struct sc_thread *self = thread;
    struct sc_engine *engine = self->engine;
    const struct sc_adapter *adapter = &engine->adapter;
    self->handle = pthread_self();
    self->number = gettid();
    prctl(PR_SET_NAME, (char[]){'t', (char)('0' + (self - engine->threads)), '\0'});
    sc_take_turn(self);
    if (adapter->attach_thread && !self->is_stranger)
        adapter->attach_thread(engine->context);
    sc_scrub_stack();
    sc_engine_continue(engine);
    if (adapter->detach_thread && !self->is_stranger)
        adapter->detach_thread(engine->context);
    sc_model_end_thread(&engine->model);
    sc_give_up_turn();
    sem_post(&engine->threads[0].bell);
}

static void *live_as_pthread(void *thread)
{
    live(thread);
    return NULL;
}

/* The C library would give it a used stack, with stale words on it. */
static void create(struct sc_thread *thread)
{
    char *stack = mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, GUARD_BYTES, PROT_NONE) != 0)
        sc_fatal("cannot map a thread's stack: %s", strerror(errno));
    thread->stack = stack;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack + GUARD_BYTES, STACK_BYTES - GUARD_BYTES);
    int error = pthread_create(&(pthread_t){0}, &attributes, live_as_pthread, thread);
    if (error)
        sc_fatal("cannot start a thread: %s", strerror(error));
    pthread_attr_destroy(&attributes);
}

void sc_run_start_thread(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    struct sc_thread *self = &engine->threads[model->threads.current];
    struct sc_thread *thread = enlist(engine, op->thread, op->kind == SC_OP_START_STRANGER);
    enum sc_wait way = op->name;
    sc_model_start_thread(model, op->thread, thread->is_stranger);
    if (thread->is_stranger) {
        sc_model_note_mistake(model, SC_CONTROL_STACK);
        engine->channel->progress.broke = model->program.mistakes;
    }
    sc_model_switch_thread(model, op->thread);
    sc_give_up_turn();
    if (engine->adapter.spawn_thread && !thread->is_stranger)
        engine->adapter.spawn_thread(engine->context, live, thread);
    else
        create(thread);
    sc_await_turn(self, way);
}

void sc_run_switch(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_thread *self = &engine->threads[engine->model.threads.current];
    enum sc_wait way = op->name;
    if (engine->overlap.state == SC_TOGETHER) {
        engine->overlap.author = op->thread;
    } else if (op->thread != engine->model.threads.current) {
        sc_model_switch_thread(&engine->model, op->thread);
        sc_give_up_turn();
        sem_post(&engine->threads[op->thread].bell);
        sc_await_turn(self, way);
    }
}

void sc_run_end_thread(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    engine->returning.command = SC_FINISH;
}

void sc_unwind_threads(struct sc_engine *engine)
{
    const struct sc_model_threads *threads = &engine->model.threads;
    if (threads->current)
        sc_run_end_thread(engine, NULL);
    else
        sc_run_switch(engine, &(struct sc_op){.thread = (uint8_t)__builtin_ctz(threads->started)});
}
