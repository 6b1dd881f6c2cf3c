#include "../threads.h"

SC_CASE(pause_inside_a_store,
        .summary = "A store by any path counts, at whichever instruction another thread's "
                   "collection interrupts it",
        .rule = "barrier.old-to-young", .needs = SC_THREADS | SC_PARALLEL)
{
    struct sc_root holder = pattern_old(m, sc_new(m, sc_each_shape(m)));
    int32_t slot = sc_first_slot(m, holder);
    struct sc_root child = sc_new_child(m, holder, slot);
    threads_add(m, 1);
    sc_preempt_each_way(m, 1);
    sc_store_each_way(m, holder, slot, child);
    sc_collect_each_way(m);
    sc_join(m);
    sc_drop(m, child);
    pattern_collect_past_promotion(m);
    pattern_add_child(m, holder, slot);
    pattern_collect_young(m, 1);
}
