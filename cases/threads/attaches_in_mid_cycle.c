#include "../threads.h"

SC_CASE(attaches_in_mid_cycle,
        .summary =
            "A thread that starts at any step of a cycle has its barrier on, and its stack scanned",
        .rule = "incremental.marking", .needs = SC_THREADS | SC_STEPS, .budget = 128)
{
    struct sc_root holder = sc_new_node(m), list = pattern_bury(m, sc_new_leaf(m));
    pattern_each_root_order(m, &holder, &list);
    bool holds = sc_offers(m, SC_HOLDS) && sc_each_flag(m);
    pattern_stop_at_each_step(m);
    threads_enter(m);
    if (holds)
        sc_hold(m, pattern_dig_up(m, list));
    else
        pattern_give(m, holder, 0, pattern_dig_up(m, list));
    sc_switch_thread(m, 0, SC_BLOCKED);
    sc_finish_cycle(m);
}
