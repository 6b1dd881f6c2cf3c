/* The shrinker. It edits the flat trace, and keeps an edit only if a fresh worker meets the same
 * bug. The worker rejects a trace that breaks the embedder's obligations. */
#pragma once

#include "supervisor/triage/needs.h"

struct shrinkage {
    size_t original_count;   /* of operations */
    unsigned repeats, tries; /* of the trace that is left, each in a fresh worker */
    bool is_minimal;         /* no single operation can go; false if time ran out first */
    double spent_s;
};

struct shrink_goal {
    double seconds; /* of CPU time, roughly */
    /* A bit for each kind of violation that counts as the same bug, whatever the rest of its
     * signature. With none, the signature must stay. */
    uint32_t kinds;
    const need_list *first; /* to take out before all else, however long that takes; may be NULL */
    /* Ends the shrinking early; may be NULL. */
    bool (*is_reached)(const struct incident *incident, void *context);
    void *context;
};

/* Replaces the incident with the smallest that it finds. */
struct shrinkage shrink(struct runner *runner, struct incident *incident,
                        const struct shrink_goal *goal);

/* For a trace that was once minimal: whether it now fails with less, as it would if a worse bug had
 * come to lose the same object at the same operation. */
bool shrink_goes_further(struct runner *runner, const struct incident *incident);
