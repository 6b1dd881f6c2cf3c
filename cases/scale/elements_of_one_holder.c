#include "../scale.h"

SC_CASE(elements_of_one_holder,
        .summary = "Both ends and the middle of an old holder of any size keep their children",
        .rule = "barrier.old-to-young")
{
    uint32_t count = scale_each_count(m, 18);
    struct sc_root holder = scale_old(m, pattern_table(m, count));
    uint32_t slots[] = {count - 1, count / 2, 0};
    for (size_t i = 0; i < sizeof slots / sizeof *slots; i++) {
        pattern_add_child(m, holder, (int32_t)slots[i]);
        pattern_collect_young(m, 1);
    }
    pattern_collect_past_promotion(m);
    pattern_move(m);
}
