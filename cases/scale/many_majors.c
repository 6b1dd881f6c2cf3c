#include "../scale.h"

SC_CASE(many_majors,
        .summary = "Busy and idle holders keep their children through any number of majors",
        .rule = "live.reachable")
{
    scale_run_for_long(m, scale_collection_bits(m, 12, 8), sc_collect_major);
}
