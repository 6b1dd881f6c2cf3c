#include "../patterns.h"

SC_CASE(
    finalizable_holder_of_any_age,
    .summary = "A holder that has a finalizer keeps its children at every age, as any other does",
    .rule = "live.reachable", .needs = SC_FINALIZERS)
{
    struct sc_root bystander = sc_new_node(m);
    struct sc_root holder = sc_new(m, sc_each_shape_with(m, SC_FINALIZABLE | SC_HOLDER));
    uint32_t added_before = sc_each_between(m, 0, 1);
    for (uint32_t store = 0; store < 2; store++) {
        if (store == added_before)
            sc_add_finalizer(m, holder);
        pattern_each_interlude(m, bystander);
        pattern_add_child(m, holder, sc_each_slot(m, holder));
    }
    pattern_collect_past_promotion(m);
}
