/* The arithmetic behind a benchmark's figures. */
#include "base/random.h"
#include "supervisor/bench/bench.h"
#include "supervisor/bench/student.h"
#include "supervisor/output/machine.h"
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
    expect_estimate(bench_estimate((double[]){11, 12, 13, 14, 15}, 5, STUDENT_DIFFERENCES), 13,
                    11.037, 14.963);
    expect_estimate(bench_estimate((double[]){1, 2, 4}, 3, STUDENT_RATIOS), 2, 0.357, 11.191);
    /* t is 2.201 at 11 degrees, and the relative error here is 0.1/sqrt(11). */
    double values[] = {9, 11, 9, 11, 9, 11, 9, 11, 9, 11, 9, 11};
    expect_estimate(bench_estimate(values, 12, STUDENT_AMOUNTS), 10, 9.358, 10.686);
}

Test(bench, an_amount_has_a_median_and_a_bound_above_zero)
{
    struct student_estimate skewed =
        student_estimate_of((double[]){2000, 0, 300, 400}, 4, STUDENT_AMOUNTS);
    cr_expect(skewed.mean == 675 && skewed.median == 350 && skewed.low > 0);
    struct student_estimate wild = student_estimate_of((double[]){1e-90, 1e90}, 2, STUDENT_RATIOS);
    cr_expect(wild.low > 0 && isfinite(wild.high));
    expect_estimate(bench_estimate((double[]){0, 0}, 2, STUDENT_AMOUNTS), 0, 0, 0);
}

/* ---- Coverage, by simulation. `--verbose` prints the rates. ---- */

enum { TRIALS = 1000, RUNS = 5 };

/* Log-normal with a median of 1, by Box and Muller's method. */
static double noise(uint64_t *state, double deviation)
{
    double radius = sqrt(-2 * log((sc_random_below(state, 1 << 30) + 1.0) / (1 << 30)));
    return exp(deviation * radius * cos(2 * M_PI * sc_random_below(state, 1 << 30) / (1 << 30)));
}

static void expect_rate(const char *what, unsigned hits, double least, double most)
{
    double rate = (double)hits / TRIALS;
    cr_log_info("%s: %.3f", what, rate);
    cr_expect(least <= rate && rate <= most, "%s: %.3f", what, rate);
}

static unsigned count_covered(enum student_kind kind, double deviation, double truth)
{
    uint64_t state = 1;
    unsigned hits = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        double samples[RUNS];
        for (unsigned run = 0; run < RUNS; run++)
            samples[run] = noise(&state, deviation);
        struct student_estimate estimate = student_estimate_of(samples, RUNS, kind);
        hits += 0 < estimate.low && estimate.low <= truth && truth <= estimate.high;
    }
    return hits;
}

Test(bench, intervals_cover_the_truth)
{
    expect_rate("mean, mild skew", count_covered(STUDENT_AMOUNTS, 0.3, exp(0.045)), 0.93, 0.97);
    expect_rate("mean, strong skew", count_covered(STUDENT_AMOUNTS, 1, exp(0.5)), 0.86, 0.97);
    expect_rate("ratio, strong skew", count_covered(STUDENT_RATIOS, 1, 1), 0.93, 0.97);
}

Test(bench, the_interval_across_workloads_covers_the_truth)
{
    static const double ratios[] = {0.5, 2, 4, 4}, deviations[] = {0.02, 0.05, 0.1, 0.3};
    uint64_t state = 1;
    unsigned hits = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        struct student_mean means[SC_COUNT(ratios)];
        for (size_t i = 0; i < SC_COUNT(ratios); i++) {
            double logs[RUNS];
            for (unsigned run = 0; run < RUNS; run++)
                logs[run] = log(ratios[i] * noise(&state, deviations[i]));
            means[i] = student_mean_of(logs, RUNS);
        }
        struct student_estimate estimate = student_across(means, SC_COUNT(ratios));
        hits += estimate.low <= 2 && 2 <= estimate.high;
    }
    expect_rate("across workloads", hits, 0.93, 0.97);
}

static json_t *noisy_point(uint64_t *state)
{
    json_t *samples = json_array();
    for (unsigned run = 0; run < RUNS; run++) {
        double speed = noise(state, 0.1);
        json_array_append_new(
            samples, json_pack("{s:f, s:f}", "cpu_s", 1.25 * speed, "pause_cpu_s", 0.25 * speed));
    }
    return json_pack("{s:s, s:o}", "outcome", "pass", "samples", samples);
}

/* All sizes cost the same, so the one that looks cheapest was only lucky. */
Test(bench, the_overhead_is_not_overstated_by_a_lucky_baseline)
{
    enum { POINTS = 12 };
    uint64_t state = 1;
    unsigned hits = 0;
    double sum = 0;
    for (unsigned trial = 0; trial < TRIALS; trial++) {
        json_t *points = json_array();
        for (unsigned i = 0; i < POINTS; i++)
            json_array_append_new(points, noisy_point(&state));
        struct bench_row row = {.entry = noisy_point(&state)};
        json_object_set_new(row.entry, "heap_curve", json_pack("{s:o}", "points", points));
        bench_add_overheads(&(bench_rows){.items = &row, .count = 1}, RUNS);
        json_t *overhead = json_object_get(json_array_get(points, 0), "lower_bound_overhead");
        hits += bench_number(overhead, "low") <= 1.25 + 1e-9 &&
                1.25 - 1e-9 <= bench_number(overhead, "high");
        sum += bench_number(overhead, "mean");
        json_decref(row.entry);
    }
    expect_rate("overhead", hits, 0.9, 0.98);
    cr_expect_float_eq(sum / TRIALS, 1.25, 0.02);
}

Test(bench, one_sample_has_no_interval)
{
    json_t *estimate = bench_estimate((double[]){3}, 1, STUDENT_AMOUNTS);
    cr_expect_null(json_object_get(estimate, "low"));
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

static void expect_cpu(const char *cpuinfo, const char *name)
{
    FILE *file = fmemopen((char *)cpuinfo, strlen(cpuinfo), "r");
    json_t *found = machine_name_cpu(file);
    cr_expect_str_eq(found ? json_string_value(found) : "none", name);
    json_decref(found);
    fclose(file);
}

#define ARM_CORE(implementer, part)                                                                \
    "processor\t: 0\nBogoMIPS\t: 243.75\nFeatures\t: fp asimd evtstrm aes\n"                       \
    "CPU implementer\t: " implementer "\nCPU architecture: 8\nCPU variant\t: 0x3\n"                \
    "CPU part\t: " part "\nCPU revision\t: 1\n\n"

Test(bench, a_processor_is_named_on_both_architectures)
{
    expect_cpu("processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763\n", "AMD EPYC 7763");
    expect_cpu(ARM_CORE("0x41", "0xd0c") ARM_CORE("0x41", "0xd0c"), "Arm Neoverse N1");
    expect_cpu("model name\t: ARMv8 Processor rev 1 (v8l)\n" ARM_CORE("0x41", "0xd05")
                   ARM_CORE("0x41", "0xd0b") ARM_CORE("0x41", "0xd05"),
               "Arm Cortex-A55 + Arm Cortex-A76");
    expect_cpu(ARM_CORE("0x61", "0x022"), "Apple part 0x022");
    expect_cpu(ARM_CORE("0x7f", "0x123"), "implementer 0x7f part 0x123");
    expect_cpu("processor\t: 0\n", "none");
}
