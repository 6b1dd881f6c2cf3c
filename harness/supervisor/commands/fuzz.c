/* sweepcheck fuzz: random programs. */
#include "supervisor/commands/commands.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"
#include "supervisor/trials/guidance.h"
#include "supervisor/trials/search.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum { DEFAULT_SECONDS = 10 };

struct fuzz {
    uint64_t seed, programs;
    bool has_seed;
    double seconds;
    const char *input, *corpus;
    struct guidance *guidance; /* NULL for a blind search */
    struct search search;
    atomic_uint_fast64_t batches;
};

static void parse(struct fuzz *fuzz, int argc, char **argv)
{
    const struct option_form own[] = {
        {"seed", "N", "Which programs to generate (default: a random seed)", &fuzz->has_seed,
         .number = &fuzz->seed, 0, UINT64_MAX},
        {"time", "SECONDS",
         "How long to search each collector, not counting shrinking (default 10)",
         .seconds = &fuzz->seconds},
        {"programs", "N",
         "Run the seed's first N programs, however long it takes unless --time is given",
         .number = &fuzz->programs, 1, INT64_MAX},
        {"corpus", "DIR",
         "Also mutate the traces in DIR, and keep there the programs that reach something new",
         .text = &fuzz->corpus},
        {"input", "FILE",
         "Run the one program that a libFuzzer input stands for, to turn its find into a trace",
         .text = &fuzz->input},
        {0},
    };
    const struct usage usage = {
        .help = "Runs random programs on each collector, and shrinks what it finds.",
        .shared = FOR_SHARDING,
        .own = own,
    };
    options_parse(&usage, argc, argv);
    if (fuzz->corpus && fuzz->input)
        process_fail("--input runs one program, so it cannot go with --corpus");
    if (fuzz->corpus)
        corpus_prepare_folder(fuzz->corpus);
}

static void run_batches(struct runner *runner, size_t thread, void *context)
{
    (void)thread;
    struct fuzz *fuzz = context;
    double searched_s = 0;
    while (searched_s < fuzz->seconds && !pool_is_stopping()) {
        uint64_t batch = fuzz->batches++;
        uint64_t first = options_nth_of_shard(batch) * SC_BATCH_PROGRAMS;
        if (first >= fuzz->programs)
            return;
        runner_begin(runner, fuzz->search.collector, SC_JOB_FUZZ);
        runner->job.seed = fuzz->seed;
        runner->job.first_program = first;
        runner->job.budget = (uint32_t)MIN(SC_BATCH_PROGRAMS, fuzz->programs - first);
        sc_set_text(runner->job.input, "%s", fuzz->input ? fuzz->input : "");
        if (fuzz->guidance)
            guidance_deal(fuzz->guidance, batch, runner);
        search_run(&fuzz->search, runner, &searched_s, fuzz->seconds, UINT64_MAX);
        if (fuzz->guidance)
            guidance_collect(fuzz->guidance, batch, runner);
    }
}

static void tell_progress(char *line, size_t size, size_t finished, void *context)
{
    (void)finished;
    const struct fuzz *fuzz = context;
    snprintf(line, size, "%.0f s  ", sc_now() - fuzz->search.began_at);
    search_tell_progress(&fuzz->search, line, size);
}

/* A known defect is left out, since it would only be found again. */
static void save_corpus(struct fuzz *fuzz, struct corpus *corpus)
{
    guidance_end(fuzz->guidance);
    const json_t *violations = fuzz->search.origin.violations;
    for (size_t index = 0; index < json_array_size(violations); index++) {
        const json_t *violation = json_array_get(violations, index);
        if (json_is_true(json_object_get(violation, "known")))
            continue;
        char *path = words_format("%s/%s", options.out,
                                  json_string_value(json_object_get(violation, "trace")));
        corpus_add_find(corpus, path);
        free(path);
    }
    corpus_write(corpus);
    corpus_tell(corpus);
    corpus_free(corpus);
}

static void fuzz_collector(struct fuzz *fuzz, const struct collector *collector)
{
    char *seed = words_format("%lu", fuzz->seed);
    char *coverage = fuzz->input ? words_format("the input %s", fuzz->input)
                                 : words_format("random programs of seed %s%s", seed,
                                                fuzz->corpus ? ", and mutations of a corpus" : "");
    search_open(&fuzz->search, collector, "fuzz");
    results_set_text(fuzz->search.entry, "seed", fuzz->input ? NULL : seed);
    fuzz->batches = 0;
    struct corpus corpus = {0};
    if (fuzz->corpus) {
        corpus_read(&corpus, fuzz->corpus, collector);
        fuzz->guidance = guidance_new(&corpus, fuzz->seed);
    }
    pool_run(&(struct pool){options.jobs, run_batches, tell_progress, fuzz});
    search_close(&fuzz->search, coverage);
    if (fuzz->corpus)
        save_corpus(fuzz, &corpus);
    if (options.shard_index == 0 && !fuzz->input)
        ledger_try_witnesses(collector);
    free(coverage);
    free(seed);
}

/* Short enough to type. */
static uint32_t fresh_seed(void)
{
    uint32_t seed;
    if (getentropy(&seed, sizeof seed) != 0)
        seed = (uint32_t)getpid();
    return seed;
}

int command_fuzz(int argc, char **argv)
{
    struct fuzz fuzz = {.seed = fresh_seed(), .programs = UINT64_MAX, .seconds = INFINITY};
    parse(&fuzz, argc, argv);
    if (fuzz.input)
        fuzz.programs = 1;
    if (isinf(fuzz.seconds) && fuzz.programs == UINT64_MAX)
        fuzz.seconds = DEFAULT_SECONDS;
    if (!fuzz.has_seed && options.shard_count > 1)
        process_fail("--shard needs --seed, so that all shards draw from the same programs");
    const collectors *used = collector_chosen();
    ledger_open(used);
    if (!fuzz.input)
        printf("seed %lu\n", fuzz.seed);
    fflush(stdout);
    bool has_stopped = false;
    for (size_t i = 0; i < used->count && !has_stopped; i++) {
        fuzz_collector(&fuzz, used->items[i]);
        has_stopped = pool_is_stopping();
    }
    return ledger_close(!has_stopped);
}
