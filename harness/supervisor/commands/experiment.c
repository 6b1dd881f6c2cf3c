/* sweepcheck experiment: three classic demonstrations, each a few single runs. */
#include "supervisor/bench/bench.h"
#include "supervisor/commands/commands.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { MAX_VARIANTS = 4 };

struct variant {
    const char *name;
    const char *workload; /* NULL for a program beside the worker: WORKER.EXPERIMENT.VARIANT */
};

/* `read` fills the entry from a run that passed, and says what it found. */
struct experiment {
    const char *name;
    void (*read)(json_t *entry, const json_t *result, struct sc_error *finding);
    bool expects_crashes;
    struct variant variants[MAX_VARIANTS];
};

static double measure_of(const json_t *result, const char *key)
{
    return bench_number(json_object_get(result, "sample"), key);
}

static void copy_measure(json_t *entry, const json_t *result, const char *key)
{
    bench_copy(entry, json_object_get(result, "sample"), key);
}

/* NAN if there is no such column. */
static double end_of_column(const json_t *table, const char *column, bool is_last)
{
    const json_t *values = json_object_get(table, column);
    const json_t *value = json_array_get(values, is_last ? json_array_size(values) - 1 : 0);
    return value ? json_number_value(value) : NAN;
}

static void read_unprotected(json_t *entry, const json_t *result, struct sc_error *finding)
{
    copy_measure(entry, result, "remembered_after_protected");
    copy_measure(entry, result, "remembered_after_unprotected");
    bench_copy(entry, json_object_get(result, "timeline"), "minors");
    const json_t *minors = json_object_get(entry, "minors");
    if (json_object_get(entry, "remembered_after_protected"))
        sc_add_text(finding->text,
                    "remembered %+.0f for 100 protected, %+.0f for 100 unprotected%s",
                    measure_of(result, "remembered_after_protected"),
                    measure_of(result, "remembered_after_unprotected"), minors ? "; " : "");
    if (minors)
        sc_add_text(finding->text, "a minor takes %.1f us with none unprotected, %.1f us with all",
                    1e6 * end_of_column(minors, "minor_s", false),
                    1e6 * end_of_column(minors, "minor_s", true));
}

static void read_stacks(json_t *entry, const json_t *result, struct sc_error *finding)
{
    bool has_crashed = !bench_passed(result);
    double lost = measure_of(result, "lost");
    if (has_crashed)
        sc_add_text(finding->text, "the worker %s",
                    json_string_value(json_object_get(result, "reason")));
    else
        sc_add_text(finding->text, "lost %.0f of the %.0f objects held on %s stacks", lost,
                    measure_of(result, "objects"),
                    measure_of(result, "is_pcl") > 0 ? "PCL" : "ucontext");
    copy_measure(entry, result, "objects");
    copy_measure(entry, result, "lost");
    results_set_text(entry, "finding", has_crashed ? "crash" : lost > 0 ? "lost" : "correct");
    results_set_text(entry, "detail", finding->text);
}

static void read_external(json_t *entry, const json_t *result, struct sc_error *finding)
{
    copy_measure(entry, result, "peak_rss_bytes");
    bench_copy(entry, json_object_get(result, "timeline"), "checkpoints");
    double collections = end_of_column(json_object_get(entry, "checkpoints"), "collections", true);
    sc_add_text(finding->text, "peak RSS %.0f MiB", measure_of(result, "peak_rss_bytes") / 0x1p20);
    if (!isnan(collections)) {
        json_object_set_new(entry, "collections", json_integer((json_int_t)collections));
        sc_add_text(finding->text, ", %.0f collection%s", collections,
                    sc_plural((uint64_t)collections));
    }
}

static const struct experiment experiments[] = {
    {"unprotected",
     read_unprotected,
     false,
     {{"shapes", "unprotected"}, {"string-and-time", NULL}}},
    {"coroutine-stacks",
     read_stacks,
     true,
     {{"heap", "stacks-heap"}, {"carved", "stacks-carved"}, {"registered", "stacks-registered"}}},
    {"external-memory",
     read_external,
     false,
     {{"reported", "external-images"},
      {"unreported", "external-images-unreported"},
      {"cairo", NULL}}},
};

/* NULL if the collector has no such variant. A program knows nothing of the collector's options. */
static json_t *run_variant(const struct experiment *experiment, const struct variant *variant,
                           const struct collector *collector, bool is_quick)
{
    if (variant->workload) {
        struct sc_error error;
        struct bench_job job = {.collector = collector, .wants_timeline = true};
        if (!sc_parse_workload(variant->workload, is_quick, &job.work, &error))
            process_fail("%s", error.text);
        return bench_run(&job);
    }
    strings words = {0};
    words_add(&words, "%s.%s.%s", collector->path, experiment->name, variant->name);
    if (!*collector->options && access(words.items[0], X_OK) == 0)
        return bench_run_words(&words, 0, false);
    words_free(&words);
    return NULL;
}

/* Returns whether it failed. */
static bool record(const struct experiment *experiment, const struct variant *variant,
                   const struct collector *collector, const json_t *result)
{
    static size_t order;
    struct sc_error finding = {""};
    json_t *entry =
        json_pack("{s:s, s:o, s:s, s:s}", "experiment", experiment->name, "collector",
                  results_string(collector->spec), "variant", variant->name, "outcome", "pass");
    if (bench_passed(result) ||
        (experiment->expects_crashes && json_is_true(json_object_get(result, "has_crashed")))) {
        experiment->read(entry, result, &finding);
        bench_copy(entry, result, "bridge");
        if (json_object_get(entry, "bridge"))
            sc_add_text(finding.text, " (through %s)", bench_text(entry, "bridge"));
    } else {
        bench_copy(entry, result, "outcome");
        bench_copy(entry, result, "reason");
        sc_add_text(finding.text, "%s: %s", bench_text(result, "outcome"),
                    bench_text(result, "reason"));
    }
    bool has_failed = bench_failed(entry);
    printf("%-22s %-16s ", collector->spec, variant->name);
    terminal_print(has_failed ? RED : bench_passed(entry) ? PLAIN : DIM, "%s\n", finding.text);
    fflush(stdout);
    results_add(SECTION_EXPERIMENTS, order++, entry);
    return has_failed;
}

static size_t count_failures_in(const struct experiment *experiment, const collectors *used,
                                bool is_quick)
{
    size_t failures = 0;
    terminal_print(BOLD, "%s\n", experiment->name);
    SC_EACH (collector, used) {
        for (const struct variant *variant = experiment->variants; variant->name; variant++) {
            json_t *result = run_variant(experiment, variant, *collector, is_quick);
            failures += result && record(experiment, variant, *collector, result);
            json_decref(result);
        }
    }
    putchar('\n');
    return failures;
}

static void parse(bool *is_quick, int argc, char **argv)
{
    const struct option_form own[] = {
        {"quick", .help = "Use small sizes", is_quick},
        bench_huge_pages_option,
        {0},
    };
    const struct usage usage = {
        .words = "[EXPERIMENT...]",
        .help = "Runs classic experiments: all, or those named.\v"
                "unprotected       what objects without a barrier cost a minor\n"
                "coroutine-stacks  stacks on the heap, carved from the machine's, registered\n"
                "external-memory   1,000 images, with and without reporting their bytes",
        .shared = FOR_RUNNING,
        .is_timed = true,
        .own = own,
    };
    options_parse(&usage, argc, argv);
}

int command_experiment(int argc, char **argv)
{
    bool is_quick = false;
    parse(&is_quick, argc, argv);
    bool is_named[SC_COUNT(experiments)] = {0};
    SC_EACH (word, &options.words)
        is_named[process_look_up(experiments, "experiment", *word)] = true;
    const collectors *used = collector_chosen();
    bench_start(used);
    size_t failures = 0;
    for (size_t i = 0; i < SC_COUNT(experiments); i++)
        if (is_named[i] || options.words.count == 0)
            failures += count_failures_in(&experiments[i], used, is_quick);
    return bench_finish(failures);
}
