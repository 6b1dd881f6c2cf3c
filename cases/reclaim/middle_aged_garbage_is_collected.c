#include "../patterns.h"

enum { PLACES = 16 };

SC_CASE(
    middle_aged_garbage_is_collected,
    .summary = "Large objects that outlive a few collections before they die still bring the next",
    .rule = "memory.bounded", .needs = SC_AUTOMATIC)
{
    struct sc_root place = pattern_ring(m, PLACES);
    sc_set_automatic(m, true);
    for (uint32_t i = 0; i <= SC_JUDGED_GARBAGE / PATTERN_MIB; i++)
        place = pattern_turn_ring(m, place, sc_new_bytes(m, PATTERN_MIB));
    sc_check_peak_memory(m);
}
