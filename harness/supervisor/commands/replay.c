/* sweepcheck replay: saved traces, one told step by step or many as a regression suite. */
#include "supervisor/commands/commands.h"
#include "supervisor/output/as_case.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"
#include "supervisor/trials/bisection.h"
#include "supervisor/trials/controls.h"
#include "supervisor/trials/summary.h"
#include "trace/trace.h"

#include <errno.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>

struct replay {
    const char *drawing, *case_file;
    bool is_quiet, shrinks;
    strings paths;
    collectors used;
    trial_list trials;
    SC_ARRAY(sc_ops) programs; /* one for each trial */
};

static void parse(struct replay *replay, int argc, char **argv)
{
    const struct option_form own[] = {
        {"draw", "FILE", "Draw the heap at the violation, for Graphviz", .text = &replay->drawing},
        {"as-case", "FILE.c", "Also write the trace as a case", .text = &replay->case_file},
        {"shrink", .help = "Shrink the trace if it ends in a violation", &replay->shrinks},
        {"quiet", .help = "Do not tell each step", &replay->is_quiet, .letter = 'q'},
        {0},
    };
    const struct usage usage = {
        .words = "TRACE...",
        .help = "Runs traces again; without -c, each on the collector that its header names.\v"
                "A TRACE may be a folder, which stands for every *.trace below it.",
        .shared = FOR_JUDGING,
        .own = own,
    };
    options_parse(&usage, argc, argv);
    const size_t longest = sizeof((struct sc_job){0}).drawing - 1;
    if (replay->drawing && strlen(replay->drawing) > longest)
        process_fail("--draw takes a path of 1 to %zu bytes", longest);
}

static int by_name(const FTSENT **one, const FTSENT **other)
{
    return strcmp((*one)->fts_name, (*other)->fts_name);
}

static void add_folder(strings *paths, char *folder)
{
    size_t before = paths->count;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_LOGICAL, by_name);
    if (!walk)
        process_fail("%s: %s", folder, strerror(errno));
    for (const FTSENT *file; (file = fts_read(walk));) {
        if (file->fts_info == FTS_DNR || file->fts_info == FTS_ERR)
            process_fail("%s: %s", file->fts_path, strerror(file->fts_errno));
        if (words_end_with(file->fts_name, ".trace") && !files_is_folder(file->fts_path))
            sc_push(paths, words_format("%s", file->fts_path));
    }
    fts_close(walk);
    if (paths->count == before)
        process_fail("%s: the folder holds no *.trace file", folder);
}

static void note_used(collectors *used, struct collector *collector)
{
    SC_EACH (other, used)
        if (*other == collector)
            return;
    sc_push(used, collector);
}

/* `spec` is NULL for the collector that the trace names. */
static void plan_trial(struct replay *replay, const char *path, const char *spec)
{
    struct sc_trace trace;
    struct sc_error error;
    sc_ops ops = {0};
    if (!sc_trace_open(&trace, path, &error))
        process_fail("%s", error.text);
    if (!spec && !*trace.collector)
        process_fail("%s: the trace names no collector; give one with -c", path);
    if (!spec && !collector_is_surely_a_worker(trace.collector))
        process_fail(
            "%s: '%s' does not look like a worker; to run it all the same, give it with -c", path,
            trace.collector);
    struct collector *collector = collector_open(spec ? spec : trace.collector);
    if (!sc_trace_read(&trace, &collector->offer, &ops, &error))
        process_fail("%s", error.text);
    sc_trace_close(&trace);
    note_used(&replay->used, collector);
    sc_push(&replay->programs, ops);
    sc_push(&replay->trials, (struct trial){.collector = collector,
                                            .origin = {.name = path, .stands_alone = true},
                                            .order = replay->trials.count});
}

static void plan(struct replay *replay)
{
    if (!options.words.count)
        process_fail("replay needs a trace, or a folder of traces");
    SC_EACH (word, &options.words) {
        if (files_is_folder(*word))
            add_folder(&replay->paths, *word);
        else
            words_add(&replay->paths, "%s", *word);
    }
    SC_EACH (path, &replay->paths) {
        SC_EACH (spec, &options.collectors)
            plan_trial(replay, *path, *spec);
        if (!options.collectors.count)
            plan_trial(replay, *path, NULL);
    }
    if (replay->trials.count > 1 && (replay->drawing || replay->case_file))
        process_fail("%s takes one trace on one collector",
                     replay->drawing ? "--draw" : "--as-case");
}

static bool narrates(const struct replay *replay)
{
    return replay->trials.count == 1 && !replay->is_quiet;
}

static void replay_trace(struct runner *runner, size_t task, void *context)
{
    struct replay *replay = context;
    struct trial *trial = &replay->trials.items[task];
    runner_begin_replay(runner, trial->collector, &replay->programs.items[task]);
    sc_set_text(runner->job.source, "%s", trial->origin.name);
    sc_set_text(runner->job.drawing, "%s", replay->drawing ? replay->drawing : "");
    runner->job.narrates = narrates(replay);
    trial->is_sought = process_is_bisecting() ? bisection_seeks : NULL;
    trial->context = runner->ops;
    trial_run(trial, runner);
    controls_review(trial, runner_spare(runner));
    trial_close(trial);
    if (!replay->drawing)
        return;
    if (runner->ending.kind == ENDED_VIOLATION)
        printf("The heap is drawn in %s\n", replay->drawing);
    else
        printf("Nothing was drawn: the worker reported no violation\n");
}

static void tell_progress(char *line, size_t size, size_t finished, void *context)
{
    snprintf(line, size, "%zu of %zu traces", finished, ((struct replay *)context)->trials.count);
}

static void print_debugger_command(const char *tool, const struct trial *trial)
{
    printf("  %s ", tool);
    words_quote(stdout, trial->collector->path);
    if (*trial->collector->options) {
        putchar(' ');
        words_quote(stdout, trial->collector->options);
    }
    fputs(" --replay ", stdout);
    words_quote(stdout, trial->origin.name);
    putchar('\n');
}

static void print_outcomes(const struct replay *replay)
{
    if (narrates(replay))
        putchar('\n');
    SC_EACH (trial, &replay->trials)
        if (trial->outcome != OUTCOME_NONE)
            trial_print(trial);
    if (replay->trials.count > 1)
        return;
    puts("\nTo run the worker alone:");
    print_debugger_command("gdb --args", replay->trials.items);
    print_debugger_command("valgrind --leak-check=no", replay->trials.items);
}

static void free_replay(struct replay *replay)
{
    SC_EACH (ops, &replay->programs)
        free(ops->items);
    words_free(&replay->paths);
    free(replay->programs.items);
    free(replay->trials.items);
    free(replay->used.items);
}

int command_replay(int argc, char **argv)
{
    struct replay replay = {0};
    parse(&replay, argc, argv);
    options.shrinks &= replay.shrinks;
    plan(&replay);
    if (replay.case_file)
        as_case_write(replay.case_file, replay.trials.items->collector, replay.programs.items);
    ledger_open(&replay.used);
    bool is_complete = pool_run(&(struct pool){replay.trials.count, replay_trace,
                                               narrates(&replay) ? NULL : tell_progress, &replay});
    print_outcomes(&replay);
    int status = ledger_close(is_complete);
    free_replay(&replay);
    return status;
}
