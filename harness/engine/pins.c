/* Pinning, and checking that what is pinned stays where it was. */
#include "base/random.h"
#include "engine/engine.h"

static uint64_t hashed_location(struct sc_engine *engine, unsigned reg)
{
    return sc_mix(engine->adapter.location(engine->context, reg));
}

void sc_check_pins(struct sc_engine *engine, unsigned reg)
{
    sc_enforce(engine, sc_judge_location(&engine->model, sc_in_register(engine, reg),
                                         hashed_location(engine, reg)));
}

/* A collector may move an object in order to pin it, so the location is taken afterwards. */
void sc_run_pin(struct sc_engine *engine, const struct sc_op *op)
{
    engine->adapter.pin(engine->context, op->count, op->reg);
    sc_after_call(engine);
    sc_object object = sc_in_register(engine, op->reg);
    if (object)
        sc_model_pin(&engine->model, op->count, object, hashed_location(engine, op->reg));
}

void sc_run_unpin(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_model_pinned(model, op->count);
    uint64_t location = sc_mix(engine->adapter.unpin(engine->context, op->count, op->value));
    sc_enforce(engine, sc_judge_location(model, object, location));
    sc_model_set_register(model, op->value, object);
    sc_model_unpin(model, op->count);
    sc_after_call(engine);
    if (sc_in_register(engine, op->value))
        sc_load_register(engine, op->value, op->value);
}

void sc_unpin_all(struct sc_engine *engine)
{
    while (engine->model.pins.count)
        sc_run_unpin(engine, &(struct sc_op){.value = SC_SCRATCH,
                                             .count = (uint32_t)engine->model.pins.count - 1});
}
