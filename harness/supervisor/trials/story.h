/* Tells bugs, to people and in results.json. */
#pragma once

#include "supervisor/trials/ledger.h"

void story_to_json(const struct bug *bug, json_t *violation);
/* Once for each collector and signature, and only the first few without --verbose. */
void story_print_all(const bug_list *bugs);
