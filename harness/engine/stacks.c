/* Holds and coroutines. */
#include "engine/engine.h"

void sc_run_hold(struct sc_engine *engine, const struct sc_op *op)
{
    /* No address has its top bits set, so this takes the pointer out of the address space. */
    static const uintptr_t disguise = UINT64_C(0xa5a5) << 48;
    struct sc_model *model = &engine->model;
    bool is_hidden = op->kind == SC_OP_HIDE;
    model->program.controls_run |= (uint32_t)is_hidden << op->name;
    model->program.has_diverged |= is_hidden;
    uint32_t below = sc_model_at(model, sc_model_stack(model))->top_hold;
    sc_model_hold(model, sc_in_register(engine, op->reg), op->name, is_hidden);
    sc_model_set_register(model, op->reg, 0);
    engine->adapter.hold(engine->context,
                         &(struct sc_hold){op->reg, op->name, is_hidden ? disguise : 0});
    sc_after_call(engine);
    if (engine->adapter.release)
        return;
    sc_enforce(engine, sc_judge_end_of_hold(model, below));
    int restored_to = engine->returning.restored_to;
    if (restored_to != SC_DISCARD)
        sc_load_register(engine, (unsigned)restored_to, (unsigned)restored_to);
}

static void see_hidden_loss(struct sc_model *model, const struct sc_model_hold *hold)
{
    if (hold->is_hidden && sc_model_is(model, hold->edge.target, SC_IS_RECLAIMED))
        model->program.controls_seen |= 1U << hold->place;
}

void sc_see_hidden_losses(struct sc_model *model)
{
    SC_EACH (hold, &model->holds)
        see_hidden_loss(model, hold);
}

void sc_run_release(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    const struct sc_model_hold *top = sc_model_top_hold(model);
    see_hidden_loss(model, top);
    if (top->is_hidden)
        sc_drop_register(engine, op->value);
    struct sc_model_hold hold = sc_model_release(model);
    if (!hold.is_hidden)
        sc_model_set_register(model, op->value, hold.edge.target);
    if (!engine->adapter.release) {
        engine->returning.command = engine->returning.restored_to =
            hold.is_hidden ? SC_DISCARD : op->value;
        return;
    }
    engine->adapter.release(engine->context, op->value);
    sc_after_call(engine);
    sc_load_register(engine, op->value, op->value);
}

void sc_run_resume(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    size_t running = model->thread.running.count;
    sc_model_resume(model, sc_in_register(engine, op->reg));
    if (model->is_lawless) {
        sc_model_note_mistake(model, SC_CONTROL_STACK);
        engine->channel->progress.broke = model->program.mistakes;
        /* A collector may refuse even to switch to a stack that it does not know. */
        engine->channel->progress.is_exposed = true;
    }
    engine->adapter.resume(engine->context, op->reg);
    sc_after_call(engine);
    sc_enforce(engine, sc_judge_end_of_resume(model, running));
}

void sc_run_suspend(struct sc_engine *engine, const struct sc_op *op)
{
    sc_model_suspend(&engine->model, op->kind == SC_OP_RETURN);
    engine->returning.command = op->kind == SC_OP_RETURN ? SC_FINISH : SC_YIELD;
}

void sc_unwind(struct sc_engine *engine)
{
    const struct sc_model_hold *top = sc_model_top_hold(&engine->model);
    if (top && top->is_block)
        sc_abandon_block(engine);
    else if (top)
        sc_run_release(engine, &(struct sc_op){.value = SC_SCRATCH});
    else if (sc_model_stack(&engine->model))
        sc_run_suspend(engine, &(struct sc_op){.kind = SC_OP_RETURN});
    else
        sc_unwind_threads(engine);
}
