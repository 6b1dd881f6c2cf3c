#include "../patterns.h"

SC_CASE(collection_inside_a_weak_store,
        .summary = "A weak slot or ephemeron that is set or read around a collection in mid-call "
                   "keeps a live target and lets go of a dead one",
        .rule = "weak.kept", .needs = SC_COLLECTS_INSIDE)
{
    bool is_ephemeron = sc_each_flag(m);
    struct sc_root holder =
        sc_new(m, sc_each_shape_with(m, is_ephemeron ? SC_EPHEMERON : SC_WEAK_HOLDER));
    if (sc_each_flag(m))
        sc_make_old(m, holder);
    int32_t slot = is_ephemeron ? 0 : sc_each_weak_slot(m, holder);
    struct sc_root target = sc_new_leaf(m), value = sc_new_leaf(m);
    sc_collect_inside_each_way(m);
    slot = is_ephemeron ? sc_pair(m, holder, target, value) - 1
                        : sc_store_each_way(m, holder, slot, target);
    sc_drop(m, value);
    if (sc_each_flag(m))
        sc_drop(m, target);
    pattern_peek(m, holder, slot);
    sc_stop_collecting_inside(m);
    pattern_collect_past_promotion(m);
    pattern_peek(m, holder, slot);
}
