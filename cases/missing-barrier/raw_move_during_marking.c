#include "../patterns.h"

SC_CASE(
    raw_move_during_marking,
    .summary =
        "An object moved behind the marker with neither barrier is lost, and the harness sees it",
    .rule = "barrier.unprotected", .needs = SC_STEPS)
{
    pattern_move_behind_marker(m, PATTERN_RAW_INSERTION | PATTERN_RAW_DELETION);
}
