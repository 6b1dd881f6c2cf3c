/* What the files of `sweepcheck bench` and `sweepcheck experiment` share. Results are built as the
 * JSON that docs/results.md describes. */
#pragma once

#include "supervisor/bench/student.h"
#include "supervisor/output/results.h"
#include "supervisor/process/tool.h"
#include "workloads/catalog.h"

/* ---- sample.c: one run of a workload ---- */

/* What a size means to a heap: the most that it may grow to, or what it has from start to end. */
enum bench_heap { BENCH_CEILING, BENCH_FIXED, BENCH_HEAPS };

struct bench_job {
    const struct collector *collector;
    struct sc_sized_workload work;
    enum bench_heap heap;
    uint64_t heap_bytes; /* 0 leaves the heap to the collector */
    double timeout_s;    /* 0 for --timeout */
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

json_t *bench_spell_estimate(struct student_estimate estimate);
/* It may overwrite the values. */
json_t *bench_estimate(double *values, size_t count, enum student_kind kind);
void bench_summarize(json_t *entry);

/* The measures that have ratios, and then NULL. */
extern const char *const bench_compared[];
void bench_compare(json_t *entry, const json_t *baseline);
/* The mean logarithm of the rounds' ratios. False if a round has none. */
bool bench_log_ratio(const json_t *entry, const json_t *baseline, const char *measure,
                     struct student_mean *mean);

/* ---- heap.c, overhead.c, tools.c: each adds a key to entries that have passed ---- */

struct bench_row {
    struct bench_job job;
    json_t *entry;
};
typedef SC_ARRAY(struct bench_row) bench_rows;

extern const char *const bench_curve_keys[BENCH_HEAPS];
/* NULL if the entry has no such curve. */
json_t *bench_points(const json_t *entry, enum bench_heap heap);
void bench_draw_heap_curves(const bench_rows *rows, enum bench_heap heap, unsigned runs);
void bench_add_overheads(const bench_rows *rows, unsigned runs);
/* Exits if the program is not installed. */
void bench_require_tool(const char *name, const char *option);
void bench_ask_hyperfine(const struct bench_row *row, unsigned runs);
void bench_count_instructions(const struct bench_row *row);

/* ---- overall.c ---- */

/* The array `overall`, from each workload's rows. */
json_t *bench_overall(const bench_rows *workloads, size_t count);

/* ---- print.c ---- */

void bench_print(const bench_rows *rows);
void bench_print_overall(const json_t *overall);
