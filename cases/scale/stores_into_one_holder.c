#include "../scale.h"

SC_CASE(
    stores_into_one_holder,
    .summary =
        "A holder stays remembered after any number of stores, and so does the next one written",
    .rule = "barrier.old-to-young", .needs = SC_GENERATIONS)
{
    uint32_t count = scale_each_count(m, 16);
    struct sc_root other = sc_new_node(m), holder = pattern_old(m, sc_new_node(m));
    struct sc_root child = sc_new_leaf(m);
    for (uint32_t i = 0; i < count; i++)
        sc_store(m, holder, (int32_t)(i % 2), child);
    sc_drop(m, child);
    pattern_add_child(m, other, 0);
    pattern_collect_past_promotion(m);
}
