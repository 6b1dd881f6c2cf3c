#include "pins.h"

SC_CASE(pinned_holder_is_updated, .summary = "The slots of a pinned object follow their children",
        .rule = "heap.intact", .needs = SC_MOVING)
{
    struct sc_root holder = pins_candidate(m, sc_each_shape_with(m, SC_PINNABLE | SC_HOLDER));
    int32_t slot = sc_each_slot(m, holder);
    sc_pin(m, holder, 0);
    sc_age_each_way(m); /* it may count as old, and yet lie among the young */
    pattern_add_child(m, holder, slot);
    sc_drop(m, holder);
    pins_move_each_way(m);
    pattern_collect_young(m, sc_each_between(m, 0, 1));
    sc_unpin(m, 0);
}
