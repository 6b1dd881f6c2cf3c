#include "../threads.h"

SC_CASE(every_thread_is_scanned,
        .summary = "Each of eight threads keeps what it holds, whichever of them has ended and "
                   "whichever collects",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS)
{
    unsigned ended = sc_each_between(m, 1, SC_MAX_THREADS - 1);
    enum sc_wait way = threads_each_wait(m);
    for (unsigned thread = 1; thread < SC_MAX_THREADS; thread++) {
        sc_start_thread(m, thread, way);
        if (thread != ended)
            sc_hold(m, sc_new_node(m));
    }
    sc_switch_thread(m, ended, way);
    sc_end_thread(m);
    sc_switch_thread(m, (ended + 3) % SC_MAX_THREADS, way);
    pattern_collect_young(m, 1);
    sc_collect_major(m, 1);
}
