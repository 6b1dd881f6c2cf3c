#include "../patterns.h"

SC_CASE(old_ephemeron_paired_at_each_step,
        .summary = "An old ephemeron that gets a young value at any step of a cycle keeps it "
                   "through the next minors",
        .rule = "weak.ephemeron", .needs = SC_GENERATIONS | SC_STEPS)
{
    struct sc_root key = sc_new_leaf(m);
    struct sc_root ephemeron =
        pattern_old(m, sc_new(m, sc_each_shape_with(m, SC_SETTABLE_EPHEMERON)));
    pattern_bury(m, sc_new_leaf(m));
    pattern_stop_at_each_step(m);
    int32_t slot = pattern_pair_new_value(m, ephemeron, key);
    sc_finish_cycle(m);
    pattern_collect_past_promotion(m);
    pattern_peek(m, ephemeron, slot);
}
