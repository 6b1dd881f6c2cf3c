#include "pins.h"

SC_CASE(pins_are_counted,
        .summary = "An object stays put until the last of its pins ends, however many it had",
        .rule = "heap.pinned", .needs = SC_MOVING)
{
    struct sc_root object = pins_candidate(m, sc_first_shape_with(m, SC_PINNABLE));
    uint32_t pins = sc_each_of(m, 2, 3, 4, 16, 128, 256, 257, SC_PINS);
    for (uint32_t pin = 0; pin < pins; pin++)
        sc_pin(m, object, pin);
    uint32_t kept = sc_each_of(m, 0, pins - 1, pins); /* the first, the last or all */
    for (uint32_t pin = 0; pin < pins && kept < pins; pin++)
        if (pin != kept)
            sc_drop(m, sc_unpin(m, pin));
    pins_move_each_way(m);
}
