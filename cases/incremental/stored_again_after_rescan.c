#include "../patterns.h"

SC_CASE(stored_again_after_rescan,
        .summary = "A holder that a store sent back to the marker is protected again once it has "
                   "been rescanned",
        .rule = "incremental.marking", .needs = SC_STEPS)
{
    struct sc_root holder = sc_new(m, sc_each_shape_with(m, SC_SEQUENCE));
    struct sc_root ballast = pattern_list(m, 3 * PATTERN_DEPTH);
    pattern_each_root_order(m, &holder, &ballast);
    pattern_stop_within_marking(m);
    for (int32_t slot = 0; slot < 3; slot++) {
        pattern_add_child(m, holder, slot);
        sc_step(m, 3);
    }
    sc_finish_cycle(m);
}
