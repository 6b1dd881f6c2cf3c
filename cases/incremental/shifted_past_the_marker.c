#include "../patterns.h"

SC_CASE(
    shifted_past_the_marker,
    .summary =
        "Inserting or removing at the front slides no element past a marker that is halfway along",
    .rule = "incremental.marking", .needs = SC_STEPS, .budget = 96)
{
    struct sc_root holder = sc_new_sized(m, sc_each_shape_with(m, SC_LARGE), 2200);
    bool removes = sc_each_flag(m);
    for (int32_t slot = 64; slot < 2200; slot += 64) /* where a marker is likely to pause */
        pattern_add_child(m, holder, removes ? slot : slot - 1);
    pattern_stop_within_marking(m);
    if (removes)
        sc_remove(m, holder, 0);
    else
        sc_insert(m, holder, 0, holder);
    sc_finish_cycle(m);
}
