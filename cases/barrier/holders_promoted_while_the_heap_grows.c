#include "../patterns.h"

enum { LINKS = 96, LINK_BYTES = 128 << 10 };

/* A collector may promote by another path when its nursery overflows with survivors. */
SC_CASE(holders_promoted_while_the_heap_grows,
        .summary = "Holders that were promoted while nearly everything survived keep their young "
                   "children",
        .rule = "barrier.old-to-young", .needs = SC_GENERATIONS | SC_AUTOMATIC)
{
    struct sc_root ballast = pattern_table(m, LINKS), holders = pattern_table(m, LINKS);
    sc_set_automatic(m, true);
    for (int32_t i = 0; i < LINKS; i++) {
        pattern_give(m, holders, i, sc_new_node(m));
        pattern_give(m, ballast, i, sc_new_bytes(m, LINK_BYTES));
    }
    sc_set_automatic(m, false);
    for (int32_t i = 0; i < LINKS; i++) {
        struct sc_root holder = sc_load(m, holders, i);
        pattern_add_child(m, holder, 0);
        sc_drop(m, holder);
    }
    sc_collect_minor(m, 1);
}
