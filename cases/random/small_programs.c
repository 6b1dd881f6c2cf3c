#include "../patterns.h"

enum { PROGRAMS = 1024 };

SC_CASE(
    small_programs,
    .summary = "A fixed sample of random programs, which combine features as no other case does",
    .rule = "live.reachable", .budget = PROGRAMS, .is_random = true)
{
    uint32_t programs = sc_offers(m, SC_SLOW_MAJORS) ? PROGRAMS / 16 : PROGRAMS;
    sc_play_random_program(m, sc_each_between(m, 1, programs), 0);
}
