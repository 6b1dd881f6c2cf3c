#include "../threads.h"

SC_CASE(weak_load_against_end_of_marking,
        .summary = "A weak slot gives a live object or nothing, at whichever instruction of the "
                   "load another thread ends a marking",
        .rule = "weak.cleared", .needs = SC_THREADS | SC_PARALLEL)
{
    struct sc_root weak = pattern_each_weak_holder(m);
    int32_t slot = sc_first_weak_slot(m, weak);
    pattern_bury(m, sc_new_leaf(m));
    threads_add(m, 1);
    uint32_t steps = sc_offers(m, SC_STEPS) && sc_each_flag(m) ? sc_each_step_count(m) : 0;
    pattern_give(m, weak, slot, pattern_list(m, 2));
    sc_step(m, steps);
    sc_preempt_each_way(m, 1);
    sc_load(m, weak, slot);
    if (steps)
        sc_finish_cycle(m);
    else
        sc_collect_major(m, 1);
    sc_join(m);
    sc_audit(m);
    sc_collect_major(m, 1);
}
