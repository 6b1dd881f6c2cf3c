/* Where a worker hangs. Once a collector has hung in some place for the whole timeout, a worker
 * that stands in the same place is not waited for again. */
#pragma once

#include "supervisor/process/stack.h"

struct collector;

struct hang {
    bool is_stopped; /* by a signal */
    bool is_early;   /* it was given up before the timeout */
    struct stack stack;
    unsigned place; /* the same for hangs of one collector in one place; 0 if it is not yet known */
};

/* Asks the worker for its backtrace. It then stands still, until hang_release(). */
void hang_examine(struct hang *hang, const struct collector *collector,
                  struct sc_progress *progress, pid_t child);
void hang_release(struct sc_progress *progress);
/* The hang has outlasted the timeout, which makes its place known. */
void hang_confirm(struct hang *hang, const struct collector *collector);
bool hang_was_confirmed_on(const struct collector *collector);
