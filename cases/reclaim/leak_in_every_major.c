#include "../patterns.h"

SC_CASE(leak_in_every_major,
        .summary = "Over many collections, not even one dead object in each is kept",
        .rule = "sweep.garbage", .needs = SC_RECLAMATION)
{
    bool dies_old = sc_each_flag(m);
    for (uint32_t round = 0; round < PATTERN_SEVERAL; round++) {
        struct sc_root table = pattern_filled(m, sc_new_node(m));
        if (dies_old)
            sc_make_old(m, table);
        sc_make_garbage(m, 4, 0, 2, 0);
        sc_drop(m, table);
        sc_collect_major(m, 1);
    }
    sc_settle(m);
}
