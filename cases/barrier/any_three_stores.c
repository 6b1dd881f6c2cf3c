#include "../patterns.h"

SC_CASE(
    any_three_stores,
    .summary =
        "A holder keeps its children whatever collections and other stores come between its own",
    .rule = "barrier.old-to-young", .needs = SC_GENERATIONS, .budget = 512)
{
    struct sc_root bystander = sc_new_node(m), holder = sc_new(m, sc_each_shape(m));
    for (int store = 0; store < 3; store++) {
        pattern_each_interlude(m, bystander);
        int32_t slot = sc_each_slot(m, holder);
        if (store == 1 && sc_each_between(m, 0, 3) == 0)
            sc_clear(m, holder, slot);
        else
            pattern_add_child(m, holder, slot);
    }
    pattern_each_interlude(m, bystander);
    pattern_collect_past_promotion(m);
}
