#include "../threads.h"

SC_CASE(pause_inside_an_allocation,
        .summary = "A new object of any shape is whole and kept, at whichever instruction another "
                   "thread's collection interrupts its allocation",
        .rule = "heap.intact", .needs = SC_THREADS | SC_PARALLEL, .budget = 128)
{
    unsigned shape = sc_each_shape(m);
    threads_warm_up(m);
    sc_preempt_each_way(m, 1);
    struct sc_root object = sc_new(m, shape);
    sc_collect_each_way(m);
    sc_join(m);
    pattern_add_child(m, object, sc_first_slot(m, object));
    pattern_collect_past_promotion(m);
}
