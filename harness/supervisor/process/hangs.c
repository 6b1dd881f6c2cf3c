#include "supervisor/process/hangs.h"

#include "supervisor/system/proc.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A worker that spins is caught anywhere in its loop. One that waits, always at the same call. */
enum { LOOP_BYTES = 256, ANSWER_MS = 2000, OTHERS_ANSWER_MS = 300 };

struct place {
    const struct collector *collector;
    bool is_stopped, is_in_loop;
    struct sc_frame frame; /* the innermost outside the C library; zeroed if there is none */
};
static SC_ARRAY(struct place) places;

static struct place place_of(const struct hang *hang, const struct collector *collector)
{
    struct place place = {.collector = collector, .is_stopped = hang->is_stopped};
    for (uint32_t i = hang->stack.count; i-- > 0;) {
        if (!stack_is_in_libc(&hang->stack.frames[i])) {
            place.frame = hang->stack.frames[i];
            place.is_in_loop = i == 0;
        }
    }
    return place;
}

static unsigned find_place(const struct place *place)
{
    unsigned found = 0;
    process_lock();
    SC_EACH (known, &places) {
        uint64_t distance = MAX(known->frame.offset, place->frame.offset) -
                            MIN(known->frame.offset, place->frame.offset);
        if (!found && known->collector == place->collector &&
            known->is_stopped == place->is_stopped &&
            strcmp(known->frame.module, place->frame.module) == 0 &&
            distance <= (place->is_in_loop && known->is_in_loop ? LOOP_BYTES : 0))
            found = (unsigned)(known - places.items) + 1;
    }
    process_unlock();
    return found;
}

/* The number is from the channel, where a collector may have scribbled. */
static bool is_in_tree(pid_t process, pid_t child)
{
    while (process > 1 && process != child)
        process = proc_read(process).parent;
    return process == child;
}

static void await_answer(const struct sc_backtrace *shared, pid_t worker, int most_ms)
{
    for (int waited = 0; waited < most_ms && !shared->is_taken && proc_read(worker).state != 'Z';
         waited++)
        usleep(1000);
}

void hang_examine(struct hang *hang, const struct collector *collector,
                  struct sc_progress *progress, pid_t child)
{
    pid_t worker = progress->pid;
    struct sc_backtrace *shared = &progress->backtrace;
    *hang = (struct hang){0};
    if (is_in_tree(worker, child) &&
        tgkill(worker, progress->busy_thread, SC_BACKTRACE_SIGNAL) == 0) {
        hang->is_stopped = proc_read(worker).state == 'T';
        kill(worker, SIGCONT);
        await_answer(shared, worker, ANSWER_MS);
    }
    if (shared->is_taken)
        stack_copy(&hang->stack, shared);
    struct place place = place_of(hang, collector);
    hang->place = find_place(&place);
}

void hang_examine_others(struct hang *hang, struct sc_progress *progress, pid_t child)
{
    pid_t worker = progress->pid;
    proc_tasks threads = is_in_tree(worker, child) ? proc_threads(worker) : (proc_tasks){0};
    SC_EACH (thread, &threads) {
        hang_release(progress);
        if (hang->other_count == HANG_MOST_THREADS || thread->id == progress->busy_thread ||
            tgkill(worker, thread->id, SC_BACKTRACE_SIGNAL) != 0)
            continue;
        struct hang_thread *other = &hang->others[hang->other_count++];
        sc_set_text(other->name, "thread %s", thread->id == worker ? "t0" : thread->name);
        words_clean_line(other->name);
        await_answer(&progress->backtrace, worker, OTHERS_ANSWER_MS);
        if (progress->backtrace.is_taken)
            stack_copy(&other->stack, &progress->backtrace);
    }
    free(threads.items);
}

void hang_tell(const struct hang *hang, struct sc_finding *finding)
{
    stack_tell(&hang->stack, "backtrace", finding);
    for (const struct hang_thread *other = hang->others; other < hang->others + hang->other_count;
         other++) {
        stack_tell(&other->stack, other->name, finding);
        if (!other->stack.count)
            sc_add_text(finding->story, "%s\tgave no backtrace: it blocks signals\n", other->name);
    }
}

void hang_release(struct sc_progress *progress)
{
    progress->backtrace.is_taken = false;
}

void hang_confirm(struct hang *hang, const struct collector *collector)
{
    struct place place = place_of(hang, collector);
    process_lock();
    if (!find_place(&place))
        sc_push(&places, place);
    hang->place = find_place(&place);
    process_unlock();
}

bool hang_was_confirmed_on(const struct collector *collector)
{
    bool was = false;
    process_lock();
    SC_EACH (place, &places)
        was |= place->collector == collector;
    process_unlock();
    return was;
}
