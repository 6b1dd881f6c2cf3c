#include "../threads.h"

enum { BATCH = 2000, BYTES = 8000 };

SC_CASE(automatic_collection_stops_the_others,
        .summary = "Collections that one thread's allocation brings keep what a waiting thread "
                   "holds and has stored",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HOLDS | SC_AUTOMATIC | SC_RECLAMATION)
{
    struct sc_root holder = pattern_old(m, sc_new_node(m));
    threads_enter(m);
    pattern_add_child(m, holder, 0);
    sc_hold(m, sc_new_node(m));
    threads_park_each_way(m);
    sc_set_automatic(m, true);
    for (uint32_t made = 0; !sc_count_reclaimed(m); made += BATCH * BYTES) {
        if (made > SC_JUDGED_GARBAGE)
            sc_inconclusive(m, "allocation brought no collection");
        sc_make_garbage(m, BATCH, sc_first_shape_with(m, SC_PAYLOAD), 0, BYTES);
    }
}
