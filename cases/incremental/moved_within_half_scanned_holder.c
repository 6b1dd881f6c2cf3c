#include "../patterns.h"

enum { LAST = 2999 };

SC_CASE(moved_within_half_scanned_holder,
        .summary = "An element that moves to the scanned part of a large holder survives",
        .rule = "incremental.marking", .needs = SC_STEPS)
{
    struct sc_root holder = sc_new_sized(m, sc_each_shape_with(m, SC_LARGE), LAST + 1);
    int32_t from = sc_each_flag(m) ? 0 : LAST;
    pattern_add_child(m, holder, from);
    pattern_stop_within_marking(m);
    pattern_give(m, holder, LAST - from, sc_load(m, holder, from));
    sc_clear(m, holder, from);
    sc_finish_cycle(m);
}
