/* Allocating, storing and loading. */
#include "common/random.h"
#include "worker/worker.h"

static struct sc_model *const model = &sc_worker.model;
static const struct sc_adapter *const adapter = &sc_worker.adapter;

void sc_drop_register(unsigned reg)
{
    adapter->drop(sc_worker.context, reg);
    sc_model_set_register(model, reg, 0);
    sc_after_call();
}

/* Only a hash is kept, which no scan can take for a pointer. */
static void note_location(unsigned reg, bool is_new)
{
    sc_object object = sc_in_register(reg);
    if (!sc_worker.watches_moves || !object)
        return;
    uint32_t location = (uint32_t)sc_mix(adapter->location(sc_worker.context, reg));
    sc_reserve(&sc_worker.locations, model->objects.count);
    bool has_moved = !is_new && sc_worker.locations.items[object] != location;
    sc_worker.locations.items[object] = location;
    sc_worker.program.moved += has_moved;
    sc_worker.channel->tally.moves += has_moved;
}

bool sc_allocate(unsigned to, unsigned shape, uint32_t elements, uint32_t bytes)
{
    sc_object object = sc_model_new(model, shape, elements);
    sc_model_at(model, object)->payload_bytes = bytes;
    sc_worker.channel->progress.harness_bytes = sc_harness_bytes();
    sc_worker.program.allocated[shape]++;
    sc_worker.channel->tally.watched += !(sc_worker.offer.shapes[shape].traits & SC_UNWATCHED);
    struct sc_allocation allocation = {to, sc_id_of(object), shape, elements, bytes};
    if (!adapter->allocate(sc_worker.context, &allocation)) {
        sc_model_at(model, object)->flags |= SC_IS_STILLBORN | SC_IS_RECLAIMED;
        model->is_stale = true;
        sc_check_allocation_failure(elements, bytes);
        sc_drop_register(to);
        return false;
    }
    sc_model_set_register(model, to, object);
    sc_after_call();
    note_location(to, true);
    if (sc_worker.program.window.is_open)
        sc_count_bytes(sc_bytes_of(object));
    return true;
}

void sc_run_garbage(const struct sc_op *op)
{
    for (uint32_t made = 0; made < op->times; made++)
        if (!sc_allocate(SC_SCRATCH, op->name, op->count, op->amount))
            return;
    sc_drop_register(SC_SCRATCH);
}

struct sc_store sc_store_of(const struct sc_op *op)
{
    sc_object holder = sc_in_register(op->reg);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    struct sc_store store = {
        .path = op->name,
        .holder = op->reg,
        .shape = sc_model_at(model, holder)->shape,
        .size = sc_model_at(model, holder)->size,
        .slot = sc_slot_number(shape, (uint32_t)sc_slot_index(shape, op->slot)),
        .value = op->value,
        .source = op->source,
        .from = op->amount,
        .count = op->count,
    };
    if (op->kind == SC_OP_APPEND || op->kind == SC_OP_CONCAT)
        store.slot = (int32_t)store.size;
    if (op->kind == SC_OP_CONCAT || op->kind == SC_OP_REPLACE)
        store.count = sc_model_at(model, sc_in_register(op->source))->size;
    return store;
}

void sc_run_store(const struct sc_op *op)
{
    struct sc_store store = sc_store_of(op);
    sc_note_store(&store);
    if (adapter->store(sc_worker.context, &store))
        sc_model_store(model, &store);
    else
        sc_check_allocation_failure(store.size + (uint64_t)store.count, 0);
    sc_after_call();
}

/* Another object's id where one was expected means that its memory has been reused. */
static void explain_reading(struct sc_fault *fault, sc_id found)
{
    if (fault->kind != SC_CORRUPTION)
        return;
    if (found == SC_FILLER_ID && fault->object) {
        fault->kind = SC_PREMATURE_SWEEP;
        fault->rule = NULL;
        fault->what = "was reachable, yet its memory was given to a new object";
    } else if (!found) {
        sc_tell("read", "empty");
    } else if (sc_object_of(found) == UINT32_MAX) {
        sc_tell("read", "id %u, which no object of this program has", found);
    } else {
        sc_tell("read", "#%u", sc_object_of(found));
    }
}

/* A load that collects may sweep its own result, which the model hears of only afterwards. */
static void explain_weak_reading(struct sc_fault *fault)
{
    SC_EACH (object, &sc_worker.reclaimed) {
        if (*object == fault->object && fault->kind == SC_CORRUPTION) {
            fault->kind = SC_WEAK_VIOLATION;
            fault->rule = "weak.cleared";
            fault->what = "was reclaimed by the very load that a weak slot gave it to";
        }
    }
}

void sc_load_slot(unsigned to, unsigned holder_register, uint32_t index)
{
    sc_object holder = sc_in_register(holder_register);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    struct sc_load load = {to, holder_register, sc_model_at(model, holder)->shape,
                           sc_slot_number(shape, index)};
    sc_id found = adapter->load(sc_worker.context, &load);
    sc_worker.program.has_diverged |= sc_slot_at(shape, index)->strength != SC_STRONG;
    struct sc_fault fault;
    if (!sc_judge_load(model, holder, index, sc_object_of(found), to, &fault)) {
        fault.holder = fault.kind == SC_PREMATURE_SWEEP ? 0 : holder;
        fault.index = index;
        if (sc_slot_at(shape, index)->strength != SC_STRONG)
            explain_weak_reading(&fault);
        explain_reading(&fault, found);
        sc_handle_fault(&fault);
    }
    sc_after_call();
    note_location(to, false);
}

void sc_run_load(const struct sc_op *op)
{
    const struct sc_offer_shape *shape = sc_model_shape(model, sc_in_register(op->reg));
    sc_load_slot(op->value, op->reg, (uint32_t)sc_slot_index(shape, op->slot));
}

void sc_load_register(unsigned to, unsigned from)
{
    sc_object object = sc_in_register(from);
    struct sc_load load = {to, from, sc_model_at(model, object)->shape, SC_SELF};
    sc_id found = adapter->load(sc_worker.context, &load);
    if (found != sc_id_of(object)) {
        struct sc_fault fault = {.kind = SC_CORRUPTION,
                                 .rule = "heap.intact",
                                 .what = "did not read back",
                                 .object = object};
        explain_reading(&fault, found);
        sc_handle_fault(&fault);
    }
    sc_model_set_register(model, to, object);
    sc_after_call();
    note_location(to, false);
}

void sc_run_identity(const struct sc_op *op)
{
    uint64_t identity = adapter->identity(sc_worker.context, op->reg);
    sc_object object = sc_in_register(op->reg);
    if (sc_model_is(model, object, SC_HAS_IDENTITY) &&
        sc_model_at(model, object)->identity != identity)
        sc_handle_fault(&(struct sc_fault){.kind = SC_CORRUPTION,
                                           .rule = "heap.identity",
                                           .what = "changed its identity",
                                           .object = object});
    sc_model_at(model, object)->flags |= SC_HAS_IDENTITY;
    sc_model_at(model, object)->identity = identity;
    sc_after_call();
}

void sc_run_finalizer(unsigned reg, bool revives)
{
    sc_object object = sc_in_register(reg);
    sc_model_add_finalizer(model, object, revives);
    adapter->add_finalizer(sc_worker.context, reg, sc_id_of(object), revives);
    sc_after_call();
}

sc_id sc_run_take_revived(unsigned to)
{
    sc_id id;
    sc_worker.program.has_diverged = true;
    do { /* past those of earlier programs */
        sc_drop_register(to);
        id = adapter->take_revived(sc_worker.context, to);
        sc_after_call();
    } while (id && id <= sc_worker.id_base);
    sc_object object = sc_object_of(id);
    if (!object)
        return 0;
    if (object == UINT32_MAX || !sc_model_is(model, object, SC_IS_REVIVED))
        sc_report(SC_FINALIZER_VIOLATION, "finalizer.keeps",
                  "a finalizer revived an object with id %u, which is not the one it was for", id);
    sc_model_set_register(model, to, object);
    sc_model_take_revived(model, object);
    return id;
}
