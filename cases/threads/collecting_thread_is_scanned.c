#include "../threads.h"

SC_CASE(collecting_thread_is_scanned,
        .summary = "A thread other than the first scans its own stack when it collects",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS, .budget = 64)
{
    threads_enter(m);
    sc_hold_each_way(m, sc_new_node(m));
    sc_collect_each_way(m);
    sc_release(m);
}
