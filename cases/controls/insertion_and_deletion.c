#include "../patterns.h"

SC_CASE(insertion_and_deletion,
        .summary = "An object moved behind the marker is lost if neither store has its barrier",
        .rule = "incremental.marking", .needs = SC_NEEDS_BARRIER, .budget = 96, .is_control = true)
{
    pattern_enter_mode_with(m, SC_STEPS);
    pattern_move_behind_marker(m, PATTERN_RAW_INSERTION | PATTERN_RAW_DELETION);
}
