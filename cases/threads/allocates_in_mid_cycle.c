#include "../threads.h"

SC_CASE(
    allocates_in_mid_cycle,
    .summary =
        "What a thread allocates at any step of a cycle that another thread began and ends is kept",
    .rule = "incremental.marking", .needs = SC_THREADS | SC_STEPS, .budget = 96)
{
    struct sc_root holder = sc_new_node(m);
    pattern_bury(m, sc_new_leaf(m));
    threads_warm_up(m);
    pattern_stop_at_each_step(m);
    sc_switch_thread(m, 1, SC_BLOCKED);
    pattern_give(m, holder, 0, pattern_list(m, 3));
    threads_leave_each_way(m);
    sc_finish_cycle(m);
    pattern_list(m, PATTERN_SEVERAL);
    pattern_collect_young(m, 1);
}
