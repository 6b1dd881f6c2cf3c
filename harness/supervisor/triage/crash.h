/* Where a worker crashed. One bad pointer can kill it during any operation, so the operation's
 * signature says little, and crashes are told apart by the collector's innermost frames. */
#pragma once

#include "supervisor/process/runner.h"

struct crash {
    uint64_t place;     /* the same for the same fault in the same code; 0 if that is not known */
    struct stack stack; /* less the harness's frames; empty if a sanitizer's report has it */
};

/* For a worker that ended in ENDED_CRASH. */
void crash_examine(struct crash *crash, const struct ending *ending);
