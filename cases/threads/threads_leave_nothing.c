#include "../threads.h"

static void come_and_go(struct sc_mutator *m, unsigned shape)
{
    threads_enter(m);
    sc_drop(m, sc_new(m, shape));
    sc_end_thread(m);
}

SC_CASE(threads_leave_nothing,
        .summary = "Threads that come and go leave nothing behind outside the heap",
        .rule = "native.levels-off", .needs = SC_THREADS)
{
    pattern_repeat_until_level(m, 0, come_and_go);
}
