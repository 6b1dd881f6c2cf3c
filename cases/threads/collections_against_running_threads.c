#include "../threads.h"

SC_CASE(
    collections_against_running_threads,
    .summary =
        "Threads that run freely, each building a list and now and then collecting, lose nothing",
    .rule = "live.reachable", .needs = SC_THREADS | SC_PARALLEL)
{
    enum { LENGTH = 400 };
    unsigned threads = sc_each_of(m, 2, 3), collectors = sc_each_between(m, 1, 2);
    uint32_t way = sc_each_between(m, 0, 1 + sc_offers(m, SC_STEPS));
    struct sc_root tails[SC_MAX_THREADS];
    for (unsigned thread = 0; thread < threads; thread++) {
        if (thread)
            threads_add(m, thread);
        tails[thread] = sc_alias(m, pattern_old(m, sc_new_node(m)));
    }
    sc_begin_together(m);
    for (unsigned thread = 0; thread < threads; thread++) {
        sc_switch_thread(m, thread, SC_BLOCKED);
        for (uint32_t i = 1; i <= LENGTH; i++) {
            struct sc_root node = sc_new_node(m);
            sc_store(m, tails[thread], 0, node);
            sc_drop(m, tails[thread]);
            tails[thread] = node;
            if (thread < collectors && i % 100 == 1)
                (way == 0 ? pattern_collect_young : way == 1 ? sc_collect_major : sc_step)(m, 1);
        }
    }
    sc_join(m);
    pattern_collect_young(m, 1);
}
