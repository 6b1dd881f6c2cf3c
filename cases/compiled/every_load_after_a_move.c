#include "ways.h"

SC_CASE(every_load_after_a_move,
        .summary = "Each load, in each tier, finds its object when it is the first to read the "
                   "slot after a collection",
        .rule = "heap.intact", .needs = SC_MOVING, .budget = SC_EVERY_VARIANT)
{
    struct sc_way way = sc_each_load_path(m);
    if (way.is_raw)
        sc_skip(m, "has only raw load paths");
    pattern_fragment(m);
    struct sc_root holder = way_new_holder(m, way);
    struct sc_root child = sc_new_child(m, holder, way.slot);
    sc_store(m, holder, way.slot, child);
    for (int round = 0; round < 2; round++) {
        if (round == 0)
            pattern_collect_young(m, 1);
        else
            pattern_move(m);
        pattern_fragment(m); /* over the old copy */
        sc_drop(m, sc_load_by(m, way, holder));
    }
}
