#include "supervisor/process/hangs.h"

#include "supervisor/process/tool.h"
#include "supervisor/system/proc.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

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
    for (uint32_t i = hang->frame_count; i-- > 0;) {
        if (!words_after(basename(hang->frames[i].module), "libc.so")) {
            place.frame = hang->frames[i];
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
    hang->frame_count = shared->is_taken ? MIN(shared->count, SC_MAX_FRAMES) : 0;
    for (uint32_t i = 0; i < hang->frame_count; i++) {
        hang->frames[i] = shared->frames[i];
        words_clean_line(hang->frames[i].module);
        words_clean_line(hang->frames[i].symbol);
    }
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

static void tell_frame(const struct sc_frame *frame, const char *label, struct sc_finding *finding)
{
    struct tool child = {.timeout_s = 10};
    strings words = {0};
    static const char *const command[] = {"/usr/bin/env", "addr2line", "-fpse"};
    for (size_t i = 0; i < SC_COUNT(command); i++)
        words_add(&words, "%s", command[i]);
    words_add(&words, "%s", frame->module);
    words_add(&words, "%#lx", frame->offset);
    tool_run(&child, &words);
    const char *found = child.output.items;
    const char *extra = strstr(found, " (discriminator");
    size_t length = extra ? (size_t)(extra - found) : strcspn(found, "\n");
    if (*child.failure || strchr(found, '?'))
        sc_add_text(finding->story, "%s\t%s%s%s+%#lx\n", label, frame->symbol,
                    *frame->symbol ? " in " : "", basename(frame->module), frame->offset);
    else
        sc_add_text(finding->story, "%s\t%.*s\n", label, (int)MIN(length, 160), found);
    tool_free(&child);
}

void hang_tell(const struct hang *hang, struct sc_finding *finding)
{
    for (uint32_t i = 0; i < hang->frame_count; i++)
        tell_frame(&hang->frames[i], i ? "" : "backtrace", finding);
}
