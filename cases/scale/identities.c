#include "../scale.h"

SC_CASE(
    identities,
    .summary = "Any number of objects keep their identities while their neighbours die and move",
    .rule = "heap.identity", .needs = SC_IDENTITY)
{
    uint32_t count = scale_each_count(m, 12);
    struct sc_root list = sc_new_node(m);
    for (uint32_t round = 1; round <= 2; round++) {
        struct sc_root doomed = sc_new_node(m);
        for (uint32_t i = 0; i < count; i++) {
            doomed = pattern_push(m, doomed);
            sc_check_identity(m, doomed);
            list = pattern_push(m, list);
            sc_check_identity(m, list);
        }
        sc_drop(m, doomed);
        pattern_move(m);
        struct sc_root node = sc_alias(m, list);
        for (uint32_t i = 0; i < round * count; i++, node = pattern_next(m, node))
            sc_check_identity(m, node);
        sc_drop(m, node);
    }
}
