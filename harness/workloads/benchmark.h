/* A worker that runs one workload, with no model and no journal:
 *
 *     WORKER [KEY=VALUE,...] --bench NAME[:size=N,threads=N] [--timeline]
 *            [--heap-limit BYTES | --heap-size BYTES]
 *
 * It prints its result as one line of JSON, for the sweepcheck command or for a person. */
#pragma once

#include "sweepcheck/port.h"
#include "trace/paths.h"
#include "workloads/catalog.h"
#include "workloads/workload.h"

/* A process runs one workload, and the calls of workload.h have no context. */
struct sc_benchmark {
    const struct sc_adapter *adapter;
    void *context;
    const struct sc_offer *offer;
    const struct sc_port *port; /* may be NULL */
    bool is_collecting;

    struct sc_sized_workload chosen; /* no workload unless this worker is a benchmark */
    uint64_t heap_limit, heap_size;
    bool takes_heap_size; /* the adapter has asked for it */
    bool wants_timeline, wants_registers, is_native, is_ported, has_plain_pointers;
    bool is_paced; /* the collector has no trigger of its own, so the harness asks for majors */
    uint64_t peak_live_bytes;

    /* A workload may take these calls from the adapter. */
    void (*on_reclaimed)(sc_id id);
    int (*on_continue)(void);
};

extern struct sc_benchmark sc_benchmark;

static inline bool sc_benchmark_has(uint32_t ability)
{
    return sc_benchmark.offer->abilities & ability;
}

/* run.c */
void sc_parse_benchmark(int count, char **arguments);
void sc_read_benchmark_options(void);
__attribute__((noreturn)) void sc_run_benchmark(const struct sc_adapter *adapter, void *context,
                                                const struct sc_offer *offer);
enum sc_collection sc_request(enum sc_request request);

/* ports/driver.c */
bool sc_port_has_workload(void);
void sc_run_port(void);

/* clocks.c */
void sc_hear_of_collection(enum sc_collection collection); /* from the adapter */
void sc_count_collection(enum sc_collection collection);
void sc_time_pause(void); /* until sc_pause_ended() */
void sc_sum_up_work(void);

/* output.c. `reason` is NULL for a pass. */
void sc_note(const char *key, double value);
void sc_discard_column(const char *table, const char *column);
__attribute__((noreturn)) void sc_end_benchmark(const char *outcome, const char *reason);
