#include "../scale.h"

static void collect(struct sc_mutator *m, uint32_t times)
{
    for (uint32_t i = 0; i < times; i++)
        sc_finish_cycle(m);
}

SC_CASE(
    many_cycles,
    .summary = "Busy and idle holders keep their children through any number of incremental cycles",
    .rule = "live.reachable", .needs = SC_STEPS)
{
    scale_run_for_long(m, 8, collect);
}
