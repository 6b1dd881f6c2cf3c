#include "pins.h"

SC_CASE(
    unpinned_object_moves_intact,
    .summary = "An object that stayed behind under a pin can move later, and its referrers follow",
    .rule = "heap.intact", .needs = SC_MOVING)
{
    struct sc_root parent = sc_new_node(m);
    struct sc_root object = pins_candidate(m, sc_each_shape_with(m, SC_PINNABLE | SC_SEQUENCE));
    sc_pin(m, pattern_filled(m, object), 0);
    pattern_give(m, parent, 0, object);
    pattern_collect_past_promotion(m); /* the parent is old, and its child may not be */
    sc_drop(m, sc_unpin(m, 0));
    pins_move_each_way(m);
}
