/* The environment variables that a collector's workers inherit, as far as they can change a
 * verdict. No others are recorded, since they may hold secrets. */
#pragma once

#include "supervisor/process/collector.h"
#include "supervisor/system/options.h"

/* Each as NAME=VALUE. The caller frees the items of the array, and not the strings. */
strings environment_of(const struct collector *collector);
/* On one line, as a shell would take them. The caller frees it. */
char *environment_tell(const struct collector *collector);
