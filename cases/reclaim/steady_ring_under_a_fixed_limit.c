#include "../patterns.h"

enum { TURNS = 30, LARGEST = 250000 };

SC_CASE(steady_ring_under_a_fixed_limit,
        .summary = "A live set of a third of a limit that was set at start-up can be replaced over "
                   "and over",
        .rule = "memory.limit", .needs = SC_AUTOMATIC | SC_FIXED_LIMIT)
{
    uint32_t bytes = sc_each_of(m, 70000, LARGEST);
    /* The most for which the rule still demands room. */
    uint32_t places = (sc_heap_limit(m) - 2 * PATTERN_MIB) / (3 * bytes + 1024);
    struct sc_root ring = pattern_table(m, places);
    sc_set_automatic(m, true);
    for (uint32_t i = 0; i < TURNS * places; i++)
        pattern_give(m, ring, (int32_t)(i % places), sc_new_bytes(m, bytes));
}
