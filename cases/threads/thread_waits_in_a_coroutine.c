#include "../threads.h"

SC_CASE(thread_waits_in_a_coroutine,
        .summary = "A thread that waits inside a coroutine keeps what both of its stacks hold",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_COROUTINES | SC_HOLDS, .budget = 96)
{
    threads_enter(m);
    struct sc_root coroutine = pattern_each_coroutine(m);
    sc_age_each_way(m);
    sc_hold(m, sc_new_leaf(m));
    sc_resume(m, coroutine);
    sc_drop(m, coroutine);
    sc_hold(m, sc_new_leaf(m));
    threads_park_each_way(m);
    sc_collect_each_way(m);
    pattern_collect_young(m, 1);
}
