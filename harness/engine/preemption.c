/* Stops a thread in the middle of a call, and gives another the turn.
 *
 * The other may need a lock that the stopped one holds, or wait for it to reach a safepoint. So the
 * stopped thread watches it, and goes on when it is stuck. Going on early is always sound, since
 * the adapter lets these calls overlap in any way. */
#include "engine/engine.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { LOOK_PERIOD_NS = 100000, MOST_SPINNING_NS = 20000000 };

void sc_run_preempt(struct sc_engine *engine, const struct sc_op *op)
{
    sc_begin_overlap(engine, SC_ABOUT_TO_PREEMPT);
    engine->overlap.preemptor = op->thread;
    engine->overlap.stepping = (struct sc_stepping){.limit = op->count};
}

/* A thread that only waits for a processor is not asleep, so a busy machine changes nothing. */
static bool is_asleep(const struct sc_thread *thread)
{
    char line[128];
    ssize_t length = pread(thread->state_file, line, sizeof line, 0);
    const char *name_end = length > 0 ? memrchr(line, ')', (size_t)length - 1) : NULL;
    return name_end && name_end[2] == 'S';
}

static int64_t nanoseconds_run(const struct sc_thread *thread)
{
    clockid_t clock;
    struct timespec used = {0};
    if (pthread_getcpuclockid(thread->handle, &clock) == 0)
        clock_gettime(clock, &used);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

static void wait_while_it_gets_on(struct sc_engine *engine, const struct sc_thread *other)
{
    const volatile uint32_t *heartbeat = &engine->channel->progress.heartbeat;
    uint32_t last_beat = *heartbeat, looks_asleep = 0;
    int64_t run_at_last_beat = nanoseconds_run(other);
    while (!sc_is_rung_within(&engine->overlap.release, LOOK_PERIOD_NS)) {
        looks_asleep = last_beat == *heartbeat && is_asleep(other) ? looks_asleep + 1 : 0;
        if (last_beat != *heartbeat)
            run_at_last_beat = nanoseconds_run(other);
        last_beat = *heartbeat;
        if (looks_asleep == 2 || nanoseconds_run(other) - run_at_last_beat > MOST_SPINNING_NS)
            return;
    }
}

static void stand(void *thread, void *address)
{
    struct sc_engine *engine = ((struct sc_thread *)thread)->engine;
    struct sc_thread *other = &engine->threads[engine->overlap.preemptor];
    sc_describe_address(address, engine->channel->progress.preemption.frames);
    engine->channel->progress.preemption.count = 1;
    sem_post(&other->bell);
    wait_while_it_gets_on(engine, other);
    engine->overlap.is_under_way = true;
}

static void open_state_file(struct sc_thread *thread)
{
    struct sc_phrase path;
    sc_set_text(path.text, "/proc/self/task/%d/stat", thread->number);
    thread->state_file = open(path.text, O_RDONLY | O_CLOEXEC);
    if (thread->state_file < 0)
        sc_fatal("cannot read %s: %s", path.text, strerror(errno));
}

void sc_make_preempted_call(struct sc_engine *engine)
{
    struct sc_overlap *overlap = &engine->overlap;
    struct sc_thread *self = &engine->threads[overlap->author];
    struct sc_thread *other = &engine->threads[overlap->preemptor];
    if (other->state_file < 0)
        open_state_file(other);
    overlap->state = SC_PREEMPTED;
    overlap->is_under_way = false;
    overlap->stepping.stopped = stand;
    overlap->stepping.context = self;
    sc_model_switch_thread(&engine->model, overlap->preemptor);
    sc_give_up_turn();
    sc_call_in_steps(&overlap->stepping, sc_make_only_call);
    if (!overlap->is_under_way) { /* the call was shorter than that */
        overlap->is_under_way = true;
        sem_post(&other->bell);
    }
    sem_post(&overlap->returned);
    sc_await_turn(self, SC_BLOCKED);
}
