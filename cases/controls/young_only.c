#include "../patterns.h"

/* It stands in for old-to-young where there is no barrier to leave out, or no raw store path. */
SC_CASE(young_only, .summary = "A minor reclaims young garbage, and leaves old objects alone",
        .rule = "barrier.old-to-young", .is_control = true)
{
    pattern_enter_mode_with(m, SC_GENERATIONS);
    if (!sc_offers(m, SC_RECLAMATION)) {
        sc_check_minor_reuse(m);
        return;
    }
    sc_collect_minor(m, sc_each_between(m, 0, 3)); /* a minor may now and then be a major */
    sc_drop(m, pattern_old(m, pattern_list(m, PATTERN_SEVERAL)));
    sc_collect_minor(m, 2);
    if (sc_count_reclaimed(m))
        sc_inconclusive(m, "a minor reclaimed objects that should have been old");
    sc_make_garbage(m, PATTERN_SEVERAL, 0, 2, 0);
    sc_collect_minor(m, 2);
    if (!sc_count_reclaimed(m))
        sc_inconclusive(m, "no minor reclaimed young garbage");
}
