#include "../threads.h"

SC_CASE(
    stores_at_once,
    .summary =
        "Threads that run freely and store into alternate slots of one old holder lose no child",
    .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL)
{
    enum { SLOTS = 600, ROUNDS = 4 };
    unsigned threads = sc_each_of(m, 2, 2, 2, 4);
    struct sc_root holder = pattern_old(m, pattern_table(m, SLOTS));
    for (unsigned thread = 1; thread < threads; thread++)
        threads_add(m, thread);
    for (unsigned round = 0; round < ROUNDS; round++) {
        sc_begin_together(m);
        for (unsigned thread = 0; thread < threads; thread++) {
            sc_switch_thread(m, thread, SC_BLOCKED);
            for (unsigned slot = thread; slot < SLOTS; slot += threads)
                pattern_add_child(m, holder, (int32_t)slot);
        }
        sc_join(m);
        pattern_collect_past_promotion(m);
    }
}
