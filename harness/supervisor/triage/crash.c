#include "supervisor/triage/crash.h"

#include "base/random.h"
#include "supervisor/system/words.h"

#include <string.h>
#include <sys/wait.h>

/* How many frames make a place. An abort tends to come through a runtime's own helpers, which all
 * of its failed checks share. */
enum { FAULT_FRAMES = 2, ABORT_FRAMES = 5 };

struct place {
    uint64_t hash, last_frame;
    unsigned frames, wanted;
};

/* Recursion counts once, however deep it was. */
static void add_frame(struct place *place, uint64_t frame)
{
    if (frame == place->last_frame || place->frames == place->wanted)
        return;
    place->hash = sc_mix(place->hash + frame);
    place->last_frame = frame;
    place->frames++;
}

static uint64_t finish(const struct place *place)
{
    return place->frames ? place->hash | 1 : 0;
}

/* Offsets in a file do not depend on where it was loaded. Code in no file has only an address. */
static uint64_t hash_frame(const struct sc_frame *frame)
{
    const char *file = basename(frame->module);
    return words_hash(file, strlen(file)) + (strcmp(file, "?") ? frame->offset : 0);
}

static void examine_backtrace(struct crash *crash, const struct sc_backtrace *given, int signal)
{
    struct place place = {.hash = (uint64_t)signal,
                          .wanted = signal == SIGABRT ? ABORT_FRAMES : FAULT_FRAMES};
    struct stack whole;
    stack_copy(&whole, given);
    for (uint32_t i = 0; i < whole.count; i++) {
        bool is_harness = given->harness_frames >> i & 1;
        if (is_harness && place.frames)
            break;
        if (!is_harness && !stack_is_in_libc(&whole.frames[i]))
            add_frame(&place, hash_frame(&whole.frames[i]));
        crash->stack.frames[crash->stack.count++] = whole.frames[i];
    }
    crash->place = finish(&place);
}

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts;
}

/* A frame is "#0 0x55d0 in mark gc.c:12" or "#0 0x55d0 (worker+0x1d0)". Returns what follows its
 * address, or NULL for any other line. */
static const char *frame_in(const char *line)
{
    int length = 0;
    sscanf(line, " #%*u %*s %n", &length);
    return length ? line + length : NULL;
}

/* UBSan's first line starts with the place in the source. The others name a kind of error, and go
 * on to the stack at which they saw it. */
static uint64_t place_in_report(const char *report)
{
    static const char *const runtime[] = {"in __",   "libsanitizer", "compiler-rt", "san.so",
                                          "libc.so", "sysdeps/",     NULL};
    static const char *const harness[] = {"harness/engine/", "in sc_run_", NULL};
    char copy[sizeof((struct output){0}).report], *rest = copy;
    sc_set_text(copy, "%s", report);
    const char *first = strsep(&rest, "\n"), *kind = strstr(first, "Sanitizer: ");
    const char *undefined = strstr(first, ": runtime error: ");
    if (undefined || !kind)
        return undefined ? words_hash(first, (size_t)(undefined - first)) | 1 : 0;
    kind += strlen("Sanitizer: ");
    struct place place = {.hash = words_hash(kind, strcspn(kind, " ")), .wanted = FAULT_FRAMES};
    for (bool has_begun = false; rest;) {
        const char *frame = frame_in(strsep(&rest, "\n"));
        if (frame ? place.frames && has_any(frame, harness) : has_begun)
            break;
        has_begun = frame;
        if (frame && !has_any(frame, runtime))
            add_frame(&place, words_hash(frame, strlen(frame)));
    }
    return finish(&place);
}

void crash_examine(struct crash *crash, const struct ending *ending)
{
    *crash = (struct crash){0};
    if (*ending->output.report)
        crash->place = place_in_report(ending->output.report);
    else if (WIFSIGNALED(ending->wait_status))
        examine_backtrace(crash, &ending->progress.last_backtrace, WTERMSIG(ending->wait_status));
}
