#include "../patterns.h"

enum { BRANCHES = 384, TWIGS = 32 };

SC_CASE(bushy_graph,
        .summary = "A graph that overflows a mark stack, when many objects are scanned at a time, "
                   "is marked whole",
        .rule = "live.reachable")
{
    struct sc_root trunk = pattern_table(m, BRANCHES);
    for (int32_t i = 0; i < BRANCHES; i++) {
        struct sc_root branch = pattern_table(m, TWIGS);
        for (int32_t j = 0; j < TWIGS; j++)
            pattern_give(m, branch, j, pattern_list(m, 2));
        pattern_give(m, trunk, i, branch);
    }
    sc_collect_major(m, 1);
}
