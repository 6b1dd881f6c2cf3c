#include "../patterns.h"

enum { PLACES = 40, TURNS = 12 };

SC_CASE(steady_ring_under_a_limit,
        .summary = "A steady live set that is replaced over and over never exhausts a roomy heap",
        .rule = "memory.limit", .needs = SC_AUTOMATIC | SC_HEAP_LIMIT)
{
    uint32_t bytes = sc_each_of(m, 20000, 128 << 10);
    struct sc_root place = pattern_ring(m, PLACES);
    sc_limit_heap(m, (bytes > 65536 ? 24 : 9) * PATTERN_MIB);
    sc_set_automatic(m, true);
    for (uint32_t i = 0; i < TURNS * PLACES * ((128 << 10) / bytes); i++)
        place = pattern_turn_ring(m, place, sc_new_bytes(m, bytes));
}
