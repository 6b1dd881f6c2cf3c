#include "../patterns.h"

SC_CASE(
    held_object_is_pinned,
    .summary = "An object that a stack word points at or into stays put, or the word is updated",
    .rule = "stack.scanned", .needs = SC_MOVING | SC_HOLDS, .budget = SC_EVERY_VARIANT)
{
    struct sc_root parent = sc_new_node(m);
    pattern_fragment(m);
    struct sc_root object = pattern_filled(m, sc_new_node(m));
    if (sc_each_flag(m))
        sc_store(m, parent, 0, object); /* a precise reference invites the move */
    sc_hold_each_way(m, object);
    pattern_collect_young(m, sc_each_between(m, 0, 1));
    pattern_move(m);
    pattern_fragment(m);
    sc_release(m);
}
