#include "pins.h"

SC_CASE(pinned_object_stays_put,
        .summary = "A pinned object of any age stays put, whatever else refers to it",
        .rule = "heap.pinned", .needs = SC_MOVING)
{
    struct sc_root parent = sc_new_node(m);
    struct sc_root object = pins_candidate(m, sc_each_shape_with(m, SC_PINNABLE));
    sc_age_each_way(m);
    sc_pin(m, object, 0);
    uint32_t referrer = sc_each_between(m, 0, 2); /* none, a slot or a register */
    if (referrer == 1)
        sc_store(m, parent, 0, object);
    if (referrer != 2)
        sc_drop(m, object);
    pins_move_each_way(m);
    sc_audit(m);
    sc_unpin(m, 0);
}
