#include "../threads.h"

SC_CASE(buffers_of_every_thread_count,
        .summary = "The external total follows buffers that one thread attaches and another's "
                   "collection frees",
        .rule = "external.total", .needs = SC_THREADS | SC_BUFFERS | SC_BUFFER_TOTAL)
{
    unsigned shape = sc_first_shape_with(m, SC_OWNS_BUFFER);
    threads_enter(m);
    struct sc_root owner = pattern_owner(m, shape, 50000);
    pattern_owner(m, shape, 3000);
    threads_leave_each_way(m);
    sc_check_buffer_total(m);
    sc_drop(m, owner);
    sc_settle(m);
    sc_check_buffer_total(m);
}
