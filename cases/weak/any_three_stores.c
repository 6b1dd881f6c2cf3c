#include "../patterns.h"

SC_CASE(
    any_three_stores,
    .summary =
        "A weak slot follows its target whatever collections and other stores come between its own",
    .rule = "weak.cleared")
{
    struct sc_root bystander = sc_new_node(m), holder = pattern_each_weak_holder(m);
    int32_t slot = sc_each_weak_slot(m, holder);
    for (int store = 0; store < 3; store++) {
        pattern_each_interlude(m, bystander);
        pattern_peek(m, holder, slot);
        struct sc_root target = sc_new_child(m, holder, slot);
        sc_store(m, holder, slot, target);
        if (sc_each_flag(m))
            sc_drop(m, target);
    }
    pattern_each_interlude(m, bystander);
    pattern_collect_past_promotion(m);
    pattern_peek(m, holder, slot);
}
