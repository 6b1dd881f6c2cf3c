/* What a workload may call, apart from its heap. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An object's layout. It is a constant wherever speed matters, so a native header folds it away.
 * It has a slot, a number or both. */
struct sc_form {
    uint32_t slots;
    bool is_numbered;
};

enum sc_heap_feature {
    SC_HEAP_ONE_OBJECT, /* the form is a single object, and not a tree of narrower ones */
    SC_HEAP_RAW_STORES,
    SC_HEAP_COPIES,
};

/* It lies outside the heap, as the start of whatever it cleans up. `run` uses no object. */
struct sc_finalizer {
    void (*run)(struct sc_finalizer *finalizer);
};

static inline uint64_t sc_form_bytes(struct sc_form form)
{
    return ((uint64_t)form.slots + form.is_numbered) * sizeof(void *);
}

/* An adapter whose inline code depends on its options has the workloads compiled once for each
 * variant (see native.cmake), and chooses one before sc_serve(). */
enum { SC_NATIVE_VARIANTS = 4 };
typedef void sc_workload_fn(void *context, uint32_t size);
void sc_offer_native(unsigned workload, unsigned variant, sc_workload_fn *start);
void sc_choose_native_variant(unsigned variant);

/* SC_WORKLOAD starts the clocks. The workload stops them, so that its last check costs nothing. */
void sc_work_starts(bool has_plain_pointers);
void sc_work_done(void);

/* How many threads are to share the work. While several run, they may call only what ends the run.
 */
uint32_t sc_workload_threads(void);

/* Says how many bytes the workload needs now. Only a timeline run pays for a reading of RSS. */
void sc_checkpoint(uint64_t live_bytes);

/* Adds to the sample, or to a column of one of the timeline's tables. */
void sc_measure(const char *key, double value);
void sc_tabulate(const char *table, const char *column, double value);

/* Zeroed, and outside the heap. The caller frees them. */
uint32_t *sc_new_numbers(size_t count);

/* By nearest rank. Sorts the values, of which there must be some. */
double sc_percentile(double *values, size_t count, double share);

/* Requests to the collector. The first is a major where there are no generations. */
double sc_timed_minor(void);
void sc_age_everything(void);
void sc_collect_everything(void);
void sc_suspend_automatic_collection(void);
bool sc_has_generations(void);

/* Like sc_out_of_memory(), each ends the run, which then gives no figure. */
__attribute__((noreturn)) void sc_skip_workload(const char *reason);
__attribute__((noreturn)) void sc_wrong_answer(const char *complaint);

static inline void sc_verify_answer(bool is_right, const char *complaint)
{
    if (!is_right)
        sc_wrong_answer(complaint);
}
