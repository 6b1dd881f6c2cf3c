#include "../threads.h"

SC_CASE(
    coroutine_moves_between_threads,
    .summary = "A coroutine keeps what it holds when one thread suspends it and another resumes it",
    .rule = "stack.scanned", .needs = SC_THREADS | SC_COROUTINES | SC_HOLDS, .budget = 96)
{
    struct sc_root coroutine = pattern_each_coroutine(m);
    threads_enter(m);
    pattern_park(m, coroutine, sc_new_leaf(m));
    threads_leave_each_way(m);
    sc_age_each_way(m);
    pattern_park(m, coroutine, sc_new_leaf(m));
    sc_start_thread(m, 2, SC_BLOCKED);
    sc_resume(m, coroutine);
    sc_hold(m, sc_new_leaf(m));
    pattern_collect_young(m, 1);
    sc_yield(m);
    sc_end_thread(m);
    sc_collect_each_way(m);
}
