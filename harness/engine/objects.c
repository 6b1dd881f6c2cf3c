/* Allocating, storing and loading. */
#include "base/random.h"
#include "engine/engine.h"

void sc_drop_register(struct sc_engine *engine, unsigned reg)
{
    if (sc_is_putting_off(&engine->overlap))
        sc_put_off(engine, (struct sc_call){SC_CALL_DROP, .reg = reg});
    else
        engine->adapter.drop(engine->context, reg);
    sc_model_set_register(&engine->model, reg, 0);
    sc_after_call(engine);
}

void sc_run_drop(struct sc_engine *engine, const struct sc_op *op)
{
    sc_drop_register(engine, op->value);
}

/* Only a hash is kept, which no scan can take for a pointer. */
static void note_location(struct sc_engine *engine, unsigned reg, bool is_new)
{
    sc_object object = sc_in_register(engine, reg);
    if (engine->overlap.state)
        return;
    if (object && engine->model.pins.count)
        sc_check_pins(engine, reg);
    if (!engine->watches_moves || !object)
        return;
    uint32_t location = (uint32_t)sc_mix(engine->adapter.location(engine->context, reg));
    sc_reserve(&engine->locations, engine->model.objects.count);
    bool has_moved = !is_new && engine->locations.items[object] != location;
    engine->locations.items[object] = location;
    engine->counts.moved += has_moved;
    engine->channel->tally.moves += has_moved;
}

sc_object sc_conceive(struct sc_engine *engine, unsigned shape, uint32_t elements, uint32_t bytes)
{
    struct sc_model *model = &engine->model;
    struct sc_channel *channel = engine->channel;
    sc_object object = sc_model_new(model, shape, elements);
    sc_model_at(model, object)->payload_bytes = bytes;
    channel->progress.harness_bytes = sc_model_own_bytes(model, channel->progress.written);
    channel->tally.watched += !(engine->offer.shapes[shape].traits & SC_UNWATCHED);
    return object;
}

static void miscarry(struct sc_engine *engine, sc_object object)
{
    struct sc_model_object *refused = sc_model_at(&engine->model, object);
    refused->flags |= SC_IS_STILLBORN | SC_IS_RECLAIMED;
    engine->model.is_stale = true;
    sc_handle_refusal(engine, refused->size, refused->payload_bytes);
}

void sc_welcome(struct sc_engine *engine, sc_object object, unsigned reg)
{
    sc_after_call(engine);
    note_location(engine, reg, true);
    if (engine->model.program.window.is_open)
        sc_count_bytes(engine, sc_model_bytes_of(&engine->model, object));
}

static bool allocate(struct sc_engine *engine, unsigned to, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_conceive(engine, op->name, op->count, op->amount);
    struct sc_allocation allocation = {to, sc_model_id(model, object), op->name, op->count,
                                       op->amount};
    if (!(sc_is_putting_off(&engine->overlap)
              ? sc_put_off(engine, (struct sc_call){SC_CALL_ALLOCATE, .allocation = allocation})
              : engine->adapter.allocate(engine->context, &allocation))) {
        miscarry(engine, object);
        sc_drop_register(engine, to);
        return false;
    }
    sc_model_set_register(model, to, object);
    sc_welcome(engine, object, to);
    return true;
}

void sc_run_new(struct sc_engine *engine, const struct sc_op *op)
{
    allocate(engine, op->value, op);
}

void sc_run_garbage(struct sc_engine *engine, const struct sc_op *op)
{
    unsigned own = SC_SCRATCH + (engine->overlap.state == SC_TOGETHER ? engine->overlap.author : 0);
    for (uint32_t made = 0; made < op->times; made++)
        if (!allocate(engine, own, op))
            return;
    sc_drop_register(engine, own);
}

bool sc_call_store(struct sc_engine *engine, const struct sc_store *store)
{
    struct sc_store own = sc_store_for_adapter(&engine->offer, *store);
    if (sc_is_putting_off(&engine->overlap))
        return sc_put_off(engine, (struct sc_call){SC_CALL_STORE, .store = own});
    sc_ask_for_proof(engine, &engine->offer.paths[store->path]);
    bool has_room = engine->adapter.store(engine->context, &own);
    sc_take_proof(engine);
    return has_room;
}

static void make_holder(struct sc_engine *engine, struct sc_store *store)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_conceive(engine, store->shape, 0, 0);
    store->id = sc_model_id(model, object);
    if (!sc_call_store(engine, store)) {
        miscarry(engine, object);
        return;
    }
    /* The key or the value may be in the holder's register, so that is written last. */
    uint32_t index = sc_store_index(sc_model_shape(model, object), store->slot);
    sc_model_set_slot(model, object, index, sc_in_register(engine, store->source));
    sc_model_set_slot(model, object, index + 1, sc_in_register(engine, store->value));
    sc_model_set_register(model, store->holder, object);
    sc_welcome(engine, object, store->holder);
}

void sc_run_store(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    struct sc_store store = sc_model_store_of(model, op);
    bool is_old_to_young =
        model->program.is_verifying && engine->offer.paths[op->name].flags & SC_NO_BARRIER &&
        sc_declared(engine, SC_GENERATIONS) && sc_in_register(engine, op->value) &&
        sc_is_old(engine, op->reg) && !sc_is_old(engine, op->value);
    sc_model_note_store(model, &store, is_old_to_young);
    engine->channel->progress.broke = model->program.mistakes;
    if (engine->offer.paths[op->name].flags & SC_MAKES_HOLDER)
        make_holder(engine, &store);
    else if (sc_call_store(engine, &store))
        sc_model_store(model, &store);
    else
        sc_handle_refusal(engine, store.size + (uint64_t)store.count, 0);
    sc_after_call(engine);
}

static void put_off_load(struct sc_engine *engine, struct sc_load load, sc_object expected,
                         bool is_weak)
{
    sc_put_off(engine, (struct sc_call){is_weak ? SC_CALL_WEAK_LOAD : SC_CALL_LOAD, .load = load,
                                        .expected = expected});
    sc_model_set_register(&engine->model, load.to, is_weak ? 0 : expected);
    engine->model.program.has_diverged |= is_weak;
}

static void load_by(struct sc_engine *engine, const struct sc_offer_path *path, unsigned to,
                    unsigned holder, uint32_t index)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_in_register(engine, holder);
    struct sc_load load = {to,
                           holder,
                           sc_model_at(model, object)->shape,
                           sc_slot_number(sc_model_shape(model, object), index),
                           path ? path->own : SC_PLAIN_LOAD,
                           path ? path->tier : 0};
    if (sc_is_putting_off(&engine->overlap)) {
        put_off_load(engine, load, sc_model_edge(model, object, index)->target,
                     sc_slot_at(sc_model_shape(model, object), index)->strength != SC_STRONG);
        return;
    }
    sc_id found = engine->adapter.load(engine->context, &load);
    sc_take_proof(engine);
    sc_enforce(engine, sc_judge_load(model, object, index, found, to));
    sc_after_call(engine);
    note_location(engine, to, false);
}

void sc_load_slot(struct sc_engine *engine, unsigned to, unsigned holder, uint32_t index)
{
    load_by(engine, NULL, to, holder, index);
}

static uint32_t index_of(const struct sc_engine *engine, const struct sc_op *load)
{
    const struct sc_offer_shape *shape =
        sc_model_shape(&engine->model, sc_in_register(engine, load->reg));
    return (uint32_t)sc_slot_index(shape, load->slot);
}

void sc_run_load(struct sc_engine *engine, const struct sc_op *op)
{
    sc_load_slot(engine, op->value, op->reg, index_of(engine, op));
}

void sc_run_get(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    const struct sc_offer_path *path = &engine->offer.paths[op->name];
    uint32_t index = index_of(engine, op);
    if (path->flags & SC_NO_BARRIER) {
        sc_model_note_raw_load(
            model, sc_model_edge(model, sc_in_register(engine, op->reg), index)->target);
        engine->channel->progress.broke = model->program.mistakes;
        /* What it gives may be no address at all. */
        engine->channel->progress.is_exposed |= model->program.mistakes != 0;
    }
    sc_ask_for_proof(engine, path);
    load_by(engine, path, op->value, op->reg, index);
}

void sc_load_register(struct sc_engine *engine, unsigned to, unsigned from)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_in_register(engine, from);
    struct sc_load load = {to, from, sc_model_at(model, object)->shape, SC_SELF,
                           .path = SC_PLAIN_LOAD};
    if (sc_is_putting_off(&engine->overlap)) {
        put_off_load(engine, load, object, false);
        return;
    }
    sc_id found = engine->adapter.load(engine->context, &load);
    sc_enforce(engine, sc_judge_register(model, object, found));
    sc_model_set_register(model, to, object);
    sc_after_call(engine);
    note_location(engine, to, false);
}

void sc_run_alias(struct sc_engine *engine, const struct sc_op *op)
{
    sc_load_register(engine, op->value, op->reg);
}

void sc_run_identity(struct sc_engine *engine, const struct sc_op *op)
{
    uint64_t identity = engine->adapter.identity(engine->context, op->reg);
    sc_enforce(engine,
               sc_judge_identity(&engine->model, sc_in_register(engine, op->reg), identity));
    sc_after_call(engine);
}
