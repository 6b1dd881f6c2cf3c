#include "../threads.h"

SC_CASE(every_thread_stores,
        .summary = "The stores of eight threads all count, when some have ended and the rest wait",
        .rule = "barrier.old-to-young", .needs = SC_THREADS)
{
    struct sc_root list = pattern_old(m, pattern_list(m, SC_MAX_THREADS));
    uint32_t ending = sc_each_of(m, 0, 0x02, 0x80, 0x54, 0xfe); /* a bit for each thread */
    enum sc_wait way = threads_each_wait(m);
    for (unsigned thread = 1; thread < SC_MAX_THREADS; thread++) {
        sc_start_thread(m, thread, way);
        struct sc_root holder = pattern_follow(m, list, thread);
        pattern_add_child(m, holder, 1);
        sc_drop(m, holder);
    }
    for (unsigned thread = 1; thread < SC_MAX_THREADS; thread++) {
        sc_switch_thread(m, thread, way);
        if (ending >> thread & 1)
            sc_end_thread(m);
    }
    sc_switch_thread(m, 0, way);
    pattern_collect_past_promotion(m);
}
