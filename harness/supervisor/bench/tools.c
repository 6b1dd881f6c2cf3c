/* Second opinions on the same worker commands: hyperfine's times, and callgrind's counts. */
#include "supervisor/bench/bench.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CALLGRIND_SLOWDOWN = 50 };

/* The first of `text` is looked for on the PATH. */
static strings start_words(const char *text)
{
    strings words = {0};
    words_add(&words, "/usr/bin/env");
    for (size_t length; *text; text += length + (text[length] == ' ')) {
        length = strcspn(text, " ");
        words_add(&words, "%.*s", (int)length, text);
    }
    return words;
}

void bench_require_tool(const char *name, const char *option)
{
    struct tool child = {.timeout_s = options.timeout_s};
    strings words = start_words(name);
    words_add(&words, "--version");
    tool_run(&child, &words);
    if (*child.failure)
        process_fail("%s needs %s on the PATH; Debian's package has that name", option, name);
    tool_free(&child);
}

static json_t *blame(const char *tool, const struct tool *child)
{
    char reason[256];
    sc_set_text(reason, "%s %s", tool, *child->failure ? child->failure : "gave no result");
    return json_pack("{s:o}", "reason", results_string(reason));
}

static char *quote_command(const struct bench_job *job)
{
    strings words = {0};
    bench_add_command(&words, job);
    return words_command(&words);
}

/* Without the worker's folder, which means nothing on another machine. */
static json_t *portable_command(const struct bench_job *job)
{
    struct collector collector = *job->collector;
    struct bench_job portable = *job;
    collector.path = collector.name;
    portable.collector = &collector;
    char *text = quote_command(&portable);
    json_t *command = results_string(text);
    free(text);
    return command;
}

void bench_ask_hyperfine(const struct bench_row *row, unsigned runs)
{
    struct tool child = {.timeout_s = options.timeout_s * runs};
    strings words = start_words("hyperfine --shell=none --style=none --export-json=/dev/stdout");
    words_add(&words, "--runs=%u", runs);
    sc_push(&words, quote_command(&row->job));
    tool_run(&child, &words);

    const char *start = strstr(child.output.items, "{\n");
    json_t *export = start ? json_loads(start, JSON_DISABLE_EOF_CHECK, NULL) : NULL, *times;
    bool has_times =
        !*child.failure && json_unpack(export, "{s:[{s:o}]}", "results", "times", &times) == 0;
    json_object_set_new(row->entry, "hyperfine",
                        has_times ? json_pack("{s:o, s:O}", "command", portable_command(&row->job),
                                              "times_s", times)
                                  : blame("hyperfine", &child));
    json_decref(export);
    tool_free(&child);
}

/* Adds the instructions run within `function`, or in all for NULL, divided by `turns`. */
static void count(const struct bench_row *row, const char *key, const char *function, double turns)
{
    static const char label[] = "== Collected : ";
    struct tool child = {.timeout_s = options.timeout_s * CALLGRIND_SLOWDOWN};
    strings words = start_words("valgrind --tool=callgrind --callgrind-out-file=/dev/null");
    if (function)
        words_add(&words, "--toggle-collect=%s*", function);
    bench_add_command(&words, &row->job);
    tool_run(&child, &words);

    const char *line = *child.failure ? NULL : strstr(child.output.items, label);
    json_int_t total = line ? strtoll(line + strlen(label), NULL, 10) : 0;
    json_t *counts = json_object_get(row->entry, "instructions");
    if (total > 0)
        json_object_set_new(counts, key,
                            function ? json_real((double)total / turns) : json_integer(total));
    else
        json_object_update_new(counts, blame("callgrind", &child));
    tool_free(&child);
}

void bench_count_instructions(const struct bench_row *row)
{
    if (json_object_get(row->entry, "language")) {
        json_object_set_new(
            row->entry, "instructions",
            json_pack("{s:s}", "reason", "a port's count would include its warm-up and compilers"));
        return;
    }
    double stores = bench_mean(row->entry, "stores");
    json_object_set_new(row->entry, "instructions", json_object());
    if (isnan(stores))
        count(row, "total", NULL, 1);
    else
        count(row, "per_store", "sc_loop_with_barrier", stores);
    if (!isnan(bench_mean(row->entry, "raw_store_ns")))
        count(row, "per_raw_store", "sc_loop_without_barrier", stores);
}
