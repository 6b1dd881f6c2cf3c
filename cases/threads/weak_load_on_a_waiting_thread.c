#include "../threads.h"

SC_CASE(weak_load_on_a_waiting_thread,
        .summary = "What a thread reads from a weak slot at any step of a cycle is kept, though "
                   "another thread ends the cycle",
        .rule = "weak.kept", .needs = SC_THREADS | SC_STEPS, .budget = 96)
{
    struct sc_root weak = pattern_each_weak_holder(m), holder = sc_new_node(m);
    int32_t slot = sc_first_weak_slot(m, weak);
    pattern_bury(m, sc_new_leaf(m));
    threads_add(m, 1);
    uint32_t steps = sc_each_step_count(m);
    pattern_give(m, weak, slot, pattern_list(m, 2));
    sc_step(m, steps);
    sc_switch_thread(m, 1, SC_BLOCKED);
    pattern_give(m, holder, 0, sc_load(m, weak, slot));
    threads_leave_each_way(m);
    sc_finish_cycle(m);
    pattern_peek(m, weak, slot);
}
