#include "pins.h"

SC_CASE(
    many_objects_are_pinned,
    .summary = "Any number of pinned objects stay put while their neighbours are unpinned and move",
    .rule = "heap.pinned", .needs = SC_MOVING)
{
    unsigned shape = sc_first_shape_with(m, SC_PINNABLE | SC_SEQUENCE);
    uint32_t count = sc_each_of(m, 3, 65, SC_PINS);
    struct sc_root list = sc_new_node(m);
    for (uint32_t pin = 0; pin < count; pin++) {
        struct sc_root object = sc_new(m, shape);
        pattern_give(m, object, 0, list);
        sc_pin(m, object, pin);
        list = pattern_push(m, object);
    }
    pattern_collect_young(m, sc_each_between(m, 0, 1));
    for (uint32_t pin = sc_each_between(m, 0, 1); pin < count; pin += 2)
        sc_drop(m, sc_unpin(m, pin));
    pins_move_each_way(m);
}
