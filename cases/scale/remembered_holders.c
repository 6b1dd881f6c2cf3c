#include "../scale.h"

SC_CASE(remembered_holders,
        .summary =
            "Any number of old holders written between two minors are remembered, and again after",
        .rule = "barrier.old-to-young", .needs = SC_GENERATIONS)
{
    uint32_t count = scale_each_count(m, 16);
    struct sc_root list = scale_old(m, pattern_list(m, count));
    for (int round = count > 2048; round < 2; round++) {
        struct sc_root holder = sc_alias(m, list);
        for (uint32_t i = 0; i < count; i++, holder = pattern_next(m, holder))
            pattern_add_child(m, holder, 1);
        sc_drop(m, holder);
        sc_collect_minor(m, 1);
    }
    pattern_collect_past_promotion(m);
}
