/* The estimates of an entry: of its measures, and of their ratios to a baseline's. */
#include "supervisor/bench/bench.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double bench_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double bench_mean(const json_t *entry, const char *measure)
{
    return bench_number(json_object_get(json_object_get(entry, "summary"), measure), "mean");
}

json_t *bench_spell_estimate(struct student_estimate estimate)
{
    if (isnan(estimate.low))
        return json_pack("{s:f, s:f}", "mean", estimate.mean, "median", estimate.median);
    return json_pack("{s:f, s:f, s:f, s:f}", "mean", estimate.mean, "median", estimate.median,
                     "low", estimate.low, "high", estimate.high);
}

json_t *bench_estimate(double *values, size_t count, enum student_kind kind)
{
    return bench_spell_estimate(student_estimate_of(values, count, kind));
}

typedef SC_ARRAY(double) numbers;

/* Of a measure, or of its ratios to the same rounds of a baseline. None if any sample lacks it. The
 * caller frees the items. */
static numbers gather(const json_t *entry, const json_t *baseline, const char *measure)
{
    const json_t *samples = json_object_get(entry, "samples");
    numbers values = {0};
    bool is_whole = true;
    for (size_t i = 0; i < json_array_size(samples); i++) {
        double value = bench_number(json_array_get(samples, i), measure);
        if (baseline)
            value /= bench_number(json_array_get(json_object_get(baseline, "samples"), i), measure);
        is_whole &= isfinite(value) && (!baseline || value > 0);
        sc_push(&values, value);
    }
    values.count = is_whole ? values.count : 0;
    return values;
}

static json_t *estimate_measure(const json_t *entry, const json_t *baseline, const char *measure)
{
    enum student_kind kind = baseline                             ? STUDENT_RATIOS
                             : strcmp(measure, "barrier_ns") == 0 ? STUDENT_DIFFERENCES
                                                                  : STUDENT_AMOUNTS;
    numbers values = gather(entry, baseline, measure);
    json_t *estimate = values.count ? bench_estimate(values.items, values.count, kind) : NULL;
    free(values.items);
    return estimate;
}

bool bench_log_ratio(const json_t *entry, const json_t *baseline, const char *measure,
                     struct student_mean *mean)
{
    numbers values = gather(entry, baseline, measure);
    SC_EACH (value, &values)
        *value = log(*value);
    if (values.count)
        *mean = student_mean_of(values.items, values.count);
    free(values.items);
    return values.count > 0;
}

void bench_summarize(json_t *entry)
{
    if (!bench_passed(entry))
        return;
    json_t *samples = json_object_get(entry, "samples"), *summary = json_object();
    json_t *first = json_array_get(samples, 0);
    for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at))
        json_object_set_new(summary, json_object_iter_key(at),
                            estimate_measure(entry, NULL, json_object_iter_key(at)));
    json_object_set_new(entry, "summary", summary);
}

const char *const bench_compared[] = {"cpu_s", "wall_s", "peak_rss_bytes", NULL};

void bench_compare(json_t *entry, const json_t *baseline)
{
    json_t *ratios = json_pack("{s:O}", "baseline", json_object_get(baseline, "collector"));
    for (const char *const *measure = bench_compared; *measure; measure++)
        json_object_set_new(ratios, *measure, estimate_measure(entry, baseline, *measure));
    json_object_set_new(entry, "ratios", ratios);
}
