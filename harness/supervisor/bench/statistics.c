/* Means, intervals and paired ratios. */
#include "supervisor/bench/bench.h"
#include "supervisor/bench/student.h"
#include "supervisor/system/words.h"

#include <math.h>
#include <stdlib.h>

double bench_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

double bench_mean(const json_t *entry, const char *measure)
{
    return bench_number(json_object_get(json_object_get(entry, "summary"), measure), "mean");
}

json_t *bench_estimate(const double *values, size_t count, bool is_geometric)
{
    if (count == 1)
        return json_pack("{s:f}", "mean", values[0]);
    double *samples = words_allocate(count, sizeof *samples);
    for (size_t i = 0; i < count; i++)
        samples[i] = is_geometric ? log(values[i]) : values[i];
    struct student_mean estimate = student_mean_of(samples, count);
    free(samples);
    double mean = estimate.value, margin = student_margin(estimate);
    if (is_geometric)
        return json_pack("{s:f, s:f, s:f}", "mean", exp(mean), "low", exp(mean - margin), "high",
                         exp(mean + margin));
    return json_pack("{s:f, s:f, s:f}", "mean", mean, "low",
                     mean < 0 ? mean - margin : fmax(mean - margin, 0), "high", mean + margin);
}

/* Of a measure, or of its ratios to the same rounds of a baseline. NULL if any sample lacks it. */
static json_t *estimate_measure(const json_t *samples, const json_t *baseline, const char *measure)
{
    size_t count = json_array_size(samples);
    double *values = words_allocate(count + 1, sizeof *values);
    bool is_whole = count > 0;
    for (size_t i = 0; i < count; i++) {
        values[i] = bench_number(json_array_get(samples, i), measure);
        if (baseline)
            values[i] /= bench_number(json_array_get(baseline, i), measure);
        is_whole &= isfinite(values[i]) && (!baseline || values[i] > 0);
    }
    json_t *estimate = is_whole ? bench_estimate(values, count, baseline != NULL) : NULL;
    free(values);
    return estimate;
}

void bench_summarize(json_t *entry)
{
    if (!bench_passed(entry))
        return;
    json_t *samples = json_object_get(entry, "samples"), *summary = json_object();
    json_t *first = json_array_get(samples, 0);
    for (void *at = json_object_iter(first); at; at = json_object_iter_next(first, at))
        json_object_set_new(summary, json_object_iter_key(at),
                            estimate_measure(samples, NULL, json_object_iter_key(at)));
    json_object_set_new(entry, "summary", summary);
}

void bench_compare(json_t *entry, const json_t *baseline)
{
    static const char *const measures[] = {"cpu_s", "wall_s", "peak_rss_bytes"};
    json_t *ratios = json_pack("{s:O}", "baseline", json_object_get(baseline, "collector"));
    for (size_t i = 0; i < SC_COUNT(measures); i++)
        json_object_set_new(ratios, measures[i],
                            estimate_measure(json_object_get(entry, "samples"),
                                             json_object_get(baseline, "samples"), measures[i]));
    json_object_set_new(entry, "ratios", ratios);
}
