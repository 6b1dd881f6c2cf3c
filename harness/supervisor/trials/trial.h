/* A trial is one case or one trace on one collector, taken to its outcome. */
#pragma once

#include "supervisor/trials/ledger.h"

enum outcome { OUTCOME_NONE, OUTCOME_PASS, OUTCOME_FAIL, OUTCOME_SKIP, OUTCOME_INCONCLUSIVE };

/* Of random programs, one in so many must be conclusive. */
enum { TRIAL_PROGRAMS_PER_VERDICT = 10 };

struct trial {
    const struct collector *collector;
    const struct sc_case_entry *definition; /* NULL for a trace */
    struct origin origin;
    size_t order; /* in the results */

    enum outcome outcome; /* OUTCOME_NONE until it has run */
    bool has_unexpected, has_known;
    bool has_defect;    /* some unexpected violation is more than a missed bound */
    bool lacks_control; /* it is inconclusive only because the adapter offers no control for it */
    /* For a bisection: whether this is the violation that it is about. NULL for any. */
    bool (*is_sought)(const struct trial *trial, struct runner *runner,
                      const struct incident *incident);
    const void *context;
    char reason[256];
    struct sc_tally tally;
    uint64_t peak_rss_bytes;
    double cpu_s;
    json_t *entry;
};

/* Runs the job that the runner has begun, in as many workers as it takes, and adds the trial to the
 * results. Exits if a worker refuses the job. */
void trial_run(struct trial *trial, struct runner *runner);
/* The same, after beginning the job of its case. `budget` is 0 for the case's own. */
void trial_run_case(struct trial *trial, struct runner *runner, uint32_t budget);
/* Tells the ledger of its outcome, which is now final. */
void trial_close(const struct trial *trial);
/* Adds it to the results without running it. */
void trial_end(struct trial *trial, enum outcome outcome, const char *reason);

/* One line: the outcome, the names and the reason. */
void trial_print(const struct trial *trial);
