/* Finalizers, and the objects that they revive. */
#include "engine/engine.h"

void sc_run_finalizer(struct sc_engine *engine, const struct sc_op *op)
{
    bool revives = op->kind == SC_OP_REVIVER;
    sc_object object = sc_in_register(engine, op->reg);
    sc_model_add_finalizer(&engine->model, object, revives);
    engine->adapter.add_finalizer(engine->context, op->reg, sc_model_id(&engine->model, object),
                                  revives);
    sc_after_call(engine);
}

void sc_run_due_finalizers(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    if (engine->adapter.run_finalizers) {
        engine->adapter.run_finalizers(engine->context);
        sc_after_call(engine);
    }
}

sc_id sc_take_next_revived(struct sc_engine *engine, unsigned to)
{
    sc_id id;
    engine->model.program.has_diverged = true;
    do { /* past those of earlier programs */
        sc_drop_register(engine, to);
        id = engine->adapter.take_revived(engine->context, to);
        sc_after_call(engine);
    } while (id && id <= engine->model.history.id_base);
    sc_enforce(engine, !id || sc_judge_revived(&engine->model, id, to));
    return id;
}

void sc_run_take_revived(struct sc_engine *engine, const struct sc_op *op)
{
    sc_take_next_revived(engine, op->value);
}
