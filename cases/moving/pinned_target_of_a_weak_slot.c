#include "pins.h"

SC_CASE(pinned_target_of_a_weak_slot,
        .summary = "A weak slot keeps a target that survived by staying put", .rule = "weak.kept",
        .needs = SC_MOVING)
{
    struct sc_root holder = pattern_each_weak_holder(m);
    int32_t slot = sc_each_weak_slot(m, holder);
    struct sc_root target = pins_candidate(m, sc_first_shape_with(m, SC_PINNABLE));
    sc_store(m, holder, slot, target);
    sc_age_each_way(m);
    sc_pin(m, target, 0);
    sc_drop(m, target);
    pins_move_each_way(m);
    pattern_peek(m, holder, slot);
}
