#include "../threads.h"

SC_CASE(two_stores_into_one_holder,
        .summary = "Stores into neighbouring slots both count, at whichever instruction one "
                   "interrupts the other",
        .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL, .budget = 384)
{
    bool is_large = sc_each_flag(m);
    struct sc_root holder =
        pattern_old(m, is_large ? pattern_table(m, SC_LARGE_ELEMENTS) : sc_new_node(m));
    threads_add(m, 1);
    threads_race_two_stores(m, holder, 0, holder, 1);
    threads_store_again(m, holder, 0, holder, 1);
}
