/* Steps that the cases about pins share. */
#ifndef SC_CASES_PINS_H
#define SC_CASES_PINS_H

#include "../patterns.h"

/* A new object among holes, beside a twin that is never pinned and so shows what it would do. */
static inline struct sc_root pins_candidate(struct sc_mutator *m, unsigned shape)
{
    pattern_fragment(m);
    sc_new(m, shape);
    return sc_new(m, shape);
}

/* Each way for objects to move: a minor, or the collection that moves the most, or both. */
static inline void pins_move_each_way(struct sc_mutator *m)
{
    uint32_t way = sc_each_between(m, sc_offers(m, SC_GENERATIONS) ? 0 : 2, 2);
    if (way < 2)
        sc_collect_minor(m, 1);
    if (way > 0)
        pattern_move(m);
    pattern_fragment(m); /* overwrites the old addresses */
}

#endif
