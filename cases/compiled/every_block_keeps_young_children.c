#include "ways.h"

SC_CASE(
    every_block_keeps_young_children,
    .summary =
        "No store in a block, in any tier, counts on its holder being young or remembered still",
    .rule = "barrier.old-to-young", .needs = SC_GENERATIONS, .budget = SC_EVERY_VARIANT)
{
    enum { BORN_OLD = 300000 }; /* elements, which are too many for most nurseries */
    struct sc_way way = sc_each_block(m);
    if (way.allocates && sc_max_size(m, way.shape) >= BORN_OLD && sc_each_flag(m))
        way.elements = BORN_OLD;
    struct sc_root holder = way.allocates ? sc_nothing() : pattern_old(m, way_new_holder(m, way));
    struct sc_root child = sc_new_leaf(m);
    sc_enter_block(m, way, holder, child);
    sc_drop(m, child);
    while (sc_is_in_gap(m)) {
        pattern_collect_past_promotion(m);
        child = sc_new_leaf(m);
        sc_proceed(m, way, child);
        sc_drop(m, child);
    }
    sc_collect_minor(m, 2);
}
