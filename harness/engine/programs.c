/* A program's settings, and its end: back to an empty heap, and into the tally. */
#include "engine/engine.h"

/* The worker has acted on it already, when it started. */
void sc_run_setting(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    engine->channel->progress.program_start += engine->model.now == 1;
}

void sc_run_automatic(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_memory_window *window = &engine->model.program.window;
    engine->adapter.set_automatic(engine->context, op->count);
    if (op->count != window->is_open)
        *window = (struct sc_memory_window){.is_open = op->count,
                                            .first_object = (sc_object)engine->model.objects.count};
    sc_after_call(engine);
}

void sc_run_mode(struct sc_engine *engine, const struct sc_op *op)
{
    const uint32_t modal = SC_GENERATIONS | SC_STEPS;
    struct sc_program *program = &engine->model.program;
    program->mode = op->name;
    program->declares =
        (program->declares & ~modal) | (engine->offer.mode_declares[op->name] & modal);
    engine->adapter.set_mode(engine->context, op->name);
    sc_after_call(engine);
}

/* A trace may have been recorded on a collector that refused other allocations than this one will.
 */
static void expect_refusals(struct sc_engine *engine, const struct sc_op *op)
{
    engine->model.program.has_diverged |= op->count && engine->channel->job.kind == SC_JOB_REPLAY;
}

void sc_run_limit(struct sc_engine *engine, const struct sc_op *op)
{
    expect_refusals(engine, op);
    engine->model.program.heap_limit = op->count;
    engine->adapter.set_heap_limit(engine->context, op->count);
    sc_after_call(engine);
}

void sc_run_fail_allocation(struct sc_engine *engine, const struct sc_op *op)
{
    expect_refusals(engine, op);
    engine->model.program.is_failure_injected = op->count != 0;
    engine->adapter.fail_allocation(engine->context, op->count);
    sc_after_call(engine);
}

/* The interpreter leaves the holds and coroutines, and then calls sc_end_program. */
void sc_run_reset(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    sc_see_hidden_losses(&engine->model);
    engine->inside.times = 0;
    engine->model.program.is_ending = true;
}

static void restore_settings(struct sc_engine *engine)
{
    static const struct sc_op off;
    const struct sc_program *program = &engine->model.program;
    if (program->is_failure_injected)
        sc_run_fail_allocation(engine, &off);
    if (program->heap_limit != engine->offer.heap_limit)
        sc_run_limit(engine, &off);
    if (program->window.is_open)
        sc_run_automatic(engine, &off);
    if (program->is_verifying)
        sc_run_verifying(engine, &off);
    if (program->mode)
        sc_run_mode(engine, &off);
}

static bool drop_the_revived(struct sc_engine *engine)
{
    bool any = false;
    while (sc_declared(engine, SC_RESURRECTION) && sc_take_next_revived(engine, SC_SCRATCH))
        any = true;
    return any;
}

__attribute__((noinline)) static void let_go(struct sc_engine *engine)
{
    restore_settings(engine);
    sc_unpin_all(engine);
    drop_the_revived(engine);
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++)
        if (sc_in_register(engine, reg))
            sc_drop_register(engine, reg);
    sc_model_unroot_stacks(&engine->model);
    if (engine->adapter.reset) {
        engine->adapter.reset(engine->context);
        sc_after_call(engine);
    }
}

void sc_tally_program(struct sc_engine *engine)
{
    const struct sc_program *program = &engine->model.program;
    struct sc_tally *tally = &engine->channel->tally;
    if (engine->counts.is_skipped) {
        tally->variants--;
        return;
    }
    if (*program->doubt)
        sc_set_text(tally->inconclusive_because, "%s", program->doubt);
    tally->controls_run |= program->controls_run;
    tally->controls_seen |= program->controls_seen;
    tally->expected_losses += program->controls_seen != 0;
    tally->inconclusive += *program->doubt != '\0';
    tally->conclusive += sc_model_is_conclusive(&engine->model);
}

void sc_begin_program(struct sc_engine *engine)
{
    struct sc_progress *progress = &engine->channel->progress;
    engine->counts = (struct sc_counts){0};
    engine->model.program.is_verifying = engine->adapter.verify && !engine->adapter.set_verifying;
    progress->broke_earlier |= progress->broke;
    progress->broke = progress->is_exposed = 0;
    progress->program_start = progress->started;
}

void sc_end_program(struct sc_engine *engine)
{
    let_go(engine);
    do {
        if (sc_declared(engine, SC_CONSERVATIVE))
            sc_scrub_stack();
        sc_run_settle(engine, NULL);
    } while (drop_the_revived(engine));
    sc_enforce(engine, sc_judge_leftovers(&engine->model));
    sc_tally_program(engine);
    sc_model_next_program(&engine->model);
    sc_begin_program(engine);
}
