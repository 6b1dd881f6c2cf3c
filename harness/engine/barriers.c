/* Barriers apart from their stores, and verifiers. */
#include "engine/engine.h"

void sc_run_announce(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    struct sc_store store = sc_model_store_of(model, op);
    store.path = (unsigned)sc_find_raw_path(&engine->offer, store.shape, op->slot);
    sc_model_amend_raw_store(model, &store);
    engine->channel->progress.broke = model->program.mistakes;
    store = sc_store_for_adapter(&engine->offer, store);
    engine->adapter.announce(engine->context, &store);
    sc_model_note_announcement(model, sc_in_register(engine, op->reg));
    sc_after_call(engine);
}

void sc_run_unprotect(struct sc_engine *engine, const struct sc_op *op)
{
    sc_object holder = sc_in_register(engine, op->reg);
    engine->adapter.unprotect(engine->context, op->reg);
    sc_model_at(&engine->model, holder)->flags |= SC_IS_UNPROTECTED;
    sc_model_note_announcement(&engine->model, holder);
    sc_after_call(engine);
}

void sc_run_verifying(struct sc_engine *engine, const struct sc_op *op)
{
    engine->model.program.unannounced.holder = 0;
    if (engine->adapter.set_verifying) {
        engine->model.program.is_verifying = op->count;
        engine->adapter.set_verifying(engine->context, op->count);
    }
    sc_after_call(engine);
}

void sc_run_verify(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    struct sc_model *model = &engine->model;
    if (!model->program.is_verifying) {
        sc_doubt(model, "the verifier was not started");
        return;
    }
    enum sc_verdict verdict = engine->adapter.verify(engine->context);
    struct sc_raw_store edge = model->program.unannounced;
    sc_after_call(engine);
    sc_enforce(engine, sc_judge_verifier(model, verdict, edge));
    if (verdict != SC_VERIFIED)
        sc_narrate_expected_loss(engine);
}
