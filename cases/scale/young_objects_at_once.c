#include "../scale.h"

SC_CASE(young_objects_at_once,
        .summary = "Any number of objects made between two collections are each kept or freed",
        .rule = "sweep.garbage")
{
    uint32_t count = scale_each_count(m, 16);
    struct sc_root holder = pattern_old(m, sc_new_node(m));
    pattern_add_child(m, holder, 0);
    sc_make_garbage(m, count - 1, 0, 2, 0);
    pattern_add_child(m, holder, 1);
    pattern_collect_young(m, 1);
}
