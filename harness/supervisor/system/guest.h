/* A command of the user's, run as if sweepcheck were not there: it has the same descriptors,
 * terminal, process group, limits and signals. */
#pragma once

#include <stdbool.h>

struct guest_end {
    int start_error; /* an errno value, if it could not be started */
    int status;      /* as from wait(2) */
};

/* Finds argv[0] on the PATH, and waits for it. Signals stay diverted afterwards, so that a second
 * interrupt cannot lose what the command left behind. */
struct guest_end guest_run(char *const *argv, char *const *environment);
/* Whether it died of a signal that sweepcheck was sent too, and should now die of. */
bool guest_was_interrupted(struct guest_end end);
