/* Blocks. As in a hold, the operations that follow run inside the adapter's frame, in its gaps. The
 * model goes ahead to the next gap, since the frame does not come back before it. */
#include "engine/engine.h"

static void run_ahead(struct sc_engine *engine, unsigned value)
{
    engine->is_gap_due = sc_model_run_block(&engine->model, value);
    engine->channel->progress.broke = engine->model.program.mistakes;
}

void sc_run_block(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    const struct sc_offer_path *block = &engine->offer.paths[op->name];
    sc_object holder = block->allocates
                           ? sc_conceive(engine, sc_first_shape_of(block), op->count, 0)
                           : sc_in_register(engine, op->reg);
    struct sc_block_call call = {block->own,
                                 block->tier,
                                 op->value,
                                 {op->reg, sc_model_id(model, holder), sc_first_shape_of(block),
                                  sc_model_at(model, holder)->size, 0}};
    uint32_t below = sc_model_at(model, sc_model_stack(model))->top_hold;
    sc_model_enter_block(model, op, holder);
    run_ahead(engine, op->value);
    sc_ask_for_proof(engine, block);
    engine->adapter.run_block(engine->context, &call);
    sc_take_proof(engine);
    if (engine->is_gap_due)
        sc_fatal("the block '%s' left out a gap of its steps",
                 sc_offer_name(&engine->offer, SC_PATH_NAMES, op->name));
    sc_after_call(engine);
    sc_enforce(engine, sc_judge_end_of_hold(model, below));
    if (block->allocates)
        sc_welcome(engine, holder, op->reg);
    sc_load_register(engine, op->reg, op->reg);
}

unsigned sc_engine_gap(struct sc_engine *engine)
{
    if (!engine->is_gap_due)
        sc_fatal("the adapter called sc_gap where the steps of no block have a gap");
    engine->is_gap_due = false;
    const struct sc_offer_path *block = engine->proof.path;
    sc_take_proof(engine);
    unsigned value = (unsigned)sc_engine_continue(engine);
    /* The runtime may have changed the frame's tier meanwhile, and the block may say so. */
    engine->proof = (struct sc_proof){.path = block, .reported = block ? 1U << block->tier : 0};
    return value;
}

void sc_run_proceed(struct sc_engine *engine, const struct sc_op *op)
{
    run_ahead(engine, op->value);
    engine->returning.command = op->value;
}

void sc_abandon_block(struct sc_engine *engine)
{
    sc_run_proceed(engine, &(struct sc_op){.value = SC_NIL});
}
