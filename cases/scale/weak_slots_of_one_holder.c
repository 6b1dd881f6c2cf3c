#include "../scale.h"

SC_CASE(weak_slots_of_one_holder,
        .summary = "One holder follows its target through any number of weak slots, until it dies",
        .rule = "weak.cleared")
{
    unsigned shape = sc_each_shape_with(m, SC_WEAK_HOLDER);
    uint32_t count = scale_each_count(m, 10);
    struct sc_root holder = sc_new_sized(m, shape, count);
    if (sc_each_weak_slot(m, holder) != 0)
        sc_skip(m, "the holder has no weak elements");
    struct sc_root target = sc_new_child(m, holder, 0);
    for (uint32_t i = 0; i < count; i++)
        sc_store(m, holder, (int32_t)i, target);
    pattern_move(m);
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < count; i++)
            pattern_peek(m, holder, (int32_t)i);
        if (round == 0)
            sc_drop(m, target);
        sc_settle(m);
    }
}
