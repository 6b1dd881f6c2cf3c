#include "../scale.h"

SC_CASE(switches_of_one_coroutine,
        .summary = "A coroutine is scanned again after any number of switches",
        .rule = "stack.scanned", .needs = SC_COROUTINES | SC_HOLDS)
{
    struct sc_root coroutine = sc_new(m, sc_first_shape_with(m, SC_COROUTINE));
    uint32_t count = scale_each_count(m, 9);
    pattern_park(m, coroutine, sc_new_leaf(m));
    pattern_collect_past_promotion(m);
    for (uint32_t i = 1; i < count; i++) {
        sc_resume(m, coroutine);
        sc_yield(m);
    }
    pattern_park(m, coroutine, sc_new_leaf(m));
    pattern_collect_past_promotion(m);
}
