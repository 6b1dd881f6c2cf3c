/* sweepcheck bench: each workload on each collector, in interleaved rounds of fresh workers. */
#include "supervisor/bench/bench.h"
#include "supervisor/commands/commands.h"
#include "supervisor/output/machine.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>

enum { USUAL_RUNS = 5, MAX_RUNS = 10000 };
struct bench {
    uint64_t runs;
    bool is_quick, wants_curve[BENCH_HEAPS], wants_hyperfine, wants_instructions;
    const collectors *used;
    SC_ARRAY(struct sc_sized_workload) workloads;
    bench_rows *measured; /* one for each workload */
    char activity[200];   /* for the progress line */
    size_t failures;
};

/* Workers inherit this, and it outweighs both the system's setting and their own advice. */
static void refuse_huge_pages(char *word)
{
    (void)word;
    if (prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL) != 0)
        process_fail("--no-huge-pages: the kernel refused: %s", strerror(errno));
}

const struct option_form bench_huge_pages_option = {
    "no-huge-pages", .help = "Give the workers no transparent huge pages",
    .parse = refuse_huge_pages};

static void parse(struct bench *bench, int argc, char **argv)
{
    const struct option_form own[] = {
        {"runs", "N", "Samples of each, after one run to warm up (5)", .number = &bench->runs, 1,
         MAX_RUNS},
        {"quick", .help = "Use small sizes where none is given", &bench->is_quick},
        {"heap-curve", .help = "Find the least limit on the heap, and time 1 to 6 times that",
         &bench->wants_curve[BENCH_CEILING]},
        {"fixed-heap-curve", .help = "Find the least fixed heap, and time 1 to 6 times that",
         &bench->wants_curve[BENCH_FIXED]},
        bench_huge_pages_option,
        {"hyperfine", .help = "Have hyperfine time the same commands", &bench->wants_hyperfine},
        {"instructions", .help = "Have callgrind count instructions", &bench->wants_instructions},
        {0},
    };
    const struct usage usage = {
        .words = "[WORKLOAD[:size=N,threads=N]...]",
        .help =
            "Measures time, memory and pauses. Ratios are to the first collector.\v"
            "A WORKLOAD may be a pattern, such as 'barrier-*'; 'sweepcheck list workloads' names "
            "them. Only 'threads-*' take threads=N; without it they run with one thread, and with "
            "one for each core.",
        .shared = FOR_RUNNING,
        .is_timed = true,
        .own = own,
    };
    options_parse(&usage, argc, argv);
}

void bench_start(const collectors *used)
{
    results_open(used);
    /* It may have been described before the options were read. */
    results_set(results_document(), "machine", machine_describe());
}

int bench_finish(size_t failures)
{
    int status = failures ? STATUS_UNEXPECTED : STATUS_OK;
    results_close(true, status);
    if (failures)
        terminal_print(RED, "%zu failed. ", failures);
    printf("Results are in %s/results.json.\n", options.out);
    return status;
}

/* ---- Choosing the workloads ---- */

static void add_once(struct bench *bench, struct sc_sized_workload work)
{
    SC_EACH (other, &bench->workloads)
        if (other->workload == work.workload && other->size == work.size &&
            other->threads == work.threads)
            return;
    sc_push(&bench->workloads, work);
}

static void choose(struct bench *bench, const char *name, const char *option)
{
    char text[256];
    struct sc_error error;
    struct sc_sized_workload work;
    sc_set_text(text, "%s%s", name, option);
    if (!sc_parse_workload(text, bench->is_quick, &work, &error))
        process_fail("%s", error.text);
    if (work.workload->is_threaded && !work.threads) {
        work.threads = 1;
        add_once(bench, work);
        work.threads = MIN(options_count_cores(), SC_MAX_WORKLOAD_THREADS);
    }
    add_once(bench, work);
}

static void choose_matching(struct bench *bench, const char *word)
{
    char pattern[128];
    const char *option = strchrnul(word, ':');
    bool has_match = false;
    sc_set_text(pattern, "%.*s", (int)(option - word), word);
    for (size_t i = 0; i < SC_WORKLOAD_COUNT; i++) {
        if (sc_workloads[i].summary && fnmatch(pattern, sc_workloads[i].name, 0) == 0) {
            choose(bench, sc_workloads[i].name, option);
            has_match = true;
        }
    }
    if (!has_match)
        choose(bench, pattern, option); /* which names the nearest */
}

/* ---- One workload ---- */

static void announce(struct bench *bench, const struct bench_job *job, const char *activity)
{
    process_lock();
    sc_set_text(bench->activity, "%s on %s: %s", job->work.workload->name, job->collector->spec,
                activity);
    process_unlock();
}

static const char *const warm_up_keys[] = {"through",  "language",           "bridge",
                                           "is_paced", "has_plain_pointers", "timeline"};

/* The warm-up is watched closely, for the timeline, and so its times are not a sample. */
static json_t *warm_up(struct bench_job job)
{
    job.wants_timeline = true;
    json_t *result = bench_run(&job);
    json_t *entry =
        json_pack("{s:o, s:s, s:I, s:O, s:[]}", "collector", results_string(job.collector->spec),
                  "workload", job.work.workload->name, "size", (json_int_t)job.work.size, "outcome",
                  json_object_get(result, "outcome"), "samples");
    if (job.work.threads)
        json_object_set_new(entry, "threads", json_integer(job.work.threads));
    results_set_text(entry, "description", job.work.workload->summary);
    if (job.work.workload->is_probe)
        json_object_set_new(entry, "is_probe", json_true());
    bench_copy(entry, result, "reason");
    for (size_t i = 0; i < SC_COUNT(warm_up_keys); i++)
        bench_copy(entry, result, warm_up_keys[i]);
    json_decref(result);
    return entry;
}

/* Each round starts with another collector, so that none always follows the same one. */
static void take_samples(struct bench *bench, const bench_rows *rows)
{
    for (unsigned round = 0; round < bench->runs; round++) {
        char activity[64];
        sc_set_text(activity, "run %u of %lu", round + 1, bench->runs);
        for (size_t turn = 0; turn < rows->count; turn++) {
            const struct bench_row *row = &rows->items[(turn + round) % rows->count];
            announce(bench, &row->job, activity);
            bench_add_sample(row->entry, &row->job);
        }
    }
}

static void sum_up(const bench_rows *rows)
{
    const json_t *baseline = NULL;
    SC_EACH (row, rows) {
        bench_summarize(row->entry);
        if (!bench_passed(row->entry)) {
            for (size_t i = 0; i < SC_COUNT(warm_up_keys); i++)
                json_object_del(row->entry, warm_up_keys[i]);
        } else if (baseline) {
            bench_compare(row->entry, baseline);
        } else {
            baseline = row->entry;
        }
    }
}

static void add_extras(struct bench *bench, const bench_rows *rows)
{
    SC_EACH (row, rows) {
        announce(bench, &row->job, "other tools");
        if (bench->wants_hyperfine && bench_passed(row->entry))
            bench_ask_hyperfine(row, bench->runs);
        if (bench->wants_instructions && bench_passed(row->entry))
            bench_count_instructions(row);
    }
    announce(bench, &rows->items[0].job, "heap curves");
    for (enum bench_heap heap = 0; heap < BENCH_HEAPS; heap++)
        if (bench->wants_curve[heap])
            bench_draw_heap_curves(rows, heap, bench->runs);
    if (bench->wants_curve[BENCH_CEILING] || bench->wants_curve[BENCH_FIXED])
        bench_add_overheads(rows, bench->runs);
}

static void publish(struct bench *bench, const bench_rows *rows, size_t task)
{
    process_lock();
    terminal_erase_progress();
    bench_print(rows);
    SC_EACH (row, rows) {
        bench->failures += bench_failed(row->entry);
        results_add(SECTION_BENCHMARKS, task * rows->count + (size_t)(row - rows->items),
                    row->entry);
    }
    process_unlock();
}

static void measure_workload(struct runner *runner, size_t task, void *context)
{
    (void)runner;
    struct bench *bench = context;
    bench_rows rows = {0};
    SC_EACH (collector, bench->used) {
        struct bench_job job = {.collector = *collector, .work = bench->workloads.items[task]};
        announce(bench, &job, "warming up");
        sc_push(&rows, (struct bench_row){job, warm_up(job)});
    }
    if (rows.count == 0)
        return;
    take_samples(bench, &rows);
    sum_up(&rows);
    add_extras(bench, &rows);
    publish(bench, &rows, task);
    bench->measured[task] = rows;
}

static void publish_overall(const struct bench *bench)
{
    process_lock();
    json_t *overall = bench_overall(bench->measured, bench->workloads.count);
    if (bench->workloads.count > 1)
        bench_print_overall(overall);
    json_object_set_new(results_document(), "overall", overall);
    process_unlock();
}

static void tell_progress(char *line, size_t size, size_t finished, void *context)
{
    const struct bench *bench = context;
    snprintf(line, size, "%zu of %zu workloads done; %s", finished, bench->workloads.count,
             bench->activity);
}

int command_bench(int argc, char **argv)
{
    struct bench bench = {.runs = USUAL_RUNS};
    parse(&bench, argc, argv);
    SC_EACH (word, &options.words)
        choose_matching(&bench, *word);
    if (options.words.count == 0)
        choose_matching(&bench, "*");
    if (bench.wants_hyperfine)
        bench_require_tool("hyperfine", "--hyperfine");
    if (bench.wants_instructions)
        bench_require_tool("valgrind", "--instructions");
    bench.used = collector_chosen();

    bench_start(bench.used);
    bench.measured = words_allocate(bench.workloads.count, sizeof *bench.measured);
    pool_run(&(struct pool){bench.workloads.count, measure_workload, tell_progress, &bench});
    publish_overall(&bench);
    for (size_t i = 0; i < bench.workloads.count; i++)
        free(bench.measured[i].items);
    free(bench.measured);
    free(bench.workloads.items);
    return bench_finish(bench.failures);
}
