#include "../threads.h"

SC_CASE(pause_between_store_and_barrier,
        .summary = "A plain store into an old holder counts, at whichever instruction another "
                   "thread's minor interrupts it",
        .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL)
{
    struct sc_root holder = pattern_old(m, sc_new_node(m));
    if (sc_each_flag(m)) /* so that the barrier may take the holder for remembered */
        pattern_add_child(m, holder, 1);
    struct sc_root child = sc_new_leaf(m);
    threads_add(m, 1);
    sc_preempt_each_way(m, 1);
    sc_store(m, holder, 0, child);
    pattern_collect_young(m, 1);
    sc_join(m);
    sc_drop(m, child);
    threads_store_again(m, holder, 0, holder, 1);
}
