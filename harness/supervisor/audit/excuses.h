/* An audit's list of known failures. docs/known-failures.md gives the form. */
#pragma once

#include "supervisor/audit/audit.h"

/* Its entries, as an array. Exits if it is wrong. `path` may be NULL. */
json_t *excuses_read(const char *path);
/* Gives each finding and suspicion of the entry its `signature`, and each finding `known` and
 * either the reason or the `entry` that would list it. */
void excuses_apply(const json_t *excuses, const struct audit *audit, json_t *entry);
/* After that, and only if the command ran to its end: the array for `stale` in results.json. */
json_t *excuses_stale(const json_t *excuses, const struct audit *audit);
