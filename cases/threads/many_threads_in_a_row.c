#include "../threads.h"

SC_CASE(many_threads_in_a_row,
        .summary =
            "The store of each of some hundreds of threads counts, as they come and go one by one",
        .rule = "barrier.old-to-young", .needs = SC_THREADS)
{
    enum { THREADS = 260 };
    uint32_t period = sc_each_of(m, 7, THREADS);
    struct sc_root list = pattern_old(m, pattern_list(m, THREADS)), holder = sc_alias(m, list);
    for (uint32_t i = 1; i <= THREADS; i++, holder = pattern_next(m, holder)) {
        threads_enter(m);
        pattern_add_child(m, holder, 1);
        sc_end_thread(m);
        if (i % period == 0)
            pattern_collect_young(m, 1);
    }
}
