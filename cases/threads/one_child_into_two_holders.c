#include "../threads.h"

SC_CASE(one_child_into_two_holders,
        .summary =
            "A new object that two threads store, into a young holder and an old one, is kept by "
            "the old one at whichever instruction one store interrupts the other",
        .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL, .budget = 384)
{
    unsigned shape = sc_each_between(m, 0, 2) ? sc_first_shape_with(m, SC_UNPROTECTED) : 0;
    bool is_in_cycle = sc_offers(m, SC_STEPS);
    struct sc_root old = pattern_old(m, sc_new_node(m));
    struct sc_root list = pattern_bury(m, sc_new_leaf(m));
    threads_add(m, 1);
    uint32_t steps = is_in_cycle ? sc_each_step_count(m) : 0;
    struct sc_root young = sc_new_node(m);
    pattern_each_root_order(m, &list, &old);
    pattern_each_root_order(m, &list, &young);
    sc_step(m, steps);
    struct sc_root child = sc_new(m, shape);
    sc_preempt_each_way(m, 1);
    sc_store(m, young, 0, child);
    sc_store(m, old, 0, child);
    sc_join(m);
    sc_clear(m, young, 0);
    sc_drop(m, child);
    if (is_in_cycle)
        sc_finish_cycle(m);
    pattern_collect_young(m, 2);
}
