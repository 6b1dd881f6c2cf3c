/* The supervisor's own life: its one lock, and every way in which it ends early. On an error or a
 * signal, from any thread, it kills the workers and saves the results so far, so no caller has to
 * unwind. */
#pragma once

#include "base/clock.h"
#include "base/text.h"

enum status {
    STATUS_OK,
    STATUS_UNEXPECTED,
    STATUS_ERROR,
    /* What `git bisect run` understands. */
    STATUS_CANNOT_TEST = 125,
    STATUS_ABORT = 128,
};

void process_start(int argc, char **argv);
/* Returns the status for main(), unless the output could not be written. */
int process_finish(int status);
bool process_is_bisecting(void);
int process_usage_status(void);

/* Guards all that threads share, and the terminal. It nests. */
void process_lock(void);
void process_unlock(void);

/* Each prints one line and exits with 2. Under --bisect, a mistake in the command aborts the
 * search, and a collector that cannot be tested skips the commit. */
__attribute__((noreturn)) SC_PRINTF(1) void process_fail(const char *format, ...);
__attribute__((noreturn)) SC_PRINTF(1) void process_cannot_test(const char *format, ...);
__attribute__((noreturn)) void process_unknown(const char *what, const struct sc_nearest *nearest);
/* As sc_look_up, but exits if the word is not there. */
#define process_look_up(array, ...)                                                                \
    process_look_up_in(array, SC_COUNT(array), sizeof *(array), __VA_ARGS__)
int process_look_up_in(const void *items, size_t count, size_t item_bytes, const char *what,
                       const char *word);

/* From now on `save` is called with the lock held: every second with NULL, and once before an early
 * end with its message. NULL stops that. */
void process_keep_saving(void (*save)(const char *error));
