#include "../scale.h"

static void collect(struct sc_mutator *m, uint32_t times)
{
    for (uint32_t i = 0; i < times; i++)
        sc_compact(m);
}

SC_CASE(many_compactions,
        .summary = "Busy and idle holders keep their children through any number of compactions",
        .rule = "live.reachable", .needs = SC_COMPACTION)
{
    scale_run_for_long(m, scale_collection_bits(m, 8, 5), collect);
}
