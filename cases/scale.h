/* Steps for the scale family, which takes each quantity across the boundaries at which counters
 * wrap and tables fill. */
#ifndef SC_CASES_SCALE_H
#define SC_CASES_SCALE_H

#include "patterns.h"

/* A table with a header of one or two words fills just short of a power of two. */
enum { SCALE_BELOW = 2, SCALE_ABOVE = 1 };

static inline bool scale_is_boundary(uint32_t count)
{
    for (uint32_t near = count - SCALE_ABOVE; count > 1 && near <= count + SCALE_BELOW; near++)
        if ((near & (near - 1)) == 0)
            return true;
    return false;
}

/* Each count around each power of two up to 2^bits. What overflows at a large count mostly does so
 * at any greater one, so a quick run takes just that, and the widths of integers. */
static inline uint32_t scale_each_count(struct sc_mutator *m, uint32_t bits)
{
    enum { CHEAP_BITS = 10 };
    uint32_t bit = sc_each_between(m, 2, bits), power = 1U << bit;
    if (bit <= CHEAP_BITS || sc_is_thorough(m))
        return sc_each_between(m, power - SCALE_BELOW, power + SCALE_ABOVE);
    return sc_each_between(m, power + (bit % 8 ? SCALE_ABOVE : 0), power + SCALE_ABOVE);
}

/* The bits for a count of collections, which some collectors take long over. */
static inline uint32_t scale_collection_bits(struct sc_mutator *m, uint32_t fast, uint32_t slow)
{
    return sc_offers(m, SC_SLOW_MAJORS) && !sc_is_thorough(m) ? slow : fast;
}

/* Adds the object to a list whose nodes have their members in slot 1, and returns the new head.
 * Any adapter can build one, however narrow its shapes. */
static inline struct sc_root scale_enlist(struct sc_mutator *m, struct sc_root list,
                                          struct sc_root object)
{
    list = pattern_push(m, list);
    pattern_give(m, list, 1, object);
    return list;
}

/* Reads that slot of each of the first `count` members of a list. */
static inline void scale_peek_at_members(struct sc_mutator *m, struct sc_root list, uint32_t count,
                                         int32_t slot)
{
    struct sc_root node = sc_alias(m, list);
    for (uint32_t i = 0; i < count; i++, node = pattern_next(m, node)) {
        struct sc_root member = sc_load(m, node, 1);
        pattern_peek(m, member, slot);
        sc_drop(m, member);
    }
    sc_drop(m, node);
}

/* Much promotion may turn a minor into a major, so the majors come first. */
static inline struct sc_root scale_old(struct sc_mutator *m, struct sc_root newest)
{
    sc_collect_major(m, sc_minors_to_promote(m));
    return pattern_old(m, newest);
}

/* One run through 2^bits + 1 collections. In each that is near a boundary, an old holder has a new
 * child. And for each boundary, one holder goes unwritten for just that many, in case it is stamped
 * with a count that wraps. */
static inline void scale_run_for_long(struct sc_mutator *m, uint32_t bits,
                                      void (*collect)(struct sc_mutator *m, uint32_t times))
{
    enum { NEAR = 32 }; /* since the collector has been counting from before this run */
    uint32_t last = (1U << bits) + SCALE_ABOVE, idlers = 0;
    for (uint32_t count = 1; count <= last; count++)
        idlers += scale_is_boundary(count);
    struct sc_root busy = sc_new_node(m), list = scale_old(m, pattern_list(m, idlers + 1));
    struct sc_root idler = sc_alias(m, list);
    for (uint32_t i = 0; i < idlers; i++, idler = pattern_next(m, idler))
        pattern_add_child(m, idler, 1);
    sc_drop(m, idler);
    idler = sc_alias(m, list);
    for (uint32_t count = 0, power = 1; count < last;) {
        power *= count > power + SCALE_ABOVE ? 2 : 1;
        uint32_t times = power > count + 1 + NEAR ? power - NEAR - count : 1;
        pattern_add_child(m, busy, (int32_t)(count % 2));
        collect(m, times);
        count += times;
        if (scale_is_boundary(count)) {
            pattern_add_child(m, idler, 1);
            idler = pattern_next(m, idler);
        }
    }
    collect(m, 1);
}

#endif
