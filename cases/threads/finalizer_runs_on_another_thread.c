#include "../threads.h"

SC_CASE(
    finalizer_runs_on_another_thread,
    .summary = "A finalizer gets a whole object, whichever thread added it, collects and runs it",
    .rule = "finalizer.keeps", .needs = SC_THREADS | SC_FINALIZERS, .budget = 32)
{
    bool revives = sc_offers(m, SC_RESURRECTION) && sc_each_flag(m);
    threads_enter(m);
    for (unsigned i = 0; i < PATTERN_SEVERAL; i++) {
        struct sc_root object = sc_new(m, sc_first_shape_with(m, SC_FINALIZABLE));
        if (sc_size(m, object))
            pattern_add_child(m, object, sc_first_slot(m, object));
        (revives ? sc_add_reviving_finalizer : sc_add_finalizer)(m, object);
        sc_drop(m, object);
    }
    threads_leave_each_way(m);
    sc_collect_each_way(m);
    sc_start_thread(m, 2, threads_each_wait(m));
    if (sc_each_flag(m))
        sc_collect_major(m, 1);
    sc_run_finalizers(m);
    sc_end_thread(m);
    if (revives)
        pattern_revived(m);
    sc_settle(m);
}
