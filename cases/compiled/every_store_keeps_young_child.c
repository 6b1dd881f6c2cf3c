#include "ways.h"

SC_CASE(every_store_keeps_young_child,
        .summary = "Each store, in each tier, has an old holder keep its young child",
        .rule = "barrier.old-to-young", .needs = SC_GENERATIONS, .budget = SC_EVERY_VARIANT)
{
    enum { MANY_CARDS = 3000 };
    struct sc_way way = sc_each_tiered_store(m);
    /* Far from the header, the slot's own card has to be marked. */
    if (way.slot > 0 && sc_max_size(m, way.shape) > MANY_CARDS && sc_each_flag(m))
        way.elements = MANY_CARDS, way.slot = MANY_CARDS - 1;
    struct sc_root holder = pattern_old(m, way_new_holder(m, way));
    sc_collect_minor(m, 1); /* promotion may have left it remembered */
    struct sc_root child = sc_new_child(m, holder, way.slot);
    if (way.is_weak || !sc_store_by(m, way, holder, child))
        sc_skip(m, "no store path in a tier adds a strong child");
    sc_expect_young(m, child);
    sc_drop(m, child);
    sc_collect_minor(m, 2);
}
