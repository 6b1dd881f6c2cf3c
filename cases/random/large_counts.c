#include "../patterns.h"

enum { PROGRAMS = 128, LEAST_WORK = 2048 };

SC_CASE(
    large_counts,
    .summary = "A fixed sample of random programs in which some things happen thousands of times",
    .rule = "live.reachable", .budget = PROGRAMS, .is_random = true)
{
    uint32_t programs = sc_offers(m, SC_SLOW_MAJORS) ? PROGRAMS / 8 : PROGRAMS;
    uint32_t number = sc_each_between(m, 1, programs);
    sc_play_random_program(m, number, LEAST_WORK << number % 6);
}
