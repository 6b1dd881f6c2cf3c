#include "../threads.h"

SC_CASE(garbage_of_every_thread_dies,
        .summary = "Garbage that a thread made dies, whether the thread waits or has ended",
        .rule = "sweep.garbage", .needs = SC_THREADS | SC_RECLAMATION, .budget = 24)
{
    unsigned shape = sc_each_shape(m);
    threads_enter(m);
    sc_make_garbage(m, PATTERN_SEVERAL, shape, 2, 0);
    threads_leave_each_way(m);
    sc_settle(m);
}
