#include "../threads.h"

SC_CASE(store_on_a_parked_thread,
        .summary = "A store by any path counts in a minor that another thread runs, while the one "
                   "that made it waits",
        .rule = "barrier.old-to-young", .needs = SC_THREADS, .budget = 96)
{
    struct sc_root holder = pattern_old(m, sc_new(m, sc_each_shape(m)));
    threads_enter(m);
    pattern_add_child_each_way(m, holder);
    threads_park_each_way(m);
    pattern_collect_past_promotion(m);
}
