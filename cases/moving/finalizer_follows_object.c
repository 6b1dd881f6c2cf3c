#include "../patterns.h"

SC_CASE(
    finalizer_follows_object,
    .summary = "A finalizer stays with its object, and not with the address that the object left",
    .rule = "finalizer.not-early", .needs = SC_MOVING | SC_FINALIZERS)
{
    pattern_fragment(m);
    struct sc_root object = sc_new(m, sc_each_shape_with(m, SC_FINALIZABLE));
    sc_add_finalizer(m, object);
    sc_age_each_way(m);
    pattern_move(m);
    pattern_fragment(m);
    sc_settle(m);
    sc_audit(m);
    sc_drop(m, object);
    sc_settle(m);
}
