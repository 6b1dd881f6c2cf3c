#include "../threads.h"

SC_CASE(store_on_an_ended_thread,
        .summary = "A store by any path still counts after the thread that made it has ended",
        .rule = "barrier.old-to-young", .needs = SC_THREADS, .budget = 96)
{
    struct sc_root holder = pattern_old(m, sc_new(m, sc_each_shape(m)));
    threads_enter(m);
    pattern_add_child_each_way(m, holder);
    sc_end_thread(m);
    if (sc_each_flag(m)) /* which may take over what the first left */
        threads_add(m, 1);
    pattern_collect_past_promotion(m);
}
