#include "pins.h"

SC_CASE(unpinned_object_dies,
        .summary = "An object that was pinned through a collection dies once it is unpinned",
        .rule = "sweep.garbage", .needs = SC_MOVING | SC_RECLAMATION)
{
    unsigned shape = sc_each_shape_with(m, SC_PINNABLE);
    sc_drop(m, pins_candidate(m, shape));
    for (uint32_t pin = 0; pin < PATTERN_SEVERAL; pin++) {
        struct sc_root object = sc_new(m, shape);
        sc_pin(m, object, pin);
        sc_drop(m, object);
    }
    pins_move_each_way(m);
    for (uint32_t pin = 0; pin < PATTERN_SEVERAL; pin++)
        sc_drop(m, sc_unpin(m, pin));
    sc_settle(m);
}
