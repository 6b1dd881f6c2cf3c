#include "../patterns.h"

SC_CASE(trigger_after_other_activity,
        .summary = "Allocation still brings collections after a large heap has died, or after many "
                   "collections that found nothing",
        .rule = "memory.bounded", .needs = SC_AUTOMATIC)
{
    if (sc_each_flag(m)) {
        struct sc_root list = sc_new_node(m);
        /* No more than the rule lets be live, since a collector may size its heap by the past. */
        for (int i = 0; i < SC_JUDGED_GARBAGE / 16 / PATTERN_MIB; i++) {
            list = pattern_push(m, list);
            pattern_give(m, list, 1, sc_new_bytes(m, PATTERN_MIB));
        }
        sc_collect_major(m, 1);
        sc_drop(m, list);
    } else {
        pattern_collect_young(m, 300);
        sc_collect_major(m, 40);
    }
    sc_settle(m);
    sc_set_automatic(m, true);
    pattern_churn_bytes(m, 100000);
    sc_check_peak_memory(m);
}
