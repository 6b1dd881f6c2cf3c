/* Each collector against the first, across workloads: the geometric mean of its ratios. */
#include "supervisor/bench/bench.h"
#include "supervisor/system/words.h"

#include <math.h>
#include <stdlib.h>

/* A probe's time is not a program's, and that of a bridge is mostly its calls'. */
static bool is_program(const json_t *entry)
{
    return bench_passed(entry) && !json_object_get(entry, "is_probe") &&
           !json_object_get(entry, "bridge");
}

static bool counts(const bench_rows *rows, size_t collector)
{
    return rows->count > collector && is_program(rows->items[0].entry) &&
           is_program(rows->items[collector].entry);
}

/* NULL if a workload has no ratio for the measure. */
static json_t *estimate_across(const bench_rows *workloads, size_t count, size_t collector,
                               const char *measure)
{
    struct student_mean *logs = words_allocate(count, sizeof *logs);
    size_t used = 0;
    bool is_whole = true;
    for (const bench_rows *rows = workloads; rows < workloads + count; rows++)
        if (counts(rows, collector))
            is_whole &= bench_log_ratio(rows->items[collector].entry, rows->items[0].entry, measure,
                                        &logs[used++]);
    json_t *estimate = is_whole ? bench_spell_estimate(student_across(logs, used)) : NULL;
    free(logs);
    return estimate;
}

static json_t *name_workloads(const bench_rows *workloads, size_t count, size_t collector)
{
    json_t *names = json_array();
    for (const bench_rows *rows = workloads; rows < workloads + count; rows++) {
        if (!counts(rows, collector))
            continue;
        sc_workload_text name;
        sc_spell_workload(&rows->items[0].job.work, name);
        json_array_append_new(names, json_string(name));
    }
    return names;
}

json_t *bench_overall(const bench_rows *workloads, size_t count)
{
    json_t *overall = json_array();
    for (size_t collector = 1; count > 0 && collector < workloads->count; collector++) {
        json_t *entry =
            json_pack("{s:O, s:O, s:o}", "collector",
                      json_object_get(workloads->items[collector].entry, "collector"), "baseline",
                      json_object_get(workloads->items[0].entry, "collector"), "workloads",
                      name_workloads(workloads, count, collector));
        if (json_array_size(json_object_get(entry, "workloads")) > 0) {
            for (const char *const *measure = bench_compared; *measure; measure++)
                json_object_set_new(entry, *measure,
                                    estimate_across(workloads, count, collector, *measure));
            json_array_append(overall, entry);
        }
        json_decref(entry);
    }
    return overall;
}
