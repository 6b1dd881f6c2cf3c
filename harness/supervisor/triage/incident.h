/* An incident is one violation as one worker met it, with the operations that led there. */
#pragma once

#include "model/signature.h"
#include "supervisor/triage/crash.h"

struct incident {
    const struct collector *collector;
    struct sc_finding finding;
    int wait_status;       /* of a crash */
    bool is_hang_or_limit; /* the supervisor ended the worker */
    struct hang hang;
    struct crash crash;
    bool has_asan;
    uint64_t collections, refusals; /* at most so many came before it */
    bool broke;                     /* the program had broken one of the embedder's obligations */
    char source[sizeof((struct sc_job){0}).source];
    sc_ops ops;           /* without the audit and reset that end every trace */
    size_t program_start; /* where the last program begins in `ops` */
};

enum blame {
    BLAME_NOBODY,    /* the worker finished or retired */
    BLAME_COLLECTOR, /* an incident */
    BLAME_PROGRAM,   /* it died of the program's own mistake */
    BLAME_UNCLEAR,   /* an earlier program's mistake may have caused it */
};
enum blame incident_blame(const struct ending *ending);

/* From the runner's last worker, which must have ended in a violation or died. */
void incident_capture(struct incident *incident, const struct runner *runner);
/* Whether both are crashes of one kind, in the same code. */
bool incident_shares_stack(const struct incident *one, const struct incident *other);
void incident_copy(struct incident *copy, const struct incident *incident);
void incident_free(struct incident *incident);
