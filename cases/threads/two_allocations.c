#include "../threads.h"

SC_CASE(
    two_allocations,
    .summary =
        "Two allocations get different memory, at whichever instruction one interrupts the other",
    .rule = "heap.intact", .needs = SC_THREADS | SC_PARALLEL)
{
    if (sc_each_flag(m))
        threads_warm_up(m);
    else
        threads_add(m, 1);
    sc_preempt_each_way(m, 1);
    sc_new_node(m);
    sc_new_node(m);
    sc_join(m);
    pattern_list(m, 4);
    sc_switch_thread(m, 0, SC_BLOCKED);
    pattern_list(m, 4);
    sc_audit(m);
    pattern_collect_young(m, 1);
}
