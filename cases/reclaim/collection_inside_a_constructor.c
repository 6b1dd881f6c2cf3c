#include "../patterns.h"

SC_CASE(collection_inside_a_constructor,
        .summary =
            "An object of any shape comes out whole, and with its barrier, when a collection "
            "of any kind runs while it is half made",
        .rule = "heap.intact", .needs = SC_COLLECTS_INSIDE)
{
    unsigned shape = sc_each_shape_with(m, 0);
    sc_collect_inside_each_way(m);
    struct sc_root object = sc_new(m, shape);
    sc_stop_collecting_inside(m);
    sc_audit(m);
    if (sc_each_flag(m))
        pattern_add_child(m, object, sc_each_slot(m, object));
    pattern_collect_past_promotion(m);
}
