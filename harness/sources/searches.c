/* The worker's side of `fuzz` and `exhaust`. Both count programs in the tally's `variants`, and go
 * on from there in a fresh worker. */
#include "base/clock.h"
#include "sources/generator/generator.h"
#include "sources/observer.h"
#include "sources/sources.h"

#include <stdlib.h>
#include <sys/param.h>

enum { REFILLS_PER_LOOK_AT_CLOCK = 32 };

struct fuzzer {
    struct sc_generator *generator;
    struct sc_observer observer;
    uint32_t refills;
};

static bool is_out_of_time(const struct sc_job *job)
{
    return job->deadline_s > 0 && sc_now() >= job->deadline_s;
}

/* A program that is long, judges RSS or breaks an obligation is the last of its batch, and has a
 * worker to itself. */
static bool is_last_of_batch(uint64_t number)
{
    return (number + 1) % SC_BATCH_PROGRAMS == 0;
}

/* How much work the program's large counts may take; 0 if it has none. The more work, the
 * rarer it is. Those that leave a grown heap come just before a batch's last. */
static uint32_t work_for_counts(uint64_t number)
{
    enum { PERIOD = 16, HEAVY_PROGRAMS = 6 };
    uint64_t place = number % SC_BATCH_PROGRAMS,
             first_heavy = SC_BATCH_PROGRAMS - 1 - HEAVY_PROGRAMS;
    if (place >= first_heavy) {
        uint64_t turn = number / SC_BATCH_PROGRAMS * HEAVY_PROGRAMS + place - first_heavy + 1;
        return (1U << 17) << MIN(MAX(__builtin_ctzll(turn), 2) - 2, 4);
    }
    return (place + 1) % PERIOD ? 0 : (1U << 9) << __builtin_ctzll((place + 1) / PERIOD);
}

static struct sc_plan plan_program(struct sc_channel *channel, uint64_t number)
{
    static const enum sc_theme turns[] = {SC_FLOOD, SC_LARGE_CROWD, SC_RAW_STORES, SC_FLOOD,
                                          SC_FLOOD, SC_LARGE_CROWD, SC_FLOOD,      SC_FLOOD};
    struct sc_guide *guide = channel->job.is_guided ? &channel->guide : NULL;
    if (is_last_of_batch(number))
        return (struct sc_plan){.theme = turns[number / SC_BATCH_PROGRAMS % SC_COUNT(turns)]};
    if (guide && guide->tried < guide->untried)
        return (struct sc_plan){SC_MUTATION, 0, guide, &guide->specimens[guide->tried++]};
    if (work_for_counts(number))
        return (struct sc_plan){.theme = SC_COUNTS, work_for_counts(number)};
    if (guide && guide->count && number % 2)
        return (struct sc_plan){.theme = SC_MUTATION, .guide = guide};
    return (struct sc_plan){.theme = SC_SMALL_PROGRAM};
}

static bool start_program(struct fuzzer *fuzzer)
{
    struct sc_engine *engine = fuzzer->generator->engine;
    struct sc_channel *channel = engine->channel;
    sc_observer_finish(&fuzzer->observer);
    channel->tally.is_complete = channel->tally.variants >= channel->job.budget;
    if (channel->tally.is_complete || is_out_of_time(&channel->job))
        return false;
    sc_retire_if_due(engine);
    uint64_t number = channel->job.first_program + channel->tally.variants;
    if (is_last_of_batch(number) && channel->progress.written > 1)
        engine->exit(engine, SC_WORKER_RETIRED);
    channel->tally.variants++;
    struct sc_plan plan = plan_program(channel, number);
    if (channel->job.is_guided && (plan.theme == SC_SMALL_PROGRAM || plan.theme == SC_MUTATION))
        sc_observer_start(&fuzzer->observer, engine, plan.unchanged);
    /* Mutations aside, a program depends on the seed and its own number alone. */
    struct sc_choices choices = {.random_state = sc_mix(sc_mix(channel->job.seed + 1) + number)};
    sc_generator_start(fuzzer->generator, choices, plan);
    return true;
}

static bool refill_at_random(void *state)
{
    struct fuzzer *fuzzer = state;
    struct sc_generator *g = fuzzer->generator;
    if (fuzzer->observer.is_on)
        sc_observe(&fuzzer->observer);
    if (!g->is_in_program && !start_program(fuzzer))
        return false;
    if (++fuzzer->refills % REFILLS_PER_LOOK_AT_CLOCK == 0 &&
        is_out_of_time(&g->engine->channel->job))
        sc_generator_cut_short(g);
    sc_generate(g);
    return true;
}

void sc_run_fuzzer(struct sc_engine *engine)
{
    struct fuzzer fuzzer = {.generator = sc_generator_new(engine)};
    sc_run_programs(engine, (struct sc_source){refill_at_random, NULL, &fuzzer});
    free(fuzzer.generator);
}

static bool refill_in_order(void *state)
{
    struct sc_engine *engine = state;
    struct sc_channel *channel = engine->channel;
    const struct sc_job *job = &channel->job;
    sc_retire_if_due(engine);
    channel->tally.is_complete = !sc_walk_next(&channel->walk, &job->space, job->part, job->parts);
    if (channel->tally.is_complete)
        return false;
    channel->tally.variants++;
    for (uint32_t position = 0; position < channel->walk.length; position++)
        sc_emit(engine, *sc_walk_op(&channel->walk, position));
    sc_emit_program_end(engine);
    return true;
}

void sc_run_exhaustively(struct sc_engine *engine)
{
    if (engine->channel->tally.variants == 0)
        engine->channel->walk.length = engine->channel->walk.branches = 0;
    sc_run_programs(engine, (struct sc_source){refill_in_order, NULL, engine});
}
