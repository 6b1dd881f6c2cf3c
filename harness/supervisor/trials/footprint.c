#include "supervisor/trials/footprint.h"

#include "supervisor/output/results.h"
#include "supervisor/process/runner.h"

#include <sys/param.h>

/* If RSS grew by less, the objects went into memory that was resident already. */
enum { LEAST_OBJECT_BYTES = 8 };

static json_t *describe(const struct sc_footprint *rss)
{
    json_t *figures = json_object();
    results_set_count(figures, "objects", SC_FOOTPRINT_OBJECTS);
    results_set_count(figures, "empty_rss_bytes", rss->empty_bytes);
    double each = ((double)rss->full_bytes - (double)rss->half_bytes) * 2 / SC_FOOTPRINT_OBJECTS;
    if (each >= LEAST_OBJECT_BYTES)
        results_set(figures, "object_bytes", json_real(each));
    if (rss->peak_bytes) {
        results_set_count(figures, "garbage_bytes", SC_FOOTPRINT_GARBAGE_BYTES);
        results_set_count(figures, "steady_rss_bytes", rss->peak_bytes);
    }
    results_set_count(figures, "emptied_rss_bytes", rss->emptied_bytes);
    double highest = (double)MAX(rss->peak_bytes, rss->full_bytes);
    double growth = highest - (double)rss->empty_bytes;
    if (growth >= LEAST_OBJECT_BYTES * SC_FOOTPRINT_OBJECTS) {
        double share = (highest - (double)rss->emptied_bytes) / growth;
        results_set(figures, "returned", json_real(MIN(MAX(share, 0), 1)));
    }
    return figures;
}

void footprint_measure(const struct collector *collector)
{
    struct runner *runner = runner_new();
    runner_begin(runner, collector, SC_JOB_FOOTPRINT);
    const struct ending *ending = runner_run(runner);
    if (ending->kind == ENDED_DONE && ending->progress.footprint.emptied_bytes)
        results_set(results_collector(collector), "footprint",
                    describe(&ending->progress.footprint));
    runner_free(runner);
}

static const json_t *figure_of(const struct collector *collector, const char *key)
{
    return json_object_get(json_object_get(results_collector(collector), "footprint"), key);
}

void footprint_add_rows(struct table *table, const collectors *used)
{
    static const struct {
        const char *label, *key, *unit;
        double scale;
        int decimals;
    } rows[] = {
        {"RSS, empty heap", "empty_rss_bytes", " MiB", 0x1p-20, 1},
        {"RSS, each object", "object_bytes", " B", 1, 0},
        {"RSS, steady garbage", "steady_rss_bytes", " MiB", 0x1p-20, 1},
        {"RSS, given back", "returned", "%", 100, 0},
    };
    for (size_t row = 0; row < SC_COUNT(rows); row++) {
        bool has_any = false;
        SC_EACH (collector, used)
            has_any |= figure_of(*collector, rows[row].key) != NULL;
        if (!has_any)
            continue;
        table_add(table, DIM, rows[row].label);
        SC_EACH (collector, used) {
            const json_t *figure = figure_of(*collector, rows[row].key);
            char cell[48];
            sc_set_text(cell, "%.*f%s", rows[row].decimals,
                        json_number_value(figure) * rows[row].scale, rows[row].unit);
            table_add(table, DIM, figure ? cell : "-");
        }
    }
}
