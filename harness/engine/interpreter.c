/* Runs the journal. A hold or a coroutine runs the operations that follow from inside the adapter's
 * own frames, by calling sc_continue again. */
#include "engine/engine.h"

#include <sys/param.h>

static sc_op_runner *const runners[SC_OP_KINDS] = {
#define OPERATION(name, runner, ...) sc_run_##runner,
#include "trace/operations.h"
#undef OPERATION
};

void sc_engine_start(struct sc_engine *engine)
{
    sc_model_reset(&engine->model, &engine->offer);
    sc_begin_program(engine);
    if (engine->adapter.external_bytes)
        engine->external_base = engine->adapter.external_bytes(engine->context);
}

void sc_emit(struct sc_engine *engine, struct sc_op op)
{
    struct sc_channel *channel = engine->channel;
    if (channel->progress.written == channel->job.capacity)
        sc_fatal("a program is limited to %u operations", channel->job.capacity);
    channel->journal[channel->progress.written++] = op;
}

void sc_emit_program_end(struct sc_engine *engine)
{
    sc_emit(engine, (struct sc_op){.kind = SC_OP_AUDIT});
    sc_emit(engine, (struct sc_op){.kind = SC_OP_RESET});
}

void sc_retire_if_due(struct sc_engine *engine)
{
    const struct sc_channel *channel = engine->channel;
    if (channel->progress.written >= MIN(SC_RETIREMENT_OPS, channel->job.capacity / 4) &&
        !engine->is_alone)
        engine->exit(engine, SC_WORKER_RETIRED);
}

static bool applies(struct sc_engine *engine, struct sc_op *op)
{
    const struct sc_job *job = &engine->channel->job;
    const char *problem = sc_op_problem(&engine->model, op);
    if (job->is_lenient && sc_op_uses(op, &job->avoided))
        problem = sc_not_offered;
    op->skipped = problem != NULL;
    if (!problem || job->is_lenient ||
        (engine->model.program.has_diverged && problem != sc_not_offered))
        return !problem;
    struct sc_error error;
    sc_refuse(&error, "cannot run '%s': %s", sc_op_format(&engine->offer, op).text, problem);
    if (!engine->source.abandon || problem == sc_empty_register)
        sc_fatal("%s:%u: %s", job->source, op->line, error.text);
    engine->source.abandon(engine->source.state, error.text);
    return false;
}

static bool applies_beside_overlap(struct sc_engine *engine, struct sc_op *op)
{
    if (sc_can_overlap(engine, op))
        return true;
    engine->counts.was_together_cut_short |=
        engine->overlap.state == SC_TOGETHER && op->kind != SC_OP_JOIN;
    sc_end_overlap(engine);
    return applies(engine, op);
}

static inline void scrub(const struct sc_engine *engine)
{
    if (sc_declared(engine, SC_CONSERVATIVE))
        sc_scrub_stack();
}

static inline void run_next(struct sc_engine *engine)
{
    struct sc_model *model = &engine->model;
    struct sc_channel *channel = engine->channel;
    struct sc_op *op = &channel->journal[channel->progress.started++];
    model->now = channel->progress.started;
    model->thread.collection = SC_RAN_NOTHING;
    if (engine->overlap.state && sc_awaits_weak_load(&engine->overlap, op))
        sc_end_overlap(engine);
    if (!applies(engine, op) || (engine->overlap.state && !applies_beside_overlap(engine, op)))
        return;
    bool is_preempted = engine->overlap.state == SC_ABOUT_TO_PREEMPT;
    uint32_t flags = sc_op_forms[op->kind].flags;
    channel->tally.operations++;
    channel->progress.harness_bytes = sc_model_own_bytes(model, channel->progress.written);
    if (channel->job.narrates)
        sc_narrate_op(engine, op);
    if (engine->watches.old_count)
        sc_catch_up_before(engine, op);
    if (flags & SC_COLLECTS || model->program.heap_limit)
        scrub(engine); /* so that the runner's frame is made on a clean stack */
    if (model->program.mistakes && !(flags & SC_ONLY_READS))
        channel->progress.is_exposed = true;
    runners[op->kind](engine, op);
    if (channel->job.narrates)
        sc_narrate_result(engine, op);
    if (is_preempted)
        sc_make_preempted_call(engine);
}

int sc_engine_continue(struct sc_engine *engine)
{
    const struct sc_progress *progress = &engine->channel->progress;
    const struct sc_model *model = &engine->model;
    sc_after_call(engine);
    while (engine->returning.command == SC_STAY) {
        if (!model->program.is_ending && progress->started < progress->written) {
            run_next(engine);
            continue;
        }
        bool is_nested =
            sc_model_stack(model) || sc_model_top_hold(model) || model->threads.started;
        if (model->program.is_ending && is_nested) {
            sc_unwind(engine);
        } else if (model->program.is_ending) {
            scrub(engine);
            sc_end_program(engine);
        } else if (!engine->source.refill || !engine->source.refill(engine->source.state)) {
            if (is_nested)
                engine->exit(engine, SC_WORKER_DONE);
            return SC_FINISH;
        }
    }
    int command = engine->returning.command;
    engine->returning.command = SC_STAY;
    return command;
}

void sc_run_programs(struct sc_engine *engine, struct sc_source source)
{
    engine->source = source;
    engine->returning = (struct sc_return){.command = SC_STAY, .restored_to = SC_DISCARD};
    if (engine->offer.setting && !engine->channel->progress.written)
        sc_emit(engine, (struct sc_op){.kind = SC_OP_SETTING, .name = engine->offer.setting});
    sc_scrub_stack();
    sc_engine_continue(engine);
}
