/* Lower-bound overhead: CPU time over the least that the program is seen to need without pauses. */
#include "supervisor/bench/bench.h"
#include "supervisor/system/words.h"

#include <math.h>
#include <stdlib.h>

/* The samples of each collector and heap size that could serve as the baseline. */
typedef SC_ARRAY(const json_t *) candidates;

/* CPU time less that of the pauses: no less than the program needs with a collector that is free.
 */
static double distilled_cost(const json_t *samples, size_t round)
{
    const json_t *sample = json_array_get(samples, round);
    double paused = bench_number(sample, "pause_cpu_s");
    return bench_number(sample, "cpu_s") - (isnan(paused) ? 0 : paused);
}

/* Only with plain pointers do two collectors run the same program. Otherwise a runtime's own calls
 * are part of it, and another's baseline would charge them to the collector. */
static bool share_baseline(const struct bench_row *one, const struct bench_row *other)
{
    return one == other || (json_object_get(one->entry, "has_plain_pointers") &&
                            json_object_get(other->entry, "has_plain_pointers"));
}

static void consider(candidates *found, const json_t *measured)
{
    const json_t *samples = json_object_get(measured, "samples");
    bool is_usable = bench_passed(measured);
    for (size_t round = 0; round < json_array_size(samples); round++)
        is_usable &= distilled_cost(samples, round) > 0;
    if (is_usable)
        sc_push(found, samples);
}

static candidates find_candidates(const bench_rows *rows, const struct bench_row *row)
{
    candidates found = {0};
    SC_EACH (other, rows) {
        if (!share_baseline(row, other))
            continue;
        consider(&found, other->entry);
        for (enum bench_heap heap = 0; heap < BENCH_HEAPS; heap++)
            for (size_t i = 0; i < json_array_size(bench_points(other->entry, heap)); i++)
                consider(&found, json_array_get(bench_points(other->entry, heap), i));
    }
    return found;
}

/* The least of many noisy costs is too low, which would overstate a lower bound. So the other
 * rounds choose the candidate, and this round's sample of it is the baseline. */
static double baseline_of_round(const candidates *found, size_t round)
{
    double least = INFINITY, baseline = NAN;
    SC_EACH (samples, found) {
        size_t rounds = json_array_size(*samples);
        double total = 0;
        for (size_t other = 0; other < rounds; other++)
            total += other != round || rounds == 1 ? distilled_cost(*samples, other) : 0;
        if (total < least) {
            least = total;
            baseline = distilled_cost(*samples, round);
        }
    }
    return baseline;
}

static void add_overhead(json_t *point, const double *baselines)
{
    const json_t *samples = json_object_get(point, "samples");
    size_t rounds = json_array_size(samples);
    double *ratios = words_allocate(rounds + 1, sizeof *ratios);
    bool is_whole = rounds > 0;
    for (size_t round = 0; round < rounds; round++) {
        ratios[round] = bench_number(json_array_get(samples, round), "cpu_s") / baselines[round];
        is_whole &= ratios[round] > 0;
    }
    if (is_whole)
        json_object_set_new(point, "lower_bound_overhead",
                            bench_estimate(ratios, rounds, STUDENT_RATIOS));
    free(ratios);
}

void bench_add_overheads(const bench_rows *rows, unsigned runs)
{
    double *baselines = words_allocate(runs, sizeof *baselines);
    SC_EACH (row, rows) {
        candidates found = find_candidates(rows, row);
        for (size_t round = 0; round < runs; round++)
            baselines[round] = baseline_of_round(&found, round);
        for (enum bench_heap heap = 0; heap < BENCH_HEAPS; heap++)
            for (size_t i = 0; i < json_array_size(bench_points(row->entry, heap)); i++)
                add_overhead(json_array_get(bench_points(row->entry, heap), i), baselines);
        free(found.items);
    }
    free(baselines);
}
