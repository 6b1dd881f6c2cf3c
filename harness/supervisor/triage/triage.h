/* Decides whether a find is a known defect. It is, if it needs what an entry's witness needs and
 * cannot be made simpler than that witness. */
#pragma once

#include "supervisor/triage/known.h"
#include "supervisor/triage/shrink.h"

struct triage {
    struct known_entry *known;  /* the entry that excuses the find, or NULL */
    struct sc_error near_miss;  /* why an entry that might have done so does not; or empty */
    struct shrinkage shrinkage; /* without tries if there was no need to shrink */
};

/* `case_name` is NULL outside a case. The incident is replaced with what it shrinks to. */
struct triage triage_find(known_list *list, struct runner *runner, struct incident *incident,
                          const char *case_name);

/* What a search can leave out, so as not to meet again the defects that it has shown. */
struct sc_ingredients triage_ingredients_to_avoid(const known_list *list, bool only_shown);
