#include "../patterns.h"

SC_CASE(ephemeron_follows_key,
        .summary = "An ephemeron still finds its value once the key's address has changed",
        .rule = "weak.ephemeron", .needs = SC_MOVING)
{
    struct sc_root ephemeron = sc_new(m, sc_each_shape_with(m, SC_EPHEMERON));
    pattern_fragment(m);
    int32_t value_slot = pattern_pair_new_value(m, ephemeron, sc_new_node(m));
    sc_age_each_way(m);
    pattern_move(m);
    if (sc_each_flag(m)) { /* a stale key reads well, but does not see what its copy is given */
        struct sc_root key = sc_load(m, ephemeron, value_slot + 1);
        pattern_add_child(m, key, 0);
        sc_drop(m, key);
    }
    pattern_move(m);
    pattern_peek(m, ephemeron, value_slot);
}
