/* The ledger of a command that judges: every distinct violation, and the exit status that follows.
 * Any thread may record. */
#pragma once

#include "supervisor/output/results.h"
#include "supervisor/triage/known.h"
#include "supervisor/triage/shrink.h"

/* Where incidents come from: a case, a search or a trace. */
struct origin {
    const char *name;         /* for people; it must last as long as the ledger */
    bool is_case;             /* then known failures can name it */
    bool stands_alone;        /* its violations keep their own traces, whatever others have shown */
    bool is_beside_the_point; /* its violation is not the one that a bisection is about */
    const char *rule;         /* for a violation that names none; may be NULL */
    json_t *violations;       /* the array in its entry of the results */
};

struct sighting {
    const char *origin;
    json_t *violations, *json;
    uint64_t count;
};

/* The incidents that share a collector, a signature and a known failure, or the lack of one. A bare
 * signature cannot tell two bugs apart, so there each origin has a record of its own. For crashes,
 * the stack stands in for the signature. */
struct bug {
    const struct collector *collector;
    const struct known_entry *known;
    struct sc_error near_miss; /* as in struct triage */
    struct origin origin;      /* whose trace this is */
    struct sc_finding finding;
    struct incident incident; /* whose operations are kept only if they are few */
    char *trace;              /* relative to --out */
    size_t op_count;
    struct shrinkage shrinkage; /* zero if it was not tried */
    unsigned attempts;          /* to shrink it */
    SC_ARRAY(struct sighting) sightings;
};
typedef SC_ARRAY(struct bug *) bug_list;

/* Ends the comment of a saved trace from which no operation can go. */
#define LEDGER_MINIMAL_MARK " (minimal)"

/* Reads the known failures, and opens the results. */
void ledger_open(const collectors *used);

/* Files the incident under the origin, and frees it. For a new bug it saves the trace, and shrinks
 * it on the runner's spare. */
const struct bug *ledger_record(struct runner *runner, struct incident *incident,
                                const struct origin *origin);

/* A case or a trace came to a pass or a failure, or a search to verdicts; for that, give NULL. */
void ledger_note_judged(const struct collector *collector, const char *name);
/* Tries the witnesses that no find has called for, so that those which pass are told as stale. */
void ledger_try_witnesses(const struct collector *collector);
/* See triage_ingredients_to_avoid. */
struct sc_ingredients ledger_ingredients_to_avoid(const struct collector *collector,
                                                  bool only_shown);
/* Something else that fails the run, because it leaves the collector untested. */
#define ledger_note_untested(...) ledger_add_untested(words_format(__VA_ARGS__))
void ledger_add_untested(char *message);

/* Saves the results, tells the violations and stale entries, and returns the exit status. */
int ledger_close(bool is_complete);
