/* What the files of `sweepcheck bench` and `sweepcheck experiment` share. Results are built as the
 * JSON that docs/results.md describes. */
#pragma once

#include "supervisor/output/results.h"
#include "supervisor/process/tool.h"
#include "workloads/catalog.h"

/* ---- sample.c: one run of a workload ---- */

struct bench_job {
    const struct collector *collector;
    struct sc_sized_workload work;
    uint64_t heap_limit;
    double timeout_s; /* 0 for --timeout */
    bool wants_timeline;
};

void bench_add_command(strings *words, const struct bench_job *job);
/* Each gives a new object with `outcome`, and either `reason`, or `sample`, `timeline` and more. */
json_t *bench_run(const struct bench_job *job);
json_t *bench_run_words(strings *words, double timeout_s, bool wants_timeline);

/* "" if it is absent. */
const char *bench_text(const json_t *object, const char *key);
bool bench_passed(const json_t *result);
bool bench_failed(const json_t *result); /* a skip is neither */
/* Copies the key if it is there. */
void bench_copy(json_t *to, const json_t *from, const char *key);
/* Runs the job and adds to the entry's `samples`, unless the entry has failed. A failure empties
 * them, and sets its `outcome` and `reason`. */
void bench_add_sample(json_t *entry, const struct bench_job *job);

/* ---- statistics.c ---- */

/* NAN if it is absent. */
double bench_number(const json_t *object, const char *key);
double bench_mean(const json_t *entry, const char *measure);

/* The mean with its 95% interval, by Student's t. The geometric one works on logarithms. */
json_t *bench_estimate(const double *values, size_t count, bool is_geometric);
void bench_summarize(json_t *entry);
void bench_compare(json_t *entry, const json_t *baseline);

/* ---- heap.c, tools.c: each adds a key to entries that have passed ---- */

struct bench_row {
    struct bench_job job;
    json_t *entry;
};
typedef SC_ARRAY(struct bench_row) bench_rows;

void bench_draw_heap_curves(const bench_rows *rows, unsigned runs);
/* Exits if the program is not installed. */
void bench_require_tool(const char *name, const char *option);
void bench_ask_hyperfine(const struct bench_row *row, unsigned runs);
void bench_count_instructions(const struct bench_row *row);

/* ---- print.c ---- */

void bench_print(const bench_rows *rows);
