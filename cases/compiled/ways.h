/* Steps that the cases about compiled code share. A way without its barrier is the case's own
 * control, so there the loads are raw too, since their barrier would save the object. */
#ifndef SC_CASES_WAYS_H
#define SC_CASES_WAYS_H

#include "../patterns.h"

static inline struct sc_root way_new_holder(struct sc_mutator *m, struct sc_way way)
{
    return sc_new_sized(m, way.shape, way.elements);
}

/* A holder with a child in the way's slot. */
static inline struct sc_root way_new_parent(struct sc_mutator *m, struct sc_way way)
{
    struct sc_root parent = way_new_holder(m, way);
    pattern_add_child(m, parent, way.slot);
    return parent;
}

static inline struct sc_root way_load(struct sc_mutator *m, struct sc_way way,
                                      struct sc_root holder, int32_t slot)
{
    return way.is_raw ? sc_load_raw(m, holder, slot) : sc_load(m, holder, slot);
}

/* A row is a list with an item in slot 1 of each node, which any collector's first shape can make.
 */
static inline struct sc_root way_add_to_row(struct sc_mutator *m, struct sc_root row,
                                            struct sc_root item)
{
    row = pattern_push(m, row);
    pattern_give(m, row, 1, item);
    return row;
}

static inline struct sc_root way_item(struct sc_mutator *m, struct sc_root row, uint32_t index)
{
    struct sc_root node = pattern_follow(m, row, index), item = sc_load(m, node, 1);
    sc_drop(m, node);
    return item;
}

/* One cycle can try several points of marking, each with objects of its own. */
enum { WAY_MOST_STOPS = 8 };
struct way_stops {
    uint32_t count, steps, taken;
};

static inline struct way_stops way_plan_stops(struct sc_mutator *m)
{
    uint32_t steps = sc_steps_inside_cycle(m);
    return (struct way_stops){steps < WAY_MOST_STOPS ? steps : WAY_MOST_STOPS, steps, 0};
}

/* The first stop is after one step, and the others are spread over the rest. */
static inline void way_step_to(struct sc_mutator *m, struct way_stops *stops, uint32_t stop)
{
    uint32_t steps = 1 + (uint32_t)((uint64_t)stop * stops->steps / stops->count);
    sc_step(m, steps - stops->taken);
    stops->taken = steps;
}

#endif
