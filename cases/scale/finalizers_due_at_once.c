#include "../scale.h"

SC_CASE(
    finalizers_due_at_once,
    .summary = "Any number of finalizers wait while their objects live, and all run when they die",
    .rule = "finalizer.runs", .needs = SC_FINALIZERS)
{
    unsigned shape = sc_first_shape_with(m, SC_FINALIZABLE);
    uint32_t count = scale_each_count(m, 14);
    struct sc_root list = sc_new_node(m);
    for (uint32_t i = 0; i < count; i++) {
        struct sc_root object = sc_new(m, shape);
        sc_add_finalizer(m, object);
        list = scale_enlist(m, list, object);
    }
    pattern_collect_young(m, 1);
    sc_drop(m, list);
    sc_settle(m);
}
