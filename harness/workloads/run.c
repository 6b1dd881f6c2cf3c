/* A benchmark's start, and its requests to the collector. */
#include "base/clock.h"
#include "workloads/benchmark.h"
#include "workloads/usage.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#define WORKLOAD(identifier, ...) sc_workload_fn sc_registers_##identifier;
#include "workloads/list.h"
#undef WORKLOAD

static struct program {
    sc_workload_fn *through_registers, *native[SC_NATIVE_VARIANTS];
} programs[SC_WORKLOAD_COUNT] = {
#define WORKLOAD(identifier, ...) {.through_registers = sc_registers_##identifier},
#include "workloads/list.h"
#undef WORKLOAD
};

static unsigned native_variant;

struct sc_benchmark sc_benchmark;

bool sc_is_benchmark(void)
{
    return sc_benchmark.chosen.workload != NULL;
}

bool sc_is_watching(void)
{
    const struct sc_workload *workload = sc_benchmark.chosen.workload;
    return !workload || !workload->summary ||
           workload == &sc_workloads[SC_WORKLOAD_floating_garbage];
}

bool sc_is_native(void)
{
    return sc_benchmark.is_native;
}

size_t sc_fixed_heap_bytes(void)
{
    sc_benchmark.takes_heap_size = true;
    return sc_benchmark.heap_size;
}

uint32_t sc_workload_threads(void)
{
    return sc_benchmark.chosen.threads ? sc_benchmark.chosen.threads : 1;
}

static const struct program *chosen_program(void)
{
    return &programs[sc_benchmark.chosen.workload - sc_workloads];
}

void sc_offer_native(unsigned workload, unsigned variant, sc_workload_fn *start)
{
    programs[workload].native[variant] = start;
}

void sc_choose_native_variant(unsigned variant)
{
    if (sc_is_native() && (variant >= SC_NATIVE_VARIANTS || !chosen_program()->native[variant]))
        sc_fatal("the workloads were not compiled for variant %u", variant);
    native_variant = variant;
}

void sc_parse_benchmark(int count, char **arguments)
{
    struct sc_error error;
    if (!sc_parse_workload(count > 0 ? arguments[0] : "", false, &sc_benchmark.chosen, &error))
        errx(2, "%s", error.text);
    for (int next = 1; next < count; next++) {
        uint64_t *bytes = strcmp(arguments[next], "--heap-limit") == 0  ? &sc_benchmark.heap_limit
                          : strcmp(arguments[next], "--heap-size") == 0 ? &sc_benchmark.heap_size
                                                                        : NULL;
        if (strcmp(arguments[next], "--timeline") == 0)
            sc_benchmark.wants_timeline = true;
        else if (!bytes || ++next == count || !sc_parse_number(arguments[next], INT64_MAX, bytes))
            errx(2, "after its workload, --bench takes only --heap-limit BYTES, --heap-size BYTES "
                    "and --timeline");
    }
    if (sc_benchmark.heap_limit && sc_benchmark.heap_size)
        errx(2, "give --heap-limit or --heap-size, not both");
    sc_adopt_orphans();
}

void sc_read_benchmark_options(void)
{
    static const char *const ways[] = {
        "native benchmarks use the adapter's port or native.h, if any",
        "registers benchmarks use the adapter's calls", NULL};
    sc_benchmark.wants_registers = sc_option("through", ways) != 0;
    sc_benchmark.is_native =
        !sc_benchmark.wants_registers && sc_is_benchmark() && chosen_program()->native[0];
}

void sc_run_benchmark(const struct sc_adapter *adapter, void *context, const struct sc_offer *offer)
{
    sc_benchmark.adapter = adapter;
    sc_benchmark.context = context;
    sc_benchmark.offer = offer;
    if (sc_benchmark.heap_limit && !adapter->set_heap_limit)
        sc_skip_workload("the adapter cannot set a heap limit");
    if (sc_benchmark.heap_size && !sc_benchmark.takes_heap_size)
        sc_skip_workload("the adapter cannot fix its heap's size");
    if (adapter->set_automatic)
        adapter->set_automatic(sc_benchmark.context, true);
    if (sc_benchmark.heap_limit)
        adapter->set_heap_limit(sc_benchmark.context, sc_benchmark.heap_limit);
    sc_benchmark.is_ported = !sc_benchmark.wants_registers && sc_port_has_workload();
    sc_benchmark.is_paced =
        !adapter->set_automatic && !sc_benchmark.is_native && !sc_benchmark.is_ported;

    sc_workload_fn *program = sc_benchmark.is_native ? chosen_program()->native[native_variant]
                                                     : chosen_program()->through_registers;
    if (sc_benchmark.is_ported)
        sc_run_port();
    else
        program(sc_benchmark.context, sc_benchmark.chosen.size);
    sc_sum_up_work();
    sc_end_benchmark("pass", NULL);
}

enum sc_collection sc_request(enum sc_request request)
{
    if (sc_benchmark_has(SC_CONSERVATIVE))
        sc_scrub_stack();
    sc_benchmark.is_collecting = true;
    sc_time_pause();
    enum sc_collection collection = sc_benchmark.adapter->collect(sc_benchmark.context, request);
    sc_pause_ended();
    sc_benchmark.is_collecting = false;
    sc_count_collection(collection);
    return collection;
}

bool sc_has_generations(void)
{
    return sc_benchmark_has(SC_GENERATIONS);
}

double sc_timed_minor(void)
{
    double start = sc_now();
    sc_request(sc_has_generations() ? SC_COLLECT_MINOR : SC_COLLECT_MAJOR);
    return sc_now() - start;
}

void sc_age_everything(void)
{
    for (uint32_t round = 0; round <= sc_benchmark.offer->minors_to_promote; round++)
        sc_timed_minor();
}

void sc_collect_everything(void)
{
    for (uint32_t round = 0; round < sc_benchmark.offer->majors_to_settle; round++)
        sc_request(SC_COLLECT_MAJOR);
}

void sc_suspend_automatic_collection(void)
{
    sc_benchmark.is_paced = false;
    if (sc_benchmark.adapter->set_automatic)
        sc_benchmark.adapter->set_automatic(sc_benchmark.context, false);
}

uint32_t *sc_new_numbers(size_t count)
{
    uint32_t *numbers = calloc(count, sizeof *numbers);
    if (!numbers)
        sc_out_of_memory();
    return numbers;
}

void sc_skip_workload(const char *reason)
{
    sc_end_benchmark("skip", reason);
}

void sc_wrong_answer(const char *complaint)
{
    char reason[200];
    sc_set_text(reason, "wrong answer: %s", complaint);
    sc_end_benchmark("fail", reason);
}

void sc_out_of_memory(void)
{
    sc_end_benchmark("fail", "out of memory");
}
