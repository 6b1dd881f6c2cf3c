/* Failures of earlier commands with the same --out. A command replaces results.json, so it keeps
 * them in files of their own, and lists them under `displaced` until they have been answered. */
#pragma once

#include "supervisor/system/options.h"

#include <jansson.h>

/* Gives a new document the list, from the results at the path that it is about to take. */
void displaced_keep(json_t *document, const char *path);
/* Takes off the list of a finished document those that its command has repeated, or whose every
 * failed case it has passed. Returns their paths, which the caller removes and frees. */
strings displaced_take_answered(json_t *document);
