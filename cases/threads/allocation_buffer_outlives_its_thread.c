#include "../threads.h"

SC_CASE(
    allocation_buffer_outlives_its_thread,
    .summary = "What a thread allocated stays whole after it has ended and others have allocated",
    .rule = "heap.intact", .needs = SC_THREADS, .budget = 48)
{
    threads_enter(m);
    pattern_list(m, sc_each_of(m, 1, 5, 3000));
    sc_end_thread(m);
    if (sc_each_flag(m))
        sc_collect_each_way(m);
    if (sc_each_flag(m))
        threads_enter(m);
    pattern_list(m, PATTERN_SEVERAL);
    sc_audit(m);
    pattern_collect_young(m, 2);
}
