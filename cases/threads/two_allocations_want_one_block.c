#include "../threads.h"

SC_CASE(two_allocations_want_one_block,
        .summary = "Two allocations that must both reuse memory, or both be large, get different "
                   "memory at whichever instruction one interrupts the other",
        .rule = "heap.intact", .needs = SC_THREADS | SC_PARALLEL, .budget = 256)
{
    bool is_large = sc_each_flag(m);
    uint32_t elements = is_large ? SC_LARGE_ELEMENTS : 2;
    sc_new_node(m);
    pattern_fragment(m);
    threads_add(m, 1);
    sc_collect_major(m, 1);
    sc_preempt_each_way(m, 1);
    pattern_table(m, elements);
    pattern_table(m, elements);
    sc_join(m);
    sc_audit(m);
    pattern_collect_young(m, 1);
}
