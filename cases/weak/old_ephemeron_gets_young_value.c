#include "../patterns.h"

SC_CASE(
    old_ephemeron_gets_young_value,
    .summary = "An old ephemeron is remembered for a young value, whether its key is young or old",
    .rule = "weak.ephemeron", .needs = SC_GENERATIONS)
{
    struct sc_root key = sc_new_leaf(m);
    struct sc_root ephemeron =
        pattern_old(m, sc_new(m, sc_each_shape_with(m, SC_SETTABLE_EPHEMERON)));
    if (sc_each_flag(m))
        key = sc_new_leaf(m);
    int32_t value_slot = pattern_pair_new_value(m, ephemeron, key);
    pattern_bury(m, key);
    pattern_collect_past_promotion(m);
    pattern_peek(m, ephemeron, value_slot);
}
