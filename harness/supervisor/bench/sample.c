/* Runs a workload in a fresh worker, and reads its result. */
#include "supervisor/bench/bench.h"
#include "supervisor/system/words.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MAX_RSS_ROWS = 400, MAX_QUOTED = 400 };

void bench_add_command(strings *words, const struct bench_job *job)
{
    words_add(words, "%s", job->collector->path);
    if (job->collector->options && *job->collector->options)
        words_add(words, "%s", job->collector->options);
    sc_workload_text work;
    sc_spell_workload(&job->work, work);
    words_add_option(words, "--bench", "%s", work);
    if (job->heap_bytes)
        words_add_option(words, job->heap == BENCH_FIXED ? "--heap-size" : "--heap-limit",
                         "%" PRIu64, job->heap_bytes);
    if (job->wants_timeline)
        words_add(words, "--timeline");
}

const char *bench_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

bool bench_passed(const json_t *result)
{
    return strcmp(bench_text(result, "outcome"), "pass") == 0;
}

bool bench_failed(const json_t *result)
{
    return !bench_passed(result) && strcmp(bench_text(result, "outcome"), "skip") != 0;
}

void bench_copy(json_t *to, const json_t *from, const char *key)
{
    if (json_object_get(from, key))
        json_object_set(to, key, json_object_get(from, key));
}

/* A runtime may print what it likes before and after it. */
static json_t *find_result(const char *output)
{
    const char *line = strstr(output, "{\"outcome\":");
    json_t *result = line ? json_loads(line, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    bool is_whole = bench_passed(result) ? json_is_object(json_object_get(result, "sample"))
                                         : json_is_string(json_object_get(result, "reason"));
    if (is_whole)
        return result;
    json_decref(result);
    return NULL;
}

static json_t *describe_failure(const struct tool *child)
{
    char said[MAX_QUOTED] = "";
    for (const char *line = child->output.items; *(line += strspn(line, "\n "));
         line += strcspn(line, "\n"))
        sc_add_text(said, "%s%.*s", *said ? " / " : ": ", (int)strcspn(line, "\n"), line);
    char *reason = words_format("%s%s", *child->failure ? child->failure : "gave no result", said);
    json_t *result = json_pack("{s:s, s:o, s:b}", "outcome", "fail", "reason",
                               results_string(reason), "has_crashed", child->has_crashed);
    free(reason);
    return result;
}

static void add_rss_row(json_t *table, double time_s, double bytes)
{
    json_array_append_new(json_object_get(table, "time_s"), json_real(time_s));
    json_array_append_new(json_object_get(table, "rss_bytes"), json_integer((json_int_t)bytes));
}

/* The worker's own readings at the two ends, and the highest of ours in each interval between. */
static json_t *tabulate_rss(const struct tool *child, const json_t *result)
{
    const json_t *sample = json_object_get(result, "sample");
    double start = bench_number(result, "started_s"), duration = bench_number(sample, "wall_s");
    double row_ends = 0, highest = 0;
    json_t *table = json_pack("{s:[], s:[]}", "time_s", "rss_bytes");
    add_rss_row(table, 0, bench_number(sample, "startup_rss_bytes"));
    SC_EACH (reading, &child->rss) {
        double time_s = reading->time_s - start;
        if (time_s <= 0 || time_s >= duration)
            continue;
        highest = MAX(highest, reading->bytes);
        if (time_s >= row_ends) {
            add_rss_row(table, time_s, highest);
            row_ends = time_s + duration / (MAX_RSS_ROWS - 2);
            highest = 0;
        }
    }
    add_rss_row(table, duration, bench_number(sample, "final_rss_bytes"));
    return table;
}

json_t *bench_run_words(strings *words, double timeout_s, bool wants_timeline)
{
    struct tool child = {.timeout_s = timeout_s ? timeout_s : options.timeout_s,
                         .wants_rss = wants_timeline};
    tool_run(&child, words);
    json_t *result = find_result(child.output.items);
    if (!result || (bench_passed(result) && *child.failure)) {
        json_decref(result);
        result = describe_failure(&child);
    }
    if (bench_passed(result)) {
        json_object_set_new(json_object_get(result, "sample"), "process_wall_s",
                            json_real(child.wall_s));
        if (wants_timeline && !isnan(bench_number(result, "started_s")))
            json_object_set_new(json_object_get(result, "timeline"), "rss",
                                tabulate_rss(&child, result));
    }
    tool_free(&child);
    return result;
}

json_t *bench_run(const struct bench_job *job)
{
    strings words = {0};
    bench_add_command(&words, job);
    return bench_run_words(&words, job->timeout_s, job->wants_timeline);
}

void bench_add_sample(json_t *entry, const struct bench_job *job)
{
    if (!bench_passed(entry))
        return;
    json_t *result = bench_run(job), *samples = json_object_get(entry, "samples");
    if (bench_passed(result)) {
        json_array_append(samples, json_object_get(result, "sample"));
    } else {
        json_array_clear(samples);
        bench_copy(entry, result, "outcome");
        bench_copy(entry, result, "reason");
    }
    json_decref(result);
}
