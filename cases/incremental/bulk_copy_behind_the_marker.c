#include "../patterns.h"

SC_CASE(
    bulk_copy_behind_the_marker,
    .summary = "Every element of a bulk copy from an unscanned holder to a scanned one survives",
    .rule = "incremental.marking", .needs = SC_STEPS)
{
    unsigned shape = sc_each_shape_with(m, SC_SEQUENCE);
    struct sc_root holder = sc_new(m, shape);
    struct sc_root list = pattern_bury(m, pattern_filled(m, sc_new(m, shape)));
    pattern_each_root_order(m, &holder, &list);
    pattern_stop_within_marking(m);
    struct sc_root source = pattern_follow(m, list, PATTERN_DEPTH);
    sc_copy(m, holder, 0, 3, source, 0);
    for (int32_t slot = 0; slot < 3; slot++)
        sc_clear(m, source, slot);
    sc_drop(m, source);
    sc_finish_cycle(m);
}
