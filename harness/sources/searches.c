/* The worker's side of `fuzz` and `exhaust`. Both count programs in the tally's `variants`, and go
 * on from there in a fresh worker. */
#include "base/clock.h"
#include "sources/generator/generator.h"
#include "sources/sources.h"

#include <stdlib.h>

enum { REFILLS_PER_LOOK_AT_CLOCK = 32 };

struct fuzzer {
    struct sc_generator *generator;
    uint32_t refills;
};

static bool is_out_of_time(const struct sc_job *job)
{
    return job->deadline_s > 0 && sc_now() >= job->deadline_s;
}

/* A program that is long, judges RSS or breaks an obligation is the last of its batch, and has a
 * worker to itself. */
static enum sc_theme theme_of(uint64_t number)
{
    static const enum sc_theme turns[] = {SC_FLOOD, SC_LARGE_CROWD, SC_RAW_STORES, SC_FLOOD,
                                          SC_FLOOD, SC_LARGE_CROWD, SC_FLOOD,      SC_FLOOD};
    bool is_last = (number + 1) % SC_BATCH_PROGRAMS == 0;
    return is_last ? turns[number / SC_BATCH_PROGRAMS % SC_COUNT(turns)] : SC_SMALL_PROGRAM;
}

static bool refill_at_random(void *state)
{
    struct fuzzer *fuzzer = state;
    struct sc_generator *g = fuzzer->generator;
    struct sc_channel *channel = g->engine->channel;
    if (!g->is_in_program) {
        channel->tally.is_complete = channel->tally.variants >= channel->job.budget;
        if (channel->tally.is_complete || is_out_of_time(&channel->job))
            return false;
        sc_retire_if_due(g->engine);
        uint64_t number = channel->job.first_program + channel->tally.variants;
        if (theme_of(number) != SC_SMALL_PROGRAM && channel->progress.written > 1)
            g->engine->exit(g->engine, SC_WORKER_RETIRED);
        channel->tally.variants++;
        /* A program depends on the seed and its own number alone. */
        struct sc_choices choices = {.random_state =
                                         sc_mix(sc_mix(channel->job.seed + 1) + number)};
        sc_generator_start(g, choices, theme_of(number));
    }
    if (++fuzzer->refills % REFILLS_PER_LOOK_AT_CLOCK == 0 && is_out_of_time(&channel->job))
        sc_generator_cut_short(g);
    sc_generate(g);
    return true;
}

void sc_run_fuzzer(struct sc_engine *engine)
{
    struct fuzzer fuzzer = {sc_generator_new(engine), 0};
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
