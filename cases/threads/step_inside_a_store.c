#include "../threads.h"

SC_CASE(step_inside_a_store,
        .summary = "An object that is moved behind the marker is kept, at whichever instruction of "
                   "the store a cycle starts, goes on or ends",
        .rule = "incremental.marking", .needs = SC_THREADS | SC_PARALLEL | SC_STEPS)
{
    struct sc_root holder = sc_new_node(m), list = pattern_bury(m, sc_new_leaf(m));
    pattern_each_root_order(m, &holder, &list);
    threads_add(m, 1);
    bool has_begun = sc_each_flag(m);
    if (has_begun)
        pattern_stop_at_each_step(m);
    struct sc_root last = pattern_follow(m, list, PATTERN_DEPTH - 1), object = sc_load(m, last, 0);
    sc_preempt_each_way(m, 1);
    sc_store(m, holder, 0, object);
    sc_step(m, sc_each_of(m, 1, 3));
    sc_join(m);
    sc_clear(m, last, 0);
    sc_drop(m, last);
    sc_drop(m, object);
    sc_finish_cycle(m);
}
