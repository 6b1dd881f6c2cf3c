#include "../threads.h"

SC_CASE(two_stores_into_neighbours,
        .summary = "Stores into holders that lie side by side both count, at whichever instruction "
                   "one interrupts the other",
        .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL)
{
    struct sc_root first = sc_new_node(m), second = pattern_old(m, sc_new_node(m));
    threads_add(m, 1);
    threads_race_two_stores(m, first, 1, second, 0);
    threads_store_again(m, first, 1, second, 0);
}
