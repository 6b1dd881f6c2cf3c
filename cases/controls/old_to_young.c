#include "../patterns.h"

SC_CASE(old_to_young, .summary = "A young child is lost if its old holder's barrier is left out",
        .rule = "barrier.old-to-young", .needs = SC_NEEDS_BARRIER, .is_control = true)
{
    pattern_enter_mode_with(m, SC_GENERATIONS);
    unsigned shape = sc_each_shape_with(m, SC_RAW_HOLDER | SC_PROTECTED);
    pattern_add_child_raw(m, pattern_old(m, sc_new(m, shape)));
    sc_collect_minor(m, 2);
}
