#include "../scale.h"
#include "../threads.h"

SC_CASE(barrier_buffer_fills,
        .summary = "One thread's stores into any number of old holders all count, whether it then "
                   "waits or ends",
        .rule = "barrier.old-to-young", .needs = SC_THREADS, .budget = 76)
{
    uint32_t holders = scale_each_count(m, 12);
    struct sc_root list = scale_old(m, pattern_list(m, holders));
    threads_enter(m);
    struct sc_root holder = sc_alias(m, list);
    for (uint32_t i = 0; i < holders; i++, holder = pattern_next(m, holder))
        pattern_add_child(m, holder, 1);
    threads_leave_each_way(m);
    pattern_collect_young(m, 1);
}
