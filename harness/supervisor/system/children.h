/* The supervisor's children. Neither they nor their descendants outlive it, however it ends. */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Call it first, with the arguments of main(). */
void children_open(char **argv);
/* Kills them all. From then on, a thread that starts or ends a child waits for ever. */
void children_close(void);

/* Starts a child in a process group of its own, with default signals and no input. Both its
 * outputs go to the pipe `output`, and `channel`, unless it is -1, becomes its SC_CHANNEL_FD.
 * Returns an errno value. */
int children_start(pid_t *child, char *const *argv, int channel, int *output);
bool children_has_exited(pid_t child);
/* Kills the child and its descendants, and returns its wait status. `usage` may be NULL. */
int children_end(pid_t child, int output, struct rusage *usage);

/* Signals the group of each. */
void children_signal(int number);
/* Kills the daemons that children_end() had no sign of. Call it now and then. */
void children_tidy(void);
