/* The results, for a person. A column appears if any collector has a figure for it. */
#include "supervisor/bench/bench.h"
#include "supervisor/system/terminal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static const struct column {
    const char *heading, *group, *key;
    double unit;
    enum { MEAN, MEDIAN, INTERVAL, INTERVAL_IF_THREADED } shows;
} columns[] = {
    {"wall ms", "summary", "wall_s", 1e-3, INTERVAL_IF_THREADED},
    {"wall ratio", "ratios", "wall_s", 1, INTERVAL_IF_THREADED},
    {"CPU ms", "summary", "cpu_s", 1e-3, INTERVAL},
    {"median", "summary", "cpu_s", 1e-3, MEDIAN},
    {"system ms", "summary", "system_s", 1e-3, MEAN},
    {"CPU ratio", "ratios", "cpu_s", 1, INTERVAL},
    {"peak MiB", "summary", "peak_rss_bytes", 0x1p20, MEAN},
    {"RSS ratio", "ratios", "peak_rss_bytes", 1, MEAN},
    {"children MiB", "summary", "children_peak_rss_bytes", 0x1p20, MEAN},
    {"minors", "summary", "minors", 1, MEAN},
    {"majors", "summary", "majors", 1, MEAN},
    {"max pause ms", "summary", "pause_max_s", 1e-3, MEAN},
    {"safepoint us", "summary", "safepoint_p50_s", 1e-6, MEAN},
    {"max safepoint us", "summary", "safepoint_max_s", 1e-6, MEAN},
    {"ns/barrier", "summary", "barrier_ns", 1, INTERVAL},
    {"ns/store", "summary", "store_ns", 1, MEAN},
    {"ns/raw", "summary", "raw_store_ns", 1, MEAN},
    {"ns/loop", "summary", "empty_loop_ns", 1, MEAN},
    {"minor us", "summary", "minor_s", 1e-6, MEAN},
    {"idle MiB", "summary", "idle_rss_bytes", 0x1p20, MEAN},
    {"collected MiB", "summary", "collected_rss_bytes", 0x1p20, MEAN},
    {"young floats MiB", "summary", "young_float_p50_bytes", 0x1p20, MEAN},
    {"old floats MiB", "summary", "old_float_p50_bytes", 0x1p20, MEAN},
    {"M instructions", "instructions", "total", 1e6, MEAN},
    {"instr/store", "instructions", "per_store", 1, MEAN},
    {"instr/raw", "instructions", "per_raw_store", 1, MEAN},
    {"least heap MiB", "heap_curve", "minimum_bytes", 0x1p20, MEAN},
    {"least fixed heap MiB", "fixed_heap_curve", "minimum_bytes", 0x1p20, MEAN},
};

enum { MOST_DECIMALS = 4 };

typedef char cell_text[96];

/* With three significant digits, or all of a whole number's. */
static void add_number(cell_text text, const char *before, double value)
{
    int decimals = value == floor(value) ? 0 : (int)fmax(0, 2 - floor(log10(fabs(value))));
    sc_append_text(text, sizeof(cell_text), "%s%.*f", before, MIN(decimals, MOST_DECIMALS), value);
}

static const json_t *figure_of(const struct bench_row *row, const struct column *column)
{
    if (column->shows == INTERVAL_IF_THREADED && !row->job.work.workload->is_threaded)
        return NULL;
    return json_object_get(json_object_get(row->entry, column->group), column->key);
}

/* A figure is a number or an estimate. */
static void add_cell(struct table *table, const json_t *figure, const struct column *column)
{
    cell_text text = "";
    double middle = bench_number(figure, column->shows == MEDIAN ? "median" : "mean");
    if (figure)
        add_number(text, "",
                   (json_is_number(figure) ? json_number_value(figure) : middle) / column->unit);
    if (column->shows >= INTERVAL && json_object_get(figure, "low")) {
        double low = bench_number(figure, "low");
        add_number(text, " (", low / column->unit);
        add_number(text, low < 0 ? " to " : "-", bench_number(figure, "high") / column->unit);
        sc_add_text(text, ")");
    }
    table_add(table, figure ? PLAIN : DIM, figure ? text : "-");
}

static void add_way(struct table *table, const json_t *entry)
{
    cell_text text;
    const char *detail =
        bench_text(entry, json_object_get(entry, "bridge") ? "bridge" : "language");
    sc_set_text(text, *detail ? "%s (%.40s)" : "%s", bench_text(entry, "through"), detail);
    table_add(table, PLAIN, text);
}

static void print_figures(const bench_rows *rows)
{
    bool is_shown[SC_COUNT(columns)] = {0};
    struct table table = {.columns = 2};
    table_add(&table, BOLD, "");
    table_add(&table, BOLD, "through");
    for (size_t i = 0; i < SC_COUNT(columns); i++) {
        SC_EACH (row, rows)
            is_shown[i] |= figure_of(row, &columns[i]) != NULL;
        table.columns += is_shown[i];
        if (is_shown[i])
            table_add(&table, BOLD, columns[i].heading);
    }
    SC_EACH (row, rows) {
        if (!bench_passed(row->entry))
            continue;
        table_add(&table, PLAIN, bench_text(row->entry, "collector"));
        add_way(&table, row->entry);
        for (size_t i = 0; i < SC_COUNT(columns); i++)
            if (is_shown[i])
                add_cell(&table, figure_of(row, &columns[i]), &columns[i]);
    }
    table_print(&table);
}

static void print_heap_curve(const json_t *entry, enum bench_heap heap)
{
    const json_t *points = bench_points(entry, heap);
    if (!points)
        return;
    printf("%s: lower-bound overhead %s", bench_text(entry, "collector"),
           heap == BENCH_FIXED ? "with a fixed heap" : "under a ceiling");
    for (size_t i = 0; i < json_array_size(points); i++) {
        const json_t *point = json_array_get(points, i);
        double overhead = bench_number(json_object_get(point, "lower_bound_overhead"), "mean");
        printf(isnan(overhead) ? "%s failed" : "%s %.2f", i ? "," : "", overhead);
        printf(" at %gx", bench_number(point, "multiple"));
    }
    putchar('\n');
}

static void print_hyperfine(const json_t *entry)
{
    const json_t *times = json_object_get(json_object_get(entry, "hyperfine"), "times_s");
    double sum = 0;
    for (size_t i = 0; i < json_array_size(times); i++)
        sum += json_number_value(json_array_get(times, i));
    if (times)
        printf("%s: a whole process takes %.1f ms here, and %.1f ms by hyperfine\n",
               bench_text(entry, "collector"), 1e3 * bench_mean(entry, "process_wall_s"),
               1e3 * sum / (double)json_array_size(times));
}

static bool has_peak_of_warm_up(const json_t *entry)
{
    return bench_mean(entry, "warm_up_peak_rss_bytes") >=
           0.95 * bench_mean(entry, "peak_rss_bytes");
}

static void print_notes(const json_t *entry)
{
    static const char *const extras[] = {"heap_curve", "fixed_heap_curve", "hyperfine",
                                         "instructions"};
    const char *collector = bench_text(entry, "collector"), *outcome = bench_text(entry, "outcome");
    if (!bench_passed(entry))
        terminal_print(bench_failed(entry) ? RED : DIM, "%s: %s: %s\n", collector, outcome,
                       bench_text(entry, "reason"));
    if (json_object_get(entry, "is_paced"))
        printf("%s: has no set_automatic, so the harness asked for its collections\n", collector);
    if (bench_passed(entry) && has_peak_of_warm_up(entry))
        printf(
            "%s: the warm-up had already reached %.0f MiB, so the peak says little of this size\n",
            collector, bench_mean(entry, "warm_up_peak_rss_bytes") / 0x1p20);
    for (size_t i = 0; i < SC_COUNT(extras); i++)
        if (*bench_text(json_object_get(entry, extras[i]), "reason"))
            terminal_print(DIM, "%s: no %s: %s\n", collector, extras[i],
                           bench_text(json_object_get(entry, extras[i]), "reason"));
    for (enum bench_heap heap = 0; heap < BENCH_HEAPS; heap++)
        print_heap_curve(entry, heap);
    print_hyperfine(entry);
}

void bench_print(const bench_rows *rows)
{
    sc_workload_text work;
    sc_spell_workload(&rows->items[0].job.work, work);
    bool has_figures = false;
    terminal_print(BOLD, "%s\n", work);
    SC_EACH (row, rows)
        has_figures |= bench_passed(row->entry);
    if (has_figures)
        print_figures(rows);
    SC_EACH (row, rows)
        print_notes(row->entry);
    putchar('\n');
    fflush(stdout);
}

void bench_print_overall(const json_t *overall)
{
    static const struct column means[] = {
        {"CPU ratio", NULL, "cpu_s", 1, INTERVAL},
        {"median", NULL, "cpu_s", 1, MEDIAN},
        {"wall ratio", NULL, "wall_s", 1, INTERVAL},
        {"RSS ratio", NULL, "peak_rss_bytes", 1, INTERVAL},
    };
    if (json_array_size(overall) == 0)
        return;
    terminal_print(BOLD, "Geometric means across workloads, against %s\n",
                   bench_text(json_array_get(overall, 0), "baseline"));
    struct table table = {.columns = 2 + SC_COUNT(means)};
    table_add(&table, BOLD, "");
    table_add(&table, BOLD, "workloads");
    for (size_t i = 0; i < SC_COUNT(means); i++)
        table_add(&table, BOLD, means[i].heading);
    for (size_t row = 0; row < json_array_size(overall); row++) {
        const json_t *entry = json_array_get(overall, row);
        cell_text count;
        sc_set_text(count, "%zu", json_array_size(json_object_get(entry, "workloads")));
        table_add(&table, PLAIN, bench_text(entry, "collector"));
        table_add(&table, PLAIN, count);
        for (size_t i = 0; i < SC_COUNT(means); i++)
            add_cell(&table, json_object_get(entry, means[i].key), &means[i]);
    }
    table_print(&table);
    putchar('\n');
}
