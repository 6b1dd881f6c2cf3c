/* The supervisor's own life: its one lock, and every way in which it ends early. On an error or a
 * signal, from any thread, it kills the workers and saves the results so far, so no caller has to
 * unwind. */
#pragma once

#include "base/clock.h"
#include "base/text.h"

#include <signal.h>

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

/* Undoes process_start(), in a child that is about to become the user's own command. */
void process_restore_inherited(void);
/* Until it is given NULL, interrupts go to the handler in place of ending the run, and nothing is
 * saved. The handler runs on another thread, with the lock held. */
void process_divert_signals(void (*handler)(const siginfo_t *signal));
/* Does what the signal would have done, had it not been blocked or ignored. */
void process_give_way_to(int number);
__attribute__((noreturn)) void process_die_of(int number);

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
