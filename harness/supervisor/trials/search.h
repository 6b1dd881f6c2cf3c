/* What `fuzz` and `exhaust` share: one collector's entry in `searches`, fed by many jobs. */
#pragma once

#include "supervisor/trials/ledger.h"

struct search {
    const struct collector *collector;
    struct origin origin;
    json_t *entry;
    uint64_t programs, conclusive, expected_losses, operations, collections;
    uint64_t failures;       /* programs that ended in a violation */
    uint64_t known_failures; /* of those */
    bool has_wrong_tier, ran_minors;
    double cpu_s, began_at;
    double searched_s, triage_s; /* over all threads; the second was spent on known defects */
    char doubt[128];             /* why the latest inconclusive program was so */
    double first_find_s;         /* of searching by the thread that made it; 0 for none */
};

/* `name` is the command's. */
void search_open(struct search *search, const struct collector *collector, const char *name);

/* Runs the job that the runner has begun, in as many workers as it takes. `searched_s` is the
 * calling thread's time so far, less most shrinking. Returns whether the job came to its end within
 * `most_s` of that time and `most_failures` of the whole search. */
bool search_run(struct search *search, struct runner *runner, double *searched_s, double most_s,
                uint64_t most_failures);

void search_tell_progress(const struct search *search, char *line, size_t size);
/* `coverage` says what was searched. */
void search_close(struct search *search, const char *coverage);
