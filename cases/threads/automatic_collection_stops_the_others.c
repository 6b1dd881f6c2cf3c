#include "../threads.h"

SC_CASE(automatic_collection_stops_the_others,
        .summary = "Collections that one thread's allocation brings keep what a waiting thread "
                   "holds and has stored",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS | SC_AUTOMATIC)
{
    struct sc_root holder = pattern_old(m, sc_new_node(m));
    threads_enter(m);
    pattern_add_child(m, holder, 0);
    sc_hold(m, sc_new_node(m));
    threads_park_each_way(m);
    sc_set_automatic(m, true);
    sc_make_garbage(m, 4000, sc_first_shape_with(m, SC_PAYLOAD), 0, 8000);
}
