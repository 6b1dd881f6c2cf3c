/* The adapter's calls into the harness, which go to the engine or to the benchmark. */
#include "worker/worker.h"
#include "workloads/benchmark.h"

#include <stdarg.h>

static struct sc_engine engine;

struct sc_engine *sc_process_engine(void)
{
    return &engine;
}

void sc_fatal(const char *format, ...)
{
    struct sc_error *error = &engine.channel->progress.error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
    engine.exit(&engine, SC_WORKER_ERROR);
    __builtin_unreachable();
}

void sc_reclaimed(sc_id id)
{
    if (sc_benchmark.on_reclaimed)
        sc_benchmark.on_reclaimed(id);
    else if (!sc_is_benchmark())
        sc_note_event(&engine, SC_WAS_RECLAIMED, id);
}

void sc_finalized(sc_id id)
{
    if (!sc_is_benchmark())
        sc_note_event(&engine, SC_WAS_FINALIZED, id);
}

void sc_collected(enum sc_collection collection)
{
    if (sc_is_benchmark())
        sc_hear_of_collection(collection);
    else if (!sc_is_in_collect())
        sc_note_event(&engine, SC_HAS_COLLECTED, collection);
}

void sc_may_collect(void)
{
    if (sc_has_turn() && engine.inside.times)
        sc_reach_collection_point(&engine);
}

int sc_continue(void)
{
    return sc_benchmark.on_continue ? sc_benchmark.on_continue() : sc_engine_continue(&engine);
}

unsigned sc_gap(void)
{
    return sc_engine_gap(&engine);
}

void sc_ran_in(unsigned tier)
{
    engine.proof.reported |= tier < SC_MAX_TIERS ? 1U << tier : 1U << SC_MAX_TIERS;
}
