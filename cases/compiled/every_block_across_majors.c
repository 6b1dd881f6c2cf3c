#include "ways.h"

SC_CASE(every_block_across_majors,
        .summary = "A holder that only a block's frame has, in any tier, is kept and followed",
        .rule = "stack.scanned", .budget = SC_EVERY_VARIANT)
{
    struct sc_way way = sc_each_block(m);
    if (way.is_raw)
        sc_skip(m, "has only raw blocks");
    pattern_fragment(m);
    struct sc_root holder = way.allocates ? sc_nothing() : way_new_holder(m, way);
    struct sc_root child = pattern_list(m, 2);
    sc_enter_block(m, way, holder, child);
    sc_drop(m, child);
    while (sc_is_in_gap(m)) {
        pattern_move(m);
        child = pattern_list(m, 2);
        sc_proceed(m, way, child);
        sc_drop(m, child);
    }
}
