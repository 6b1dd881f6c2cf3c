#include "../scale.h"

SC_CASE(references_to_one_target,
        .summary =
            "An object with any number of referrers lives until the last has gone, and no longer",
        .rule = "live.reachable")
{
    uint32_t count = scale_each_count(m, 16);
    struct sc_root target = sc_new_leaf(m), first = sc_new_node(m);
    struct sc_root list = sc_alias(m, first);
    sc_store(m, first, 1, target);
    for (uint32_t i = 1; i < count; i++)
        list = scale_enlist(m, list, sc_alias(m, target));
    sc_drop(m, target);
    pattern_collect_young(m, 1);
    pattern_move(m);
    sc_audit(m);
    sc_drop(m, list);
    sc_collect_major(m, 1);
}
