#include "../scale.h"

SC_CASE(ephemerons,
        .summary = "Any number of ephemerons keep their values, with one key or with a key each",
        .rule = "weak.ephemeron")
{
    unsigned shape = sc_first_shape_with(m, SC_EPHEMERON);
    uint32_t count = scale_each_count(m, 11);
    bool is_shared = sc_each_flag(m);
    struct sc_root key = sc_new_leaf(m), list = sc_new_node(m), keys = sc_new_node(m);
    int32_t value_slot = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct sc_root ephemeron = sc_new(m, shape);
        value_slot = pattern_pair_new_value(m, ephemeron, key);
        list = scale_enlist(m, list, ephemeron);
        if (!is_shared) {
            keys = scale_enlist(m, keys, key);
            key = sc_new_leaf(m);
        }
    }
    pattern_bury(m, scale_enlist(m, keys, key)); /* so that the ephemerons have to wait */
    pattern_collect_young(m, 1);
    pattern_move(m);
    scale_peek_at_members(m, list, count, value_slot);
}
