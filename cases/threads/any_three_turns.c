#include "../threads.h"

SC_CASE(any_three_turns,
        .summary = "Three stores into one holder count, whichever thread makes each and whatever "
                   "runs on whichever thread between them",
        .rule = "barrier.old-to-young", .needs = SC_THREADS, .budget = 128)
{
    struct sc_root holder = sc_new_node(m), bystander = pattern_old(m, sc_new_node(m));
    threads_add(m, 1);
    enum sc_wait way = threads_each_wait(m);
    for (int32_t store = 0; store < 3; store++) {
        sc_switch_thread(m, sc_each_flag(m), way);
        pattern_add_child(m, holder, store % 2);
        sc_switch_thread(m, sc_each_flag(m), way);
        pattern_each_interlude(m, bystander);
    }
    pattern_collect_young(m, 1);
}
