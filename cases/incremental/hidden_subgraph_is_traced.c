#include "../patterns.h"

SC_CASE(hidden_subgraph_is_traced,
        .summary = "What the barrier saves is scanned too, and not merely marked",
        .rule = "incremental.marking", .needs = SC_STEPS)
{
    struct sc_root holder = sc_new_node(m);
    struct sc_root hidden = sc_new(m, sc_each_shape(m));
    pattern_add_child(m, hidden, sc_each_slot(m, hidden));
    struct sc_root list = pattern_bury(m, hidden);
    pattern_each_root_order(m, &holder, &list);
    pattern_stop_within_marking(m);
    pattern_give(m, holder, 1, pattern_dig_up(m, list));
    sc_finish_cycle(m);
}
