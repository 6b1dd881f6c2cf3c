/* Ranges of a collector's versions, as lists of known failures give them. */
#pragma once

#include "base/text.h"

/* Compares as many numbers as the bound has, so 5.4.4 equals the bound 5.4. */
int versions_compare(const char *version, const char *bound);
/* Whether the range is well formed. A version with no number of its own, such as a commit's hash,
 * lies in "..", and in the range that spells it out, and in no other. */
bool versions_check(const char *range, const char *version, bool *is_within,
                    struct sc_error *error);
