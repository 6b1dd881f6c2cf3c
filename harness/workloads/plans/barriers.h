/* The patterns of the barrier loops, and their figures. */
#pragma once

#include "base/array.h"
#include "workloads/workload.h"

enum { STORES = 4096, HUGE_SLOTS = 1 << 20, SLOTS_PER_COPY = 256 };

static const struct sc_form value_form = {.slots = 1, .is_numbered = true};
static const struct sc_form holder_form = {.slots = 2};
static const struct sc_form table_form = {.slots = STORES};
static const struct sc_form huge_form = {.slots = HUGE_SLOTS};

enum pattern { EACH_HOLDER, SAME_SLOT, SCATTERED, COPY };

static inline struct sc_form form_of_target(enum pattern pattern)
{
    return pattern == SAME_SLOT ? holder_form : pattern == SCATTERED ? huge_form : table_form;
}

static inline uint64_t target_bytes(enum pattern pattern)
{
    return sc_form_bytes(form_of_target(pattern)) +
           (pattern == EACH_HOLDER ? STORES * sc_form_bytes(holder_form) : 0);
}

/* One of each for each round, but no raw stores if the loop cannot leave its barrier out, and
 * no empty loops for copies or in a port. */
struct round_times {
    SC_ARRAY(double) stores, raw_stores, empty_loops, minors;
};

static inline void measure_rounds(struct round_times *times)
{
    size_t rounds = times->stores.count;
    double store = sc_percentile(times->stores.items, rounds, 0.5);
    sc_measure("store_ns", store);
    if (times->raw_stores.count) {
        double raw_store = sc_percentile(times->raw_stores.items, rounds, 0.5);
        sc_measure("raw_store_ns", raw_store);
        sc_measure("barrier_ns", store - raw_store);
    }
    if (times->empty_loops.count)
        sc_measure("empty_loop_ns", sc_percentile(times->empty_loops.items, rounds, 0.5));
    if (sc_has_generations())
        sc_measure("minor_s", sc_percentile(times->minors.items, rounds, 0.5));
    sc_measure("stores", (double)rounds * STORES);
}
