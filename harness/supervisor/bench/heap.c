/* Time against heap size: the least heap that each collector needs, and multiples of that. */
#include "supervisor/bench/bench.h"

#include <math.h>

static const double multiples[] = {1, 1.5, 2, 3, 4, 6};

/* A heap is too small if the run takes this many times as long as without a limit. */
enum { THRASHING = 20, LEAST_PATIENCE_S = 2 };
enum { PRECISION = 32, LEAST_STEP = 64 << 10, MOST_DOUBLINGS = 3 };

static json_t *points_of(const struct bench_row *row)
{
    return json_object_get(json_object_get(row->entry, "heap_curve"), "points");
}

static bool fits(const struct bench_row *row, uint64_t limit)
{
    struct bench_job job = row->job;
    job.heap_limit = limit;
    job.timeout_s = fmax(LEAST_PATIENCE_S, THRASHING * bench_mean(row->entry, "process_wall_s"));
    json_t *result = bench_run(&job);
    bool passed = bench_passed(result);
    json_decref(result);
    return passed;
}

/* 0 if none is found. */
static uint64_t find_minimum(const struct bench_row *row)
{
    uint64_t too_small = 0, enough = (uint64_t)bench_mean(row->entry, "peak_rss_bytes");
    for (unsigned doublings = 0; !fits(row, enough); doublings++) {
        if (doublings == MOST_DOUBLINGS)
            return 0;
        too_small = enough;
        enough *= 2;
    }
    while (enough - too_small > enough / PRECISION && enough - too_small > LEAST_STEP) {
        uint64_t middle = (too_small + enough) / 2;
        *(fits(row, middle) ? &enough : &too_small) = middle;
    }
    return enough;
}

static json_t *plan_curve(const struct bench_row *row)
{
    if (!(row->job.collector->offer.abilities & SC_HEAP_LIMIT))
        return json_pack("{s:s}", "reason", "the adapter cannot set a heap limit");
    uint64_t minimum = find_minimum(row);
    if (!minimum)
        return json_pack("{s:s}", "reason", "it failed under every limit tried");
    json_t *points = json_array();
    for (size_t i = 0; i < SC_COUNT(multiples); i++)
        json_array_append_new(points,
                              json_pack("{s:f, s:I, s:s, s:[]}", "multiple", multiples[i],
                                        "limit_bytes", (json_int_t)(multiples[i] * (double)minimum),
                                        "outcome", "pass", "samples"));
    return json_pack("{s:I, s:o}", "minimum_bytes", (json_int_t)minimum, "points", points);
}

static void sample_point(const struct bench_row *row, size_t index)
{
    json_t *point = json_array_get(points_of(row), index);
    if (point) {
        struct bench_job job = row->job;
        job.heap_limit = (uint64_t)bench_number(point, "limit_bytes");
        bench_add_sample(point, &job);
        bench_summarize(point);
        if (!bench_passed(point))
            json_object_del(point, "summary");
    }
}

/* CPU time less that of the pauses: no less than the program needs with a collector that is free.
 * NAN for a point that has none. */
static double distilled_cost(const json_t *point)
{
    double paused = bench_mean(point, "pause_cpu_s");
    return bench_mean(point, "cpu_s") - (isnan(paused) ? 0 : paused);
}

/* Only with plain pointers do two collectors run the same program. Otherwise a runtime's own calls
 * are part of it, and another's baseline would charge them to the collector. */
static bool share_baseline(const struct bench_row *one, const struct bench_row *other)
{
    return one == other || (json_object_get(one->entry, "has_plain_pointers") &&
                            json_object_get(other->entry, "has_plain_pointers"));
}

static double find_baseline(const bench_rows *rows, const struct bench_row *row)
{
    double least = INFINITY;
    SC_EACH (other, rows) {
        if (!bench_passed(other->entry) || !share_baseline(row, other))
            continue;
        least = fmin(least, distilled_cost(other->entry));
        for (size_t i = 0; i < json_array_size(points_of(other)); i++)
            least = fmin(least, distilled_cost(json_array_get(points_of(other), i)));
    }
    return least;
}

static void add_overhead(json_t *point, double baseline)
{
    json_t *cpu = json_object_get(json_object_get(point, "summary"), "cpu_s");
    if (!cpu || !(baseline > 0))
        return;
    json_t *overhead = json_deep_copy(cpu);
    for (void *at = json_object_iter(overhead); at; at = json_object_iter_next(overhead, at))
        json_real_set(json_object_iter_value(at),
                      json_real_value(json_object_iter_value(at)) / baseline);
    json_object_set_new(point, "lower_bound_overhead", overhead);
}

void bench_draw_heap_curves(const bench_rows *rows, unsigned runs)
{
    SC_EACH (row, rows)
        if (bench_passed(row->entry))
            json_object_set_new(row->entry, "heap_curve", plan_curve(row));
    for (unsigned round = 0; round < runs; round++)
        for (size_t index = 0; index < SC_COUNT(multiples); index++)
            for (size_t turn = 0; turn < rows->count; turn++)
                sample_point(&rows->items[(turn + round) % rows->count], index);
    SC_EACH (row, rows)
        for (size_t i = 0; i < json_array_size(points_of(row)); i++)
            add_overhead(json_array_get(points_of(row), i), find_baseline(rows, row));
}
