/* Whether a worker's end is the collector's doing or the program's. */
#pragma once

#include "supervisor/triage/incident.h"

/* For the runner's last worker. A death counts as the program's only if the same program, with its
 * mistakes put right, goes well on the runner's spare. With BLAME_COLLECTOR, it fills the incident.
 */
enum blame mistakes_assign_blame(struct runner *runner, struct incident *incident);
