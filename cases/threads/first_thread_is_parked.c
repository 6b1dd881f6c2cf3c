#include "../threads.h"

SC_CASE(first_thread_is_parked,
        .summary = "What the first thread holds outlives a collection on another",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS, .budget = 128)
{
    sc_hold_each_way(m, sc_new_node(m));
    sc_start_thread(m, 1, threads_each_wait(m));
    sc_collect_each_way(m);
    sc_end_thread(m);
    sc_release(m);
}
