#include "ways.h"

SC_CASE(
    every_load_while_marking,
    .summary = "What each load gives, in each tier, survives the cycle, be its slot strong or weak",
    .rule = "incremental.marking", .needs = SC_STEPS, .budget = SC_EVERY_VARIANT)
{
    struct sc_way way = sc_each_load_path(m);
    struct sc_root sources = sc_nothing(), children = sc_nothing();
    for (uint32_t i = 0; i < WAY_MOST_STOPS; i++) {
        struct sc_root source = way_new_holder(m, way);
        struct sc_root child = sc_new_child(m, source, way.slot);
        sc_store(m, source, way.slot, child);
        children = way_add_to_row(m, children, child);
        sources = way_add_to_row(m, sources, source);
    }
    struct sc_root list = pattern_bury(m, sources);
    struct way_stops stops = way_plan_stops(m);
    sc_drop(m, children); /* only now, or a weak slot would be empty before the cycle */
    for (uint32_t stop = 0; stop < stops.count; stop++) {
        way_step_to(m, &stops, stop);
        struct sc_root source = way_item(m, list, PATTERN_DEPTH + stop);
        sc_load_by(m, way, source);
        if (!way.is_weak)
            sc_clear(m, source, way.slot);
        sc_drop(m, source);
    }
    sc_finish_cycle(m);
}
