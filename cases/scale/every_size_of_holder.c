#include "../scale.h"

enum { MOST_ELEMENTS = 544, SIZES_AT_ONCE = 32 };

SC_CASE(
    every_size_of_holder,
    .summary =
        "Neighbours of each size keep their last children while others of that size come and go",
    .rule = "live.reachable")
{
    uint32_t most = sc_max_size(m, 0) < MOST_ELEMENTS ? sc_max_size(m, 0) : MOST_ELEMENTS;
    uint32_t first = 1 + SIZES_AT_ONCE * sc_each_between(m, 0, (most - 1) / SIZES_AT_ONCE);
    struct sc_root list = sc_new_node(m);
    for (int round = 0; round < 2; round++) {
        for (uint32_t size = first; size < first + SIZES_AT_ONCE && size <= most; size++) {
            sc_make_garbage(m, 1, 0, size, 0);
            struct sc_root holder = sc_new_sized(m, 0, size < 2 ? 2 : size);
            sc_make_garbage(m, 1, 0, size, 0);
            pattern_add_child(m, holder, (int32_t)size - 1);
            list = scale_enlist(m, list, holder);
        }
        pattern_collect_young(m, 1);
        pattern_move(m);
    }
}
