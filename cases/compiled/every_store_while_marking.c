#include "ways.h"

enum { TO_OLD_HOLDER, TO_NEW_HOLDER, TO_ROOT, DESTINATIONS };

/* The path takes the child out and puts it in, as far as it can. One barrier could make up for the
 * other, so a child that stays in a root tries the deletion alone. */
static void move(struct sc_mutator *m, struct sc_way way, struct sc_root source,
                 struct sc_root holder, struct sc_root successor)
{
    struct sc_root child = way_load(m, way, source, way.slot);
    if (!sc_store_by(m, way, source, successor) && !sc_store_by(m, way, source, sc_nothing()))
        sc_clear(m, source, way.slot);
    sc_drop(m, source);
    if (sc_is_empty(m, holder))
        return;
    if (!sc_store_by(m, way, holder, child))
        sc_store(m, holder, way.slot, child);
    sc_drop(m, child);
}

/* No deletion tells of a child that only a root has had. If the marker has yet to reach that root,
 * the insertion is tried alone. */
static void give_to_new_holder(struct sc_mutator *m, struct sc_way way, struct sc_root child)
{
    if (sc_store_by(m, way, way_new_holder(m, way), child))
        sc_drop(m, child);
}

SC_CASE(every_store_while_marking,
        .summary = "Each store, in each tier, tells the marker of what it takes out or puts in",
        .rule = "incremental.marking", .needs = SC_STEPS, .budget = SC_EVERY_VARIANT)
{
    struct sc_way way = sc_each_tiered_store(m);
    if (way.is_weak)
        sc_skip(m, "no store path in a tier writes a strong slot");
    struct sc_root holders = sc_nothing(), sources = sc_nothing();
    for (uint32_t i = 0; i < WAY_MOST_STOPS; i++)
        holders = way_add_to_row(m, holders, way_new_holder(m, way));
    for (uint32_t i = 0; i < DESTINATIONS * WAY_MOST_STOPS; i++)
        sources = way_add_to_row(m, sources, way_new_parent(m, way));
    struct sc_root successor = sc_new_child(m, way_new_holder(m, way), way.slot);
    struct sc_root loner = sc_new_child(m, way_new_holder(m, way), way.slot);
    struct sc_root list = pattern_bury(m, sources);
    if (!sc_has_phases(m))
        pattern_each_root_order(m, &holders, &list);
    struct way_stops stops = way_plan_stops(m);
    for (uint32_t stop = 0; stop < stops.count; stop++) {
        uint32_t first = PATTERN_DEPTH + DESTINATIONS * stop;
        way_step_to(m, &stops, stop);
        if (stop == 0)
            give_to_new_holder(m, way, loner);
        struct sc_root old = way_item(m, holders, stop);
        move(m, way, way_item(m, list, first + TO_OLD_HOLDER), old, sc_nothing());
        sc_drop(m, old);
        move(m, way, way_item(m, list, first + TO_NEW_HOLDER), way_new_holder(m, way),
             sc_nothing());
        move(m, way, way_item(m, list, first + TO_ROOT), sc_nothing(), successor);
    }
    sc_finish_cycle(m);
}
