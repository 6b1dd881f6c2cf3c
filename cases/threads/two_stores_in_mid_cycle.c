#include "../threads.h"

SC_CASE(two_stores_in_mid_cycle,
        .summary = "Two objects that two threads move behind the marker are both kept, at "
                   "whichever instruction one store interrupts the other",
        .rule = "incremental.marking", .needs = SC_THREADS | SC_PARALLEL | SC_STEPS, .budget = 384)
{
    struct sc_root holder = sc_new_node(m);
    struct sc_root pair = pattern_filled(m, sc_new_node(m));
    struct sc_root list = pattern_bury(m, pair);
    pattern_each_root_order(m, &holder, &list);
    threads_add(m, 1);
    pattern_stop_at_each_step(m);
    pair = pattern_dig_up(m, list);
    struct sc_root first = sc_load(m, pair, 0), second = sc_load(m, pair, 1);
    sc_drop(m, pair);
    sc_preempt_each_way(m, 1);
    sc_store(m, holder, 0, first);
    sc_store(m, holder, 1, second);
    sc_join(m);
    sc_drop(m, first);
    sc_drop(m, second);
    sc_finish_cycle(m);
    pattern_collect_young(m, 1);
}
