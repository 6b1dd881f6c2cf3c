#include "../threads.h"

SC_CASE(stack_changes_after_its_scan,
        .summary = "An object that moves to a thread's stack at any step of a cycle is kept",
        .rule = "incremental.marking", .needs = SC_THREADS | SC_STEPS | SC_HOLDS, .budget = 96)
{
    struct sc_root list = pattern_bury(m, sc_new_leaf(m));
    threads_add(m, 1);
    pattern_stop_at_each_step(m);
    sc_switch_thread(m, 1, SC_BLOCKED);
    sc_hold(m, pattern_dig_up(m, list));
    threads_park_each_way(m);
    sc_finish_cycle(m);
}
