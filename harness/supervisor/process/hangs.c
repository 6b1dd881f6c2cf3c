#include "supervisor/process/hangs.h"

#include "supervisor/system/proc.h"
#include "supervisor/system/process.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A worker that spins is caught anywhere in its loop. One that waits, always at the same call. */
enum { LOOP_BYTES = 256, ANSWER_MS = 2000 };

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

void hang_examine(struct hang *hang, const struct collector *collector,
                  struct sc_progress *progress, pid_t child)
{
    pid_t worker = progress->pid;
    struct sc_backtrace *shared = &progress->backtrace;
    *hang = (struct hang){0};
    if (is_in_tree(worker, child) && tgkill(worker, worker, SC_BACKTRACE_SIGNAL) == 0) {
        hang->is_stopped = proc_read(worker).state == 'T';
        kill(worker, SIGCONT);
        for (int waited = 0;
             waited < ANSWER_MS && !shared->is_taken && proc_read(worker).state != 'Z'; waited++)
            usleep(1000);
    }
    if (shared->is_taken)
        stack_copy(&hang->stack, shared);
    struct place place = place_of(hang, collector);
    hang->place = find_place(&place);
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
