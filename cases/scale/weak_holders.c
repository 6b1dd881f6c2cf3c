#include "../scale.h"

SC_CASE(weak_holders,
        .summary = "Any number of weak slots keep their live targets and lose their dead ones",
        .rule = "weak.cleared", .budget = 128)
{
    unsigned shape = sc_each_shape_with(m, SC_WEAK_HOLDER);
    uint32_t count = scale_each_count(m, shape == sc_first_shape_with(m, SC_WEAK_HOLDER) ? 12 : 6);
    bool is_shared = sc_each_flag(m);
    struct sc_root probe = sc_new(m, shape), list = sc_new_node(m), targets = sc_new_node(m);
    int32_t slot = sc_each_weak_slot(m, probe);
    struct sc_root target = sc_new_child(m, probe, slot);
    for (uint32_t i = 0; i < count; i++) {
        struct sc_root holder = sc_new(m, shape);
        sc_store(m, holder, slot, target);
        list = scale_enlist(m, list, holder);
        if (!is_shared) {
            targets = scale_enlist(m, targets, target);
            target = sc_new_child(m, probe, slot);
        }
    }
    pattern_collect_young(m, 1);
    pattern_move(m);
    scale_peek_at_members(m, list, count, slot);
    sc_drop(m, target);
    sc_drop(m, targets);
    sc_settle(m);
    scale_peek_at_members(m, list, count, slot);
}
