#include "../threads.h"

SC_CASE(blocked_through_two_collections,
        .summary = "A thread that stays blocked is scanned by each collection, and again after it "
                   "has run and holds something new",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS, .budget = 96)
{
    threads_enter(m);
    sc_hold(m, sc_new_node(m));
    threads_park_each_way(m);
    sc_collect_each_way(m);
    sc_collect_each_way(m);
    sc_switch_thread(m, 1, SC_BLOCKED);
    if (sc_each_flag(m))
        sc_drop(m, sc_release(m));
    sc_hold(m, sc_new_node(m));
    sc_switch_thread(m, 0, SC_BLOCKED);
    pattern_collect_young(m, 2);
}
