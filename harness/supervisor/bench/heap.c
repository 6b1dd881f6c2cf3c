/* Time against heap size: the least heap that each collector needs, and multiples of that. */
#include "supervisor/bench/bench.h"

#include <math.h>
#include <sys/param.h>

static const double multiples[] = {1, 1.5, 2, 3, 4, 6};

/* A heap is too small if the run takes this many times as long as without a limit. */
enum { THRASHING = 20, LEAST_PATIENCE_S = 2 };
enum { PRECISION = 32, LEAST_STEP = 64 << 10, MOST_DOUBLINGS = 3 };

const char *const bench_curve_keys[BENCH_HEAPS] = {
    [BENCH_CEILING] = "heap_curve", [BENCH_FIXED] = "fixed_heap_curve"};

json_t *bench_points(const json_t *entry, enum bench_heap heap)
{
    return json_object_get(json_object_get(entry, bench_curve_keys[heap]), "points");
}

static json_t *try_size(const struct bench_row *row, enum bench_heap heap, uint64_t bytes)
{
    struct bench_job job = row->job;
    job.heap = heap;
    job.heap_bytes = bytes;
    job.timeout_s = fmax(LEAST_PATIENCE_S, THRASHING * bench_mean(row->entry, "process_wall_s"));
    return bench_run(&job);
}

/* 0 if none is found. If that is because the worker takes no such size, the curve has its reason.
 */
static uint64_t find_minimum(const struct bench_row *row, enum bench_heap heap, json_t *curve)
{
    uint64_t too_small = 0, enough = 0, next = (uint64_t)bench_mean(row->entry, "peak_rss_bytes");
    uint64_t most = next << MOST_DOUBLINGS;
    do {
        json_t *result = try_size(row, heap, next);
        *(bench_passed(result) ? &enough : &too_small) = next;
        bool is_refused = !bench_passed(result) && !bench_failed(result);
        if (is_refused)
            bench_copy(curve, result, "reason");
        json_decref(result);
        next = enough ? (too_small + enough) / 2 : 2 * next;
        if (is_refused || next > most)
            return 0;
    } while (!enough || enough - too_small > MAX(enough / PRECISION, LEAST_STEP));
    return enough;
}

static json_t *plan_curve(const struct bench_row *row, enum bench_heap heap)
{
    json_t *curve = json_pack("{s:s}", "reason", "it failed at every size tried");
    uint64_t minimum = find_minimum(row, heap, curve);
    if (!minimum)
        return curve;
    json_decref(curve);
    json_t *points = json_array();
    for (size_t i = 0; i < SC_COUNT(multiples); i++)
        json_array_append_new(points,
                              json_pack("{s:f, s:I, s:s, s:[]}", "multiple", multiples[i],
                                        "limit_bytes", (json_int_t)(multiples[i] * (double)minimum),
                                        "outcome", "pass", "samples"));
    return json_pack("{s:I, s:o}", "minimum_bytes", (json_int_t)minimum, "points", points);
}

static void sample_point(const struct bench_row *row, enum bench_heap heap, size_t index)
{
    json_t *point = json_array_get(bench_points(row->entry, heap), index);
    if (point) {
        struct bench_job job = row->job;
        job.heap = heap;
        job.heap_bytes = (uint64_t)bench_number(point, "limit_bytes");
        bench_add_sample(point, &job);
        bench_summarize(point);
        if (!bench_passed(point))
            json_object_del(point, "summary");
    }
}

void bench_draw_heap_curves(const bench_rows *rows, enum bench_heap heap, unsigned runs)
{
    SC_EACH (row, rows)
        if (bench_passed(row->entry))
            json_object_set_new(row->entry, bench_curve_keys[heap], plan_curve(row, heap));
    for (unsigned round = 0; round < runs; round++)
        for (size_t index = 0; index < SC_COUNT(multiples); index++)
            for (size_t turn = 0; turn < rows->count; turn++)
                sample_point(&rows->items[(turn + round) % rows->count], heap, index);
}
