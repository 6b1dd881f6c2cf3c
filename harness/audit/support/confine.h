/* Cuts a copy of the process off from the world. */
#pragma once

#include "audit/support/copy.h"

/* `answer` is the one shared mapping that stays writable. Unless this returns true, the copy must
 * end at once. */
bool audit_confine(const struct audit_experiment *experiment, const void *answer);
