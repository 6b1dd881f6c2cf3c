#include "../patterns.h"

SC_CASE(collection_inside_a_store,
        .summary = "A store by any path loses nothing to a collection of any kind in its middle",
        .rule = "barrier.old-to-young", .needs = SC_COLLECTS_INSIDE, .budget = 384)
{
    struct sc_root holder = sc_new(m, sc_each_shape(m));
    if (sc_each_flag(m))
        sc_make_old(m, holder);
    if (sc_each_flag(m))
        pattern_filled(m, holder);
    int32_t slot = sc_each_slot(m, holder);
    struct sc_root child = sc_new_child(m, holder, slot);
    sc_collect_inside_each_way(m);
    pattern_give_each_way(m, holder, slot, child);
    sc_stop_collecting_inside(m);
    pattern_collect_past_promotion(m);
}
