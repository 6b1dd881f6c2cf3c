#include "../threads.h"

SC_CASE(hidden_by_a_waiting_thread,
        .summary = "An object that a thread moves behind the marker is kept, whether the thread "
                   "then waits or ends",
        .rule = "incremental.marking", .needs = SC_THREADS | SC_STEPS, .budget = 192)
{
    struct sc_root holder = sc_new_node(m), list = pattern_bury(m, sc_new_leaf(m));
    pattern_each_root_order(m, &holder, &list);
    threads_add(m, 1);
    pattern_stop_at_each_step(m);
    sc_switch_thread(m, 1, SC_BLOCKED);
    pattern_give(m, holder, 0, pattern_dig_up(m, list));
    threads_leave_each_way(m);
    sc_finish_cycle(m);
}
