#include "../patterns.h"

SC_CASE(compaction, .summary = "A compaction moves an object", .rule = "heap.intact",
        .needs = SC_COMPACTION, .is_control = true)
{
    struct sc_root list = sc_new_node(m);
    for (uint32_t i = 0, length = sc_each_of(m, 8, 512); i < length; i++) {
        pattern_fragment(m);
        list = pattern_push(m, list);
    }
    sc_make_old(m, list);
    sc_audit(m);
    uint32_t before = sc_count_moves(m);
    sc_compact(m);
    sc_audit(m);
    if (sc_count_moves(m) == before)
        sc_inconclusive(m, "no compaction moved an object");
}
