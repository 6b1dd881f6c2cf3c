#include "../patterns.h"

/* The first collection makes the parts so far old, and the second leaves the later ones at
 * different ages. */
SC_CASE(emergency_then_collection_in_a_constructor,
        .summary = "An object of any shape comes out whole when a refused allocation and then "
                   "another collection fall while it is half made",
        .rule = "heap.intact", .needs = SC_GENERATIONS | SC_COLLECTS_INSIDE | SC_ALLOCATION_FAILURE,
        .budget = 1024)
{
    unsigned shape = sc_each_shape_with(m, 0);
    sc_fail_allocation(m, sc_each_between(m, 2, 3));
    sc_collect_inside_each_way(m);
    sc_new(m, shape);
    sc_stop_collecting_inside(m);
    sc_fail_allocation(m, 0);
    pattern_collect_past_promotion(m);
}
