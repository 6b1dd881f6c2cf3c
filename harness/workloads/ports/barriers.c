#include "workloads/plans/barriers.h"

#include "base/clock.h"
#include "workloads/ports/driver.h"

#include <stdlib.h>

struct loop {
    enum pattern pattern;
    bool has_young_holders, has_old_values;
};

static const struct {
    const char *store, *raw_store, *count;
} steps[] = {
    [EACH_HOLDER] = {"storeEach", "storeEachRaw", "countEach"},
    [SAME_SLOT] = {"storeEach", "storeEachRaw", "countEach"},
    [SCATTERED] = {"scatter", "scatterRaw", "countScattered"},
    [COPY] = {"copy", NULL, "countCopied"},
};

static double time_step(const struct sc_step *step, uint32_t turns, uint32_t round)
{
    double start = sc_now();
    sc_take_found_step(step, turns, round, turns);
    return sc_now() - start;
}

/* Entering a runtime can take as long as all of the stores, so a loop of no turns is subtracted. */
static double nanoseconds_per_store(const struct sc_step *step, uint32_t round)
{
    time_step(step, 0, round);
    double entry = time_step(step, 0, round);
    return (time_step(step, STORES, round) - entry) * 1e9 / STORES;
}

/* No statement of these languages stops a compiler from merging stores into one slot. So that
 * pattern is a table whose every slot has the same holder. */
static void make_target(const struct sc_lap *lap, enum pattern pattern)
{
    if (pattern == EACH_HOLDER || pattern == SAME_SLOT)
        sc_take_step(lap, "makeHolders", STORES, pattern == SAME_SLOT ? 1 : STORES, 0);
    else
        sc_take_step(lap, "makeArray", form_of_target(pattern).slots, 0, 0);
}

static void run_round(const struct sc_lap *lap, struct loop loop, uint32_t round,
                      struct round_times *times)
{
    const char *count = steps[loop.pattern].count, *raw_name = steps[loop.pattern].raw_store;
    struct sc_step store = sc_find_step(lap, steps[loop.pattern].store);
    struct sc_step raw_store = raw_name ? sc_find_step(lap, raw_name) : (struct sc_step){0};
    uint32_t number = (loop.has_old_values ? round % 2 : round) + 1;
    if (loop.has_young_holders)
        make_target(lap, loop.pattern);
    sc_take_step(lap, loop.has_old_values ? "takeOldValue" : "makeValue", number, 0, 0);
    if (loop.pattern == COPY)
        sc_take_step(lap, "makeSource", STORES, 0, 0);
    sc_take_step(lap, count, number, round, 0);
    sc_push(&times->stores, nanoseconds_per_store(&store, round));
    if (raw_store.handle)
        sc_push(&times->raw_stores, nanoseconds_per_store(&raw_store, round));
    sc_take_step(lap, "dropValue", 0, 0, 0);
    if (lap->is_timed)
        sc_push(&times->minors, sc_timed_minor());
    sc_take_step(lap, count, number, round, STORES);
}

static void drive(const struct sc_lap *lap, struct loop loop)
{
    struct round_times times = {0};
    sc_lap_starts(lap);
    make_target(lap, loop.pattern);
    sc_take_step(lap, "makeOldValues", 0, 0, 0);
    if (lap->is_timed) {
        sc_suspend_automatic_collection();
        /* With its stock settings, a runtime may promote later than its adapter declares. */
        sc_collect_everything();
        sc_age_everything();
    }
    for (uint32_t round = 0; round < lap->size; round++)
        run_round(lap, loop, round, &times);
    if (lap->is_timed)
        measure_rounds(&times);
    sc_lap_checkpoint(lap, target_bytes(loop.pattern));
    sc_lap_done(lap);
    free(times.stores.items);
    free(times.raw_stores.items);
    free(times.minors.items);
}

void sc_drive_young_to_young(const struct sc_lap *lap)
{
    drive(lap, (struct loop){EACH_HOLDER, .has_young_holders = true});
}

void sc_drive_old_to_young(const struct sc_lap *lap)
{
    drive(lap, (struct loop){.pattern = EACH_HOLDER});
}

void sc_drive_old_to_old(const struct sc_lap *lap)
{
    drive(lap, (struct loop){EACH_HOLDER, .has_old_values = true});
}

void sc_drive_same_slot(const struct sc_lap *lap)
{
    drive(lap, (struct loop){.pattern = SAME_SLOT});
}

void sc_drive_scattered(const struct sc_lap *lap)
{
    drive(lap, (struct loop){.pattern = SCATTERED});
}

void sc_drive_copy(const struct sc_lap *lap)
{
    drive(lap, (struct loop){.pattern = COPY});
}
