#include "../patterns.h"

SC_CASE(identity_survives_moves,
        .summary = "An object's identity hash, first asked for at any age, never changes",
        .rule = "heap.identity", .needs = SC_IDENTITY | SC_MOVING)
{
    pattern_fragment(m);
    struct sc_root object = sc_new(m, sc_each_shape(m));
    sc_age_each_way(m);
    sc_check_identity(m, object);
    sc_collect_each_way(m);
    sc_check_identity(m, object);
    pattern_move(m);
    sc_check_identity(m, object);
}
