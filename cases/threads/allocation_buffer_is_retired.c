#include "../threads.h"

SC_CASE(
    allocation_buffer_is_retired,
    .summary =
        "Two threads that allocate before and after another's collection never get the same memory",
    .rule = "heap.intact", .needs = SC_THREADS, .budget = 64)
{
    unsigned shape = sc_each_shape_with(m, SC_SEQUENCE);
    bool keeps = sc_each_flag(m); /* or else the thread's block is left empty */
    threads_enter(m);
    struct sc_root early = sc_new(m, shape);
    if (!keeps)
        sc_drop(m, early);
    threads_park_each_way(m);
    sc_collect_each_way(m);
    struct sc_root list = sc_nothing();
    for (unsigned i = 0; i < PATTERN_SEVERAL; i++) {
        if (i % 8 == 0)
            sc_switch_thread(m, i / 8 % 2, SC_BLOCKED);
        struct sc_root node = sc_new(m, shape);
        pattern_give(m, node, 0, list);
        list = node;
    }
    sc_audit(m);
    pattern_collect_young(m, 2);
}
