#include "../patterns.h"

SC_CASE(
    mode_changes_in_mid_cycle,
    .summary = "A change of mode at any step leaves marks, ages and barriers fit for the new mode",
    .rule = "incremental.marking", .needs = SC_MODES)
{
    if (!sc_offers(m, SC_STEPS)) {
        sc_change_mode(m);
        sc_finish_cycle(m); /* the first in a new mode may have little to mark */
    }
    struct sc_root holder = sc_new_node(m);
    struct sc_root list = pattern_bury(m, sc_new_leaf(m));
    pattern_each_root_order(m, &holder, &list);
    pattern_stop_at_each_step(m);
    pattern_add_child(m, holder, 0);
    sc_change_mode(m);
    pattern_give(m, holder, 1, pattern_dig_up(m, list));
    pattern_collect_young(m, 1);
    pattern_add_child(m, holder, 0);
    pattern_collect_past_promotion(m);
}
