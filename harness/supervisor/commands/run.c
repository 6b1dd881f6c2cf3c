/* sweepcheck run: the cases, on each collector. */
#include "supervisor/commands/commands.h"
#include "supervisor/commands/doctor.h"
#include "supervisor/commands/selection.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/trials/controls.h"
#include "supervisor/trials/footprint.h"
#include "supervisor/trials/summary.h"

#include <stdlib.h>
#include <string.h>

struct run {
    bool is_thorough, wants_footprint;
    uint64_t variants; /* 0 for each case's own budget */
    trial_list trials;
    size_t failures;
};

static void parse(struct run *run, int argc, char **argv)
{
    const struct option_form own[] = {
        {"thorough", .help = "Run every variant of each case, not a sample", &run->is_thorough},
        {"variants", "N", "Run at most this many variants of each case", .number = &run->variants,
         1, UINT32_MAX},
        {"footprint", .help = "Measure each collector's RSS, as a run with no PATTERN does",
         &run->wants_footprint},
        {0},
    };
    const struct usage usage = {
        .words = "[PATTERN...]",
        .help = "Runs the cases on each collector; without -c, on all that are installed.\v"
                "A PATTERN is a family, a case's name or FAMILY/NAME, and may be a glob.",
        .shared = FOR_SHARDING,
        .own = own,
    };
    options_parse(&usage, argc, argv);
}

static void plan(struct run *run, const collectors *used)
{
    selection_check(&options.words, used);
    SC_EACH (collector, used)
        SC_EACH (entry, &(*collector)->cases)
            if (selection_has(&options.words, entry->name))
                sc_push(&run->trials,
                        (struct trial){
                            .collector = *collector,
                            .definition = entry,
                            .origin = {.name = entry->name, .is_case = true, .rule = entry->rule},
                            .order = run->trials.count,
                        });
    if (!run->trials.count)
        process_fail("there is no case to run: none was linked into the worker");
}

static void run_case(struct runner *runner, size_t task, void *context)
{
    struct run *run = context;
    struct trial *trial = &run->trials.items[task];
    trial_run_case(trial, runner,
                   run->is_thorough && !run->variants ? UINT32_MAX : (uint32_t)run->variants);
    controls_review(trial, runner);
    trial_close(trial);
    process_lock();
    run->failures += trial->has_unexpected;
    process_unlock();
}

static void tell_progress(char *line, size_t size, size_t finished, void *context)
{
    const struct run *run = context;
    snprintf(line, size, "%zu of %zu cases, %zu failed", finished, run->trials.count,
             run->failures);
    if (finished < run->trials.count)
        sc_append_text(line, size, "  %s", run->trials.items[finished].collector->spec);
}

static size_t family_length(const struct trial *trial)
{
    return strcspn(trial->origin.name, "/") + 1;
}

/* A shard gets whole families, since a family in which nothing is conclusive fails the run. */
static void keep_own_shard(trial_list *trials)
{
    size_t family = 0, kept = 0;
    for (size_t i = 0; i < trials->count; i++) {
        struct trial trial = trials->items[i];
        const struct trial *next = i + 1 < trials->count ? &trials->items[i + 1] : &trial;
        if (family % options.shard_count == options.shard_index)
            trials->items[kept++] = trial;
        if (next->collector != trial.collector ||
            strncmp(next->origin.name, trial.origin.name, family_length(&trial)) != 0)
            family++;
    }
    trials->count = kept;
}

/* The figures of a collector that loses objects would mean nothing. */
static void measure_footprints(const trial_list *trials, const collectors *used)
{
    SC_EACH (collector, used) {
        bool is_sound = true;
        SC_EACH (trial, trials)
            is_sound &= trial->collector != *collector || !trial->has_defect;
        if (is_sound)
            footprint_measure(*collector);
    }
}

int command_run(int argc, char **argv)
{
    struct run run = {0};
    parse(&run, argc, argv);
    const collectors *used = collector_chosen();
    plan(&run, used);
    keep_own_shard(&run.trials);
    ledger_open(used);
    double began = sc_now();
    if (options.shard_index == 0)
        doctor_check_quickly(used);
    bool is_complete = pool_run(&(struct pool){run.trials.count, run_case, tell_progress, &run});
    SC_EACH (collector, used)
        if (is_complete && !options.words.count && options.shard_index == 0)
            ledger_try_witnesses(*collector);
    if (is_complete && (run.wants_footprint || !options.words.count) && options.shard_index == 0)
        measure_footprints(&run.trials, used);
    summary_print(&run.trials, used, sc_now() - began);
    free(run.trials.items);
    return ledger_close(is_complete);
}
