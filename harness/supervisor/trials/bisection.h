/* A bisection is about one violation: the one that its trace was saved for. */
#pragma once

#include "supervisor/trials/trial.h"

/* Whether the incident, from the runner's last worker, is that one. The trial's context is the
 * trace's operations. Any violation is, if the trace has no comment that names one. */
bool bisection_seeks(const struct trial *trial, struct runner *runner,
                     const struct incident *incident);
