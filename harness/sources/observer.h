/* The worker's side of a guided search: which programs reach something new. */
#pragma once

#include "engine/engine.h"

/* A zeroed one is off. */
struct sc_observer {
    struct sc_engine *engine;
    bool is_on;
    struct sc_specimen *retried; /* the one that is being run as it is; or NULL */
    struct sc_novelties novelties;
    /* Places in the journal: the program's start, how far it has been seen, and its last novelty.
     */
    uint32_t start, seen, novel;
    uint32_t ran; /* operations, less those that were passed over */
    uint32_t collected_at, collected_before;
};

/* Before a program. It stays off if the guide has no room for another specimen. */
void sc_observer_start(struct sc_observer *observer, struct sc_engine *engine,
                       const struct sc_specimen *retried);
/* Whenever the journal has run out. */
void sc_observe(struct sc_observer *observer);
/* After a program that met no violation: adds it to the guide, if it reached something new. */
void sc_observer_finish(struct sc_observer *observer);
