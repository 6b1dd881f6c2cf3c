#include "../patterns.h"

SC_CASE(sweep, .summary = "The harness sees garbage go", .rule = "sweep.garbage",
        .is_control = true)
{
    if (!sc_offers(m, SC_RECLAMATION)) {
        sc_check_reuse(m);
        return;
    }
    sc_make_garbage(m, PATTERN_SEVERAL, sc_each_shape(m), 2, 0);
    sc_settle(m);
    if (!sc_count_reclaimed(m))
        sc_inconclusive(m, "no garbage was reported");
}
