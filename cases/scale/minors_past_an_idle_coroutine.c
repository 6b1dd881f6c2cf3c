#include "../scale.h"

SC_CASE(minors_past_an_idle_coroutine,
        .summary = "A major scans a stack that any number of minors have passed over",
        .rule = "stack.scanned", .needs = SC_COROUTINES | SC_HOLDS | SC_GENERATIONS)
{
    struct sc_root coroutine = sc_new(m, sc_first_shape_with(m, SC_COROUTINE));
    uint32_t power = 1U << sc_each_of(m, 8, scale_collection_bits(m, 16, 10));
    uint32_t count = sc_each_between(m, power - SCALE_BELOW, power + SCALE_ABOVE);
    pattern_park(m, coroutine, pattern_old(m, sc_new_leaf(m)));
    sc_collect_major(m, 1);
    sc_collect_minor(m, count);
    sc_collect_major(m, 1);
}
