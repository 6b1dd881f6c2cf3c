#include "../scale.h"

SC_CASE(many_minors,
        .summary = "Busy and idle holders keep their children through any number of minors",
        .rule = "barrier.old-to-young", .needs = SC_GENERATIONS)
{
    scale_run_for_long(m, scale_collection_bits(m, 16, 12), sc_collect_minor);
}
