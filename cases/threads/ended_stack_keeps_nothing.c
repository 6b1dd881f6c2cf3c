#include "../threads.h"

SC_CASE(ended_stack_keeps_nothing,
        .summary = "Threads that have ended keep nothing that they once held",
        .rule = "sweep.garbage", .needs = SC_THREADS | SC_HOLDS | SC_RECLAMATION)
{
    for (unsigned round = 0; round < 3; round++) {
        threads_enter(m);
        for (unsigned i = 0; i < PATTERN_MOST_HOLDS; i++)
            sc_hold(m, sc_new_node(m));
        sc_switch_thread(m, 0, SC_BLOCKED);
        pattern_collect_young(m, 1);
        sc_switch_thread(m, 1, SC_BLOCKED);
        for (unsigned i = 0; i < PATTERN_MOST_HOLDS; i++)
            sc_drop(m, sc_release(m));
        sc_end_thread(m);
    }
    sc_settle(m);
}
