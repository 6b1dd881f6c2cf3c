#include "../scale.h"

SC_CASE(suspended_coroutines,
        .summary = "Any number of suspended coroutines each keep their object",
        .rule = "stack.scanned", .needs = SC_COROUTINES | SC_HOLDS)
{
    unsigned shape = sc_first_shape_with(m, SC_COROUTINE);
    uint32_t count = scale_each_count(m, 8);
    struct sc_root list = sc_new_node(m);
    for (uint32_t i = 0; i < count; i++) {
        struct sc_root coroutine = sc_new(m, shape);
        pattern_park(m, coroutine, sc_new_leaf(m));
        list = scale_enlist(m, list, coroutine);
    }
    pattern_collect_past_promotion(m);
    sc_collect_major(m, 1);
}
