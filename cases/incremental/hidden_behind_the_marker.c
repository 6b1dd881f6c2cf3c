#include "../patterns.h"

SC_CASE(hidden_behind_the_marker,
        .summary = "An object that moves from an unscanned holder to a scanned one survives, by "
                   "every store path",
        .rule = "incremental.marking", .needs = SC_STEPS, .budget = 768)
{
    struct sc_root holder = sc_new(m, sc_each_shape(m));
    int32_t slot = sc_each_slot(m, holder);
    struct sc_root list = pattern_bury(m, sc_new_child(m, holder, slot));
    pattern_each_root_order(m, &holder, &list);
    pattern_stop_within_marking(m);
    pattern_give_each_way(m, holder, slot, pattern_dig_up(m, list));
    sc_finish_cycle(m);
}
