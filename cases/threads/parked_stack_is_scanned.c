#include "../threads.h"

SC_CASE(parked_stack_is_scanned,
        .summary = "An object that only a waiting thread holds outlives any collection",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS, .budget = 128)
{
    threads_enter(m);
    sc_hold_each_way(m, sc_new_node(m));
    threads_park_each_way(m);
    sc_collect_each_way(m);
    sc_switch_thread(m, 1, SC_BLOCKED);
    sc_release(m);
}
