/* Chooses a workload's driver, warms the port up, and checks its answers. */
#include "workloads/ports/driver.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/rss.h"
#include "workloads/benchmark.h"

#include <ctype.h>
#include <string.h>

enum { WARM_UP_LAPS = 5 };

/* A port has a workload if it has the step that is named here. */
static const struct driver {
    sc_driver_fn *drive;
    const char *program, *step;
} drivers[SC_WORKLOAD_COUNT] = {
    [SC_WORKLOAD_gcbench] = {sc_drive_gcbench, "GcBench", "finish"},
    [SC_WORKLOAD_binary_trees] = {sc_drive_binary_trees, "BinaryTrees", "finish"},
    [SC_WORKLOAD_churn] = {sc_drive_churn, "Churn", "finish"},
    [SC_WORKLOAD_barrier_young_to_young] = {sc_drive_young_to_young, "Barriers", "storeEach"},
    [SC_WORKLOAD_barrier_old_to_young] = {sc_drive_old_to_young, "Barriers", "storeEach"},
    [SC_WORKLOAD_barrier_old_to_old] = {sc_drive_old_to_old, "Barriers", "storeEach"},
    [SC_WORKLOAD_barrier_same_slot] = {sc_drive_same_slot, "Barriers", "storeEach"},
    [SC_WORKLOAD_barrier_scattered] = {sc_drive_scattered, "Barriers", "scatter"},
    [SC_WORKLOAD_barrier_copy] = {sc_drive_copy, "Barriers", "copy"},
    [SC_WORKLOAD_lru_cache] = {sc_drive_lru_cache, "LruCache", "finish"},
    [SC_WORKLOAD_fragmentation] = {sc_drive_fragmentation, "Fragmentation", "finish"},
    [SC_WORKLOAD_spike] = {sc_drive_spike, "Spike", "idle"},
    [SC_WORKLOAD_threads_private] = {sc_drive_threads_private, "ThreadsPrivate", "finish"},
    [SC_WORKLOAD_threads_shared] = {sc_drive_threads_shared, "ThreadsShared", "finish"},
};

static const struct driver *chosen_driver(void)
{
    return &drivers[sc_benchmark.chosen.workload - sc_workloads];
}

static bool is_label(const char *text)
{
    if (!text || !*text || strlen(text) > SC_MAX_NAME)
        return false;
    while (*text && isascii(*text) && (isalnum(*text) || strchr(" +#-.", *text)))
        text++;
    return !*text;
}

void sc_offer_port(const struct sc_port *port)
{
    if (!port->find || !port->call)
        sc_fatal("the adapter's port must supply find and call");
    if (!is_label(port->language) || !is_label(port->bridge))
        sc_fatal("the adapter's port must name its language and its bridge, each in up to %d "
                 "letters, digits, spaces and +#-.",
                 SC_MAX_NAME);
    sc_benchmark.port = port;
}

bool sc_port_has_workload(void)
{
    const struct driver *driver = chosen_driver();
    return sc_benchmark.port && driver->drive &&
           sc_find_step(&(struct sc_lap){.program = driver->program}, driver->step).handle;
}

/* The port is asked once for each, so that its look-ups leave nothing in the timed lap's heap. */
struct sc_step sc_find_step(const struct sc_lap *lap, const char *name)
{
    static SC_ARRAY(struct sc_step) known;
    SC_EACH (step, &known)
        if (strcmp(step->name, name) == 0)
            return *step;
    void *handle = sc_benchmark.port->find(sc_benchmark.context, lap->program, name);
    sc_push(&known, (struct sc_step){lap->program, name, handle});
    return known.items[known.count - 1];
}

void sc_take_found_step(const struct sc_step *step, uint32_t first, uint32_t second,
                        uint32_t answer)
{
    if (!step->handle)
        sc_fatal("the adapter's port lacks the step %s.%s", step->program, step->name);
    uint32_t given = sc_benchmark.port->call(sc_benchmark.context, step->handle, first, second);
    if (given != answer) {
        char complaint[160];
        sc_set_text(complaint, "%s.%s(%u, %u) gave %u, not %u", step->program, step->name, first,
                    second, given, answer);
        sc_wrong_answer(complaint);
    }
}

void sc_take_step(const struct sc_lap *lap, const char *name, uint32_t first, uint32_t second,
                  uint32_t answer)
{
    struct sc_step step = sc_find_step(lap, name);
    sc_take_found_step(&step, first, second, answer);
}

void sc_lap_starts(const struct sc_lap *lap)
{
    if (lap->is_timed) {
        sc_measure("warm_up_peak_rss_bytes", (double)sc_peak_rss());
        sc_work_starts(false);
    }
}

void sc_lap_checkpoint(const struct sc_lap *lap, uint64_t live_bytes)
{
    if (lap->is_timed)
        sc_checkpoint(live_bytes);
}

void sc_lap_done(const struct sc_lap *lap)
{
    if (lap->is_timed)
        sc_work_done();
}

/* Compilers have threads of their own. Sleeps until the process is idle, or a second has passed. */
static void let_compilers_finish(void)
{
    enum { NAP_NS = 20000000, MOST_NAPS = 50, IDLE_ONE_IN = 20 };
    for (unsigned nap = 0; nap < MOST_NAPS; nap++) {
        double before = sc_read_clock(CLOCK_PROCESS_CPUTIME_ID);
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
        if (sc_read_clock(CLOCK_PROCESS_CPUTIME_ID) - before < 1e-9 * NAP_NS / IDLE_ONE_IN)
            return;
    }
}

/* The warm-up is a fixed amount of work, so that the heap which it leaves does not depend on the
 * machine's speed. No collection follows it, since one on request may shrink the heap below its
 * stock size. */
void sc_run_port(void)
{
    const struct driver *driver = chosen_driver();
    struct sc_lap warm_up = {driver->program, sc_benchmark.chosen.workload->quick_size, false};
    for (unsigned lap = 0; lap < WARM_UP_LAPS; lap++) {
        driver->drive(&warm_up);
        let_compilers_finish();
    }
    driver->drive(&(struct sc_lap){driver->program, sc_benchmark.chosen.size, true});
}
