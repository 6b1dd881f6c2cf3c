/* The arithmetic behind a benchmark's figures. */
#include "base/random.h"
#include "supervisor/bench/bench.h"
#include "supervisor/bench/student.h"
#include "workloads/pauses.h"
#include "workloads/workload.h"

#include <criterion/criterion.h>
#include <math.h>

TestSuite(bench, .timeout = 60);

enum { TICKS = 60 };

static double naive_utilisation(const bool *is_paused, unsigned window)
{
    unsigned worst = 0;
    for (unsigned start = 0; start + window <= TICKS; start++) {
        unsigned paused = 0;
        for (unsigned tick = start; tick < start + window; tick++)
            paused += is_paused[tick];
        worst = paused > worst ? paused : worst;
    }
    return 1 - (double)worst / window;
}

Test(bench, utilisation_is_that_of_the_worst_window)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t state = seed;
        bool is_paused[TICKS] = {0};
        struct sc_pause pauses[TICKS];
        size_t count = 0;
        for (unsigned tick = sc_random_below(&state, 80); tick < TICKS;) {
            unsigned end = tick + 1 + sc_random_below(&state, 6);
            end = end < TICKS ? end : TICKS;
            pauses[count++] = (struct sc_pause){tick, end};
            while (tick < end)
                is_paused[tick++] = true;
            tick += sc_random_below(&state, 12);
        }
        for (unsigned window = 1; window <= TICKS; window++) {
            double found = sc_minimum_utilisation(pauses, count, TICKS, window);
            if (fabs(found - naive_utilisation(is_paused, window)) > 1e-9)
                cr_assert_fail("seed %lu, window %u: %g", seed, window, found);
        }
    }
}

Test(bench, percentiles_are_by_nearest_rank)
{
    double values[] = {50, 15, 40, 20, 35};
    cr_expect_eq(sc_percentile(values, 5, 0), 15);
    cr_expect_eq(sc_percentile(values, 5, 0.4), 20);
    cr_expect_eq(sc_percentile(values, 5, 0.5), 35);
    cr_expect_eq(sc_percentile(values, 5, 0.99), 50);
    cr_expect_eq(sc_percentile(values, 1, 1), 15);
}

Test(bench, quantiles_match_the_t_table)
{
    static const struct {
        double tail, freedom, t;
    } rows[] = {{0.025, 1, 12.706}, {0.025, 4, 2.776}, {0.025, 30, 2.042}, {0.025, 1e6, 1.960},
                {0.0005, 9, 4.781}, {0.95, 2, -2.920}, {0.5, 7, 0},        {0.025, 2.5, 3.575}};
    for (size_t i = 0; i < SC_COUNT(rows); i++)
        cr_expect_float_eq(student_quantile(rows[i].tail, rows[i].freedom), rows[i].t, 5e-4);
}

Test(bench, a_tiny_tail_keeps_its_digits)
{
    /* With one degree of freedom, the distribution is Cauchy's. */
    for (int power = -20; power < 100; power++) {
        double t = ldexp(1, power);
        cr_expect_float_eq(student_tail(t, 1) / (atan(1 / t) / M_PI), 1, 1e-12);
    }
    cr_expect_eq(student_tail(INFINITY, 3), 0);
}

static void expect_estimate(json_t *estimate, double mean, double low, double high)
{
    cr_expect_float_eq(bench_number(estimate, "mean"), mean, 2e-3);
    cr_expect_float_eq(bench_number(estimate, "low"), low, 2e-3);
    cr_expect_float_eq(bench_number(estimate, "high"), high, 2e-3);
    json_decref(estimate);
}

Test(bench, intervals_follow_students_t)
{
    expect_estimate(bench_estimate((double[]){11, 12, 13, 14, 15}, 5, false), 13, 11.037, 14.963);
    expect_estimate(bench_estimate((double[]){1, 2, 4}, 3, true), 2, 0.357, 11.191);
    /* t is 2.201 at 11 degrees, and the standard error here is 1/sqrt(11). */
    double values[] = {9, 11, 9, 11, 9, 11, 9, 11, 9, 11, 9, 11};
    expect_estimate(bench_estimate(values, 12, false), 10, 9.336, 10.664);
}

Test(bench, one_sample_has_no_interval)
{
    json_t *estimate = bench_estimate((double[]){3}, 1, true);
    cr_expect_eq(json_object_size(estimate), 1);
    cr_expect_eq(bench_number(estimate, "mean"), 3);
    json_decref(estimate);
}

static json_t *entry_with(double first, double second)
{
    return json_pack("{s:s, s:s, s:[{s:f, s:i}, {s:f}]}", "collector", "c", "outcome", "pass",
                     "samples", "cpu_s", first, "pauses", 4, "cpu_s", second);
}

Test(bench, pairing_cancels_what_a_round_shares)
{
    json_t *baseline = entry_with(1, 10), *entry = entry_with(3, 30);
    bench_compare(entry, baseline);
    expect_estimate(json_incref(json_object_get(json_object_get(entry, "ratios"), "cpu_s")), 3, 3,
                    3);
    json_decref(baseline);
    json_decref(entry);
}

Test(bench, a_measure_that_a_sample_lacks_has_no_summary)
{
    json_t *entry = entry_with(1, 2);
    bench_summarize(entry);
    cr_expect_eq(bench_mean(entry, "cpu_s"), 1.5);
    cr_expect(isnan(bench_mean(entry, "pauses")));
    json_decref(entry);
}
