/* Objects, edges and roots, and how each operation changes them. */
#include "model/model.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void sc_model_reset(struct sc_model *model, const struct sc_offer *offer)
{
    model->offer = offer;
    model->objects.count = model->edges.count = model->holds.count = 0;
    model->thread.running.count = model->anchored.count = model->finalizable.count = 0;
    model->active.count = model->doomed.count = model->suspects.count = model->lost.count = 0;
    model->search.waiters.count = model->proven.count = model->pins.count = 0;
    model->announced.count = model->collection_times.count = model->deletions.count = 0;
    model->program =
        (struct sc_program){.declares = offer->abilities, .heap_limit = offer->heap_limit};
    model->thread.amendable.made_at = model->free_hold = 0;
    model->is_lawless = model->is_stale = false;
    memset(model->registers, 0, sizeof model->registers);
    /* Index 0 of each pool stands for "none". */
    sc_push(&model->objects, (struct sc_model_object){0});
    sc_push(&model->edges, (struct sc_edge){0});
    sc_push(&model->holds, (struct sc_model_hold){0});
}

void sc_model_next_program(struct sc_model *model)
{
    struct sc_history *history = &model->history;
    if (sc_model_declares(model, SC_BUFFER_TOTAL))
        history->reported_bytes += sc_model_unreclaimed_reports(model);
    history->id_base += (sc_id)model->objects.count;
    if (history->id_base > SC_FILLER_ID / 2) { /* only libFuzzer keeps a worker this long */
        history->id_base = 0;
        history->leftovers.count = 0;
        history->has_reused_ids = true;
    }
    sc_model_reset(model, model->offer);
}

int64_t sc_model_unreclaimed_reports(const struct sc_model *model)
{
    int64_t bytes = 0;
    SC_EACH (object, &model->objects)
        bytes += object->flags & SC_IS_RECLAIMED ? 0 : object->reported_bytes;
    return bytes;
}

#define ARRAYS_OF(model)                                                                           \
    {                                                                                              \
        (model)->objects.items, (model)->edges.items, (model)->holds.items,                        \
            (model)->thread.running.items, (model)->anchored.items, (model)->finalizable.items,    \
            (model)->active.items, (model)->doomed.items, (model)->suspects.items,                 \
            (model)->lost.items, (model)->search.visits.items, (model)->search.waiters.items,      \
            (model)->search.doubtful.items, (model)->proven.items, (model)->announced.items,       \
            (model)->collection_times.items, (model)->reclaimed.items, (model)->finalized.items,   \
            (model)->history.leftovers.items, (model)->pins.items, (model)->claims.table,          \
            (model)->deletions.items                                                               \
    }

uint64_t sc_model_malloc_bytes(const struct sc_model *model)
{
    void *arrays[] = ARRAYS_OF(model);
    uint64_t bytes = 0;
    for (size_t i = 0; i < SC_COUNT(arrays); i++)
        bytes += malloc_usable_size(arrays[i]);
    return bytes;
}

void sc_model_free(struct sc_model *model)
{
    void *arrays[] = ARRAYS_OF(model);
    for (size_t i = 0; i < SC_COUNT(arrays); i++)
        free(arrays[i]);
    *model = (struct sc_model){0};
}

static void refer(struct sc_model *model, sc_object target)
{
    sc_model_at(model, target)->referrers++;
}

static void unrefer(struct sc_model *model, sc_object target)
{
    sc_model_at(model, target)->referrers--;
    model->is_stale |= target != 0;
}

static bool keeps(const struct sc_offer_slot *slot)
{
    return slot->strength == SC_STRONG || slot->strength == SC_EPHEMERON_VALUE;
}

static uint32_t take_edges(struct sc_model *model, uint32_t count)
{
    size_t first = model->edges.count;
    sc_reserve(&model->edges, first + count);
    memset(model->edges.items + first, 0, count * sizeof(struct sc_edge));
    model->edges.count += count;
    return (uint32_t)first;
}

sc_object sc_model_new(struct sc_model *model, unsigned shape, uint32_t elements)
{
    const struct sc_offer_shape *kind = &model->offer->shapes[shape];
    sc_object object = (sc_object)model->objects.count;
    uint32_t edges = take_edges(model, kind->named_count + elements);
    sc_push(&model->objects, (struct sc_model_object){
                                 .edges = edges,
                                 .size = elements,
                                 .capacity = elements,
                                 .born_at = model->now,
                                 .shape = (uint8_t)shape,
                                 .born_on = model->threads.current,
                                 .flags = kind->traits & SC_UNPROTECTED ? SC_IS_UNPROTECTED : 0,
                             });
    sc_push(&model->active, object);
    model->program.allocated[shape]++;
    return object;
}

void sc_model_set_register(struct sc_model *model, unsigned reg, sc_object object)
{
    sc_object dropped = model->registers[reg];
    refer(model, object);
    unrefer(model, dropped);
    model->registers[reg] = object;
    if (sc_model_is(model, dropped, SC_ENDS_PROOF))
        sc_model_move_end_of_proof(model, dropped);
}

static void change_keepers(struct sc_model *model, sc_object holder, sc_object from, sc_object to)
{
    struct sc_model_object *dropped = sc_model_at(model, from);
    if (dropped->keeper == holder) {
        dropped->keeper = 0;
        if ((dropped->flags & (SC_IS_PROVEN | SC_ENDS_PROOF)) == SC_IS_PROVEN)
            sc_model_forget_proofs(model);
    }
    if (to && !sc_model_at(model, to)->keeper)
        sc_model_at(model, to)->keeper = holder;
}

void sc_model_set_slot(struct sc_model *model, sc_object holder, uint32_t index, sc_object target)
{
    struct sc_edge *edge = sc_model_edge(model, holder, index);
    const struct sc_offer_slot *slot = sc_slot_at(sc_model_shape(model, holder), index);
    if (keeps(slot)) {
        refer(model, target);
        unrefer(model, edge->target);
    }
    if (model->program.cycle.is_on && slot->strength == SC_STRONG && edge->target &&
        edge->made_at < model->program.cycle.stopped_at[0])
        sc_push(&model->deletions, (struct sc_edge){edge->target, model->now});
    if (slot->strength == SC_STRONG)
        change_keepers(model, holder, edge->target, target);
    else if (slot->strength == SC_EPHEMERON_KEY && target)
        sc_model_at(model, target)->flags |= SC_WAS_KEY;
    *edge = (struct sc_edge){target, model->now};
}

/* New elements are empty. */
static void resize(struct sc_model *model, sc_object holder, uint32_t size)
{
    uint32_t named = sc_model_shape(model, holder)->named_count;
    struct sc_model_object *object = sc_model_at(model, holder);
    for (; object->size > size; object->size--)
        sc_model_set_slot(model, holder, named + object->size - 1, 0);
    if (size > object->capacity) {
        object->capacity = size > object->capacity * 2 ? size : object->capacity * 2;
        uint32_t edges = take_edges(model, named + object->capacity);
        memcpy(model->edges.items + edges, model->edges.items + object->edges,
               (named + object->size) * sizeof(struct sc_edge));
        object->edges = edges;
    }
    object->size = size;
}

/* Both have the same shape, and the ranges may overlap. */
static void copy(struct sc_model *model, sc_object holder, uint32_t to, sc_object source,
                 uint32_t from, uint32_t count)
{
    uint32_t named = sc_model_shape(model, holder)->named_count;
    for (uint32_t done = 0; done < count; done++) {
        uint32_t i = to > from ? count - 1 - done : done;
        sc_object target = sc_model_edge(model, source, named + from + i)->target;
        sc_model_set_slot(model, holder, named + to + i, target);
    }
}

struct sc_store sc_model_store_of(const struct sc_model *model, const struct sc_op *op)
{
    sc_object holder = model->registers[op->reg];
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
        store.count = sc_model_at(model, model->registers[op->source])->size;
    return store;
}

void sc_model_store(struct sc_model *model, const struct sc_store *store)
{
    sc_object holder = model->registers[store->holder];
    sc_object value = model->registers[store->value];
    sc_object source = model->registers[store->source];
    uint32_t slot = (uint32_t)store->slot;
    uint32_t index = sc_store_index(sc_model_shape(model, holder), store->slot);
    switch (model->offer->paths[store->path].effect) {
    case SC_APPEND:
    case SC_INSERT:
        resize(model, holder, store->size + 1);
        copy(model, holder, slot + 1, holder, slot, store->size - slot);
        __attribute__((fallthrough));
    case SC_SET:
        sc_model_set_slot(model, holder, index, value);
        break;
    case SC_REMOVE:
        copy(model, holder, slot, holder, slot + 1, store->size - slot - 1);
        resize(model, holder, store->size - 1);
        break;
    case SC_FILL:
        for (uint32_t i = 0; i < store->count; i++)
            sc_model_set_slot(model, holder, index + i, value);
        break;
    case SC_CONCAT:
    case SC_REPLACE:
        resize(model, holder, slot + store->count);
        __attribute__((fallthrough));
    case SC_COPY:
        copy(model, holder, slot, source, store->from, store->count);
        break;
    case SC_RESIZE:
        resize(model, holder, store->count);
        break;
    default:
        sc_model_set_slot(model, holder, index, source);
        sc_model_set_slot(model, holder, index + 1, value);
    }
}

struct sc_model_hold *sc_model_hold(struct sc_model *model, sc_object object, unsigned place,
                                    bool is_hidden)
{
    uint32_t hold = model->free_hold;
    if (hold) {
        model->free_hold = model->holds.items[hold].below;
    } else {
        hold = (uint32_t)model->holds.count;
        sc_push(&model->holds, (struct sc_model_hold){0});
    }
    struct sc_model_object *stack = sc_model_at(model, sc_model_stack(model));
    model->holds.items[hold] = (struct sc_model_hold){{object, model->now},
                                                      stack->top_hold,
                                                      (uint8_t)place,
                                                      model->threads.current,
                                                      .is_hidden = is_hidden};
    stack->top_hold = hold;
    if (!is_hidden)
        refer(model, object);
    return &model->holds.items[hold];
}

static struct sc_model_hold pop_hold(struct sc_model *model, struct sc_model_object *stack)
{
    struct sc_model_hold hold = model->holds.items[stack->top_hold];
    model->holds.items[stack->top_hold] = (struct sc_model_hold){.below = model->free_hold};
    model->free_hold = stack->top_hold;
    stack->top_hold = hold.below;
    if (!hold.is_hidden)
        unrefer(model, hold.edge.target);
    return hold;
}

struct sc_model_hold sc_model_release(struct sc_model *model)
{
    return pop_hold(model, sc_model_at(model, sc_model_stack(model)));
}

void sc_model_pin(struct sc_model *model, uint32_t pin, sc_object object, uint64_t location)
{
    while (model->pins.count <= pin)
        sc_push(&model->pins, (struct sc_model_pin){0});
    model->pins.items[pin] = (struct sc_model_pin){{object, model->now}, location};
    refer(model, object);
}

void sc_model_unpin(struct sc_model *model, uint32_t pin)
{
    unrefer(model, sc_model_pinned(model, pin));
    model->pins.items[pin].edge.target = 0;
    while (model->pins.count && !sc_model_pinned(model, (uint32_t)model->pins.count - 1))
        model->pins.count--;
}

static bool has_rooted_stack(const struct sc_model *model, sc_object coroutine)
{
    return sc_model_shape(model, coroutine)->traits & SC_ROOTED_STACK;
}

void sc_model_resume(struct sc_model *model, sc_object coroutine)
{
    if (has_rooted_stack(model, coroutine) && !sc_model_is(model, coroutine, SC_IS_STARTED)) {
        refer(model, coroutine);
        sc_push(&model->anchored, coroutine);
    }
    refer(model, coroutine);
    sc_push(&model->thread.running, coroutine);
    sc_model_at(model, coroutine)->flags |= SC_IS_STARTED | SC_IS_RUNNING;
    model->is_lawless |= sc_model_shape(model, coroutine)->traits & SC_UNREGISTERED_STACK;
}

void sc_model_suspend(struct sc_model *model, bool is_finished)
{
    sc_object coroutine = model->thread.running.items[--model->thread.running.count];
    sc_model_at(model, coroutine)->flags ^= SC_IS_RUNNING | (is_finished ? SC_IS_FINISHED : 0);
    unrefer(model, coroutine);
    if (is_finished && has_rooted_stack(model, coroutine))
        unrefer(model, coroutine);
}

void sc_model_unroot_stacks(struct sc_model *model)
{
    SC_EACH (object, &model->anchored) {
        if (sc_model_roots_stack(model, *object)) {
            sc_model_at(model, *object)->flags |= SC_IS_FINISHED;
            unrefer(model, *object);
            while (sc_model_at(model, *object)->top_hold)
                pop_hold(model, sc_model_at(model, *object));
        }
    }
}

void sc_model_add_finalizer(struct sc_model *model, sc_object object, bool revives)
{
    struct sc_model_object *finalizable = sc_model_at(model, object);
    if (!(finalizable->flags & SC_IS_FINALIZABLE_LISTED))
        sc_push(&model->finalizable, object);
    finalizable->flags |= SC_HAS_FINALIZER | SC_IS_FINALIZABLE_LISTED;
    finalizable->flags |= revives ? SC_WILL_REVIVE : 0;
    finalizable->finalizer_at = model->now;
    if (sc_model_declares(model, SC_RESURRECTION))
        refer(model, object);
}

void sc_model_end_finalizer(struct sc_model *model, sc_object object)
{
    struct sc_model_object *finalized = sc_model_at(model, object);
    if (finalized->flags & SC_WILL_REVIVE) {
        finalized->flags |= SC_IS_REVIVED;
        refer(model, object);
        sc_push(&model->anchored, object);
    }
    finalized->flags &= ~(SC_HAS_FINALIZER | SC_WILL_REVIVE | SC_WAS_DUE);
    if (sc_model_declares(model, SC_RESURRECTION))
        unrefer(model, object);
}

void sc_model_take_revived(struct sc_model *model, sc_object object)
{
    sc_model_at(model, object)->flags &= ~SC_IS_REVIVED;
    unrefer(model, object);
}

void sc_model_reclaim(struct sc_model *model, sc_object object)
{
    const struct sc_offer_shape *shape = sc_model_shape(model, object);
    struct sc_model_object *reclaimed = sc_model_at(model, object);
    const struct sc_edge *edges = sc_model_edge(model, object, 0);
    reclaimed->flags |= SC_IS_RECLAIMED;
    if (reclaimed->flags & SC_IS_PROVEN)
        sc_model_forget_proofs(model);
    for (uint32_t index = 0; index < shape->named_count + reclaimed->size; index++)
        if (edges[index].target && keeps(sc_slot_at(shape, index)))
            sc_model_at(model, edges[index].target)->referrers--;
    for (uint32_t hold = reclaimed->top_hold; hold; hold = model->holds.items[hold].below)
        if (!model->holds.items[hold].is_hidden)
            sc_model_at(model, model->holds.items[hold].edge.target)->referrers--;
}
