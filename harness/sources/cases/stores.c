/* case.h: stores, and the choice of a path for them. */
#include "sources/cases/mutator.h"

#include <sys/param.h>

static const char no_path[] = "no store path does that";

static struct sc_op store_op(enum sc_op_kind kind, struct sc_root holder, int32_t label,
                             struct sc_root value)
{
    return (struct sc_op){
        .kind = kind, .reg = (uint8_t)holder.reg, .slot = label, .value = (uint8_t)value.reg};
}

/* A variant keeps to the paths that it has chosen, or a loop would multiply its choices. */
static uint32_t choose_path(struct sc_mutator *m, const uint32_t *paths, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (m->is_path_chosen[paths[i]])
            return paths[i];
    uint32_t path = paths[sc_pick(m, count, no_path)];
    m->is_path_chosen[path] = true;
    return path;
}

/* Submits the operation by the first or by each path that can do it now. */
static void submit_by_path(struct sc_mutator *m, struct sc_op op, unsigned raw, bool each)
{
    if (sc_is_empty(m, (struct sc_root){op.reg}))
        return;
    uint32_t paths[SC_MAX_PATHS];
    uint32_t count = 0;
    for (op.name = 0; op.name < sc_offer_count(m->offer, SC_PATH_NAMES); op.name++)
        if ((m->offer->paths[op.name].flags & SC_NO_BARRIER) == raw &&
            !sc_op_problem(m->model, &op))
            paths[count++] = op.name;
    if (count == 0 && m->model->program.is_failure_injected)
        return;
    op.name =
        (uint8_t)(each ? choose_path(m, paths, count) : paths[sc_pick(m, MIN(count, 1), no_path)]);
    sc_submit(m, op);
}

void sc_store(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value)
{
    struct sc_op op = store_op(SC_OP_STORE, holder, sc_label_of(m, holder, slot), value);
    /* A path without flags needs no look at the model, which makes large heaps quick to build. */
    int plain = sc_find_setter(m->offer, sc_shape_in(m, holder), op.slot);
    op.name = (uint8_t)plain;
    if (plain >= 0)
        sc_submit(m, op);
    else
        submit_by_path(m, op, 0, false);
}

void sc_clear(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    sc_store(m, holder, slot, sc_nothing());
}

void sc_store_raw(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value)
{
    submit_by_path(m, store_op(SC_OP_STORE, holder, sc_label_of(m, holder, slot), value),
                   SC_NO_BARRIER, true);
}

void sc_announce(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value)
{
    sc_submit(m, store_op(SC_OP_ANNOUNCE, holder, sc_label_of(m, holder, slot), value));
}

static bool has_other_elements(struct sc_mutator *m, sc_object holder, int32_t slot)
{
    uint32_t named = sc_model_shape(m->model, holder)->named_count;
    for (uint32_t element = 0; element < sc_model_at(m->model, holder)->size; element++)
        if (element != (uint32_t)slot && sc_model_edge(m->model, holder, named + element)->target)
            return true;
    return false;
}

static uint32_t source_size(struct sc_mutator *m, const struct sc_op *op, sc_object holder)
{
    return op->kind == SC_OP_REPLACE ? sc_model_at(m->model, holder)->size
                                     : MAX(1, sc_model_shape(m->model, holder)->min_elements);
}

/* The source does not exist yet, so the operation is tried as the plain store that fills it. */
static bool can_go_through_source(struct sc_mutator *m, const struct sc_op *op, sc_object holder)
{
    const struct sc_model_object *object = sc_model_at(m->model, holder);
    const struct sc_offer_shape *shape = &m->offer->shapes[object->shape];
    unsigned flags = m->offer->paths[op->name].flags;
    int setter = sc_find_setter(m->offer, object->shape, 0);
    struct sc_op filling = *op;
    filling.kind = SC_OP_STORE;
    filling.name = (uint8_t)setter;
    if (setter < 0 || flags & SC_WITHIN || shape->max_objects || sc_op_problem(m->model, &filling))
        return false;
    if (op->kind == SC_OP_CONCAT)
        return object->size + source_size(m, op, holder) <= shape->max_elements;
    return op->kind == SC_OP_COPY || !has_other_elements(m, holder, op->slot);
}

/* Shapes the plain store in `op` into one by that path, if the path can do the same job. */
static bool adapt(struct sc_mutator *m, struct sc_op *op, unsigned path, sc_object holder)
{
    const struct sc_model_object *object = sc_model_at(m->model, holder);
    bool clears = op->value == SC_NIL;
    bool is_last = op->slot >= 0 && (uint32_t)op->slot + 1 >= object->size;
    op->name = (uint8_t)path;
    op->kind = (uint8_t)m->offer->paths[path].effect;
    if (!sc_path_writes(&m->offer->paths[path], object->shape, op->slot))
        return false;
    bool grows = op->kind == SC_OP_APPEND || op->kind == SC_OP_INSERT || op->kind == SC_OP_CONCAT;
    bool shrinks = op->kind == SC_OP_REMOVE || op->kind == SC_OP_RESIZE;
    bool needs_last =
        op->kind == SC_OP_APPEND || op->kind == SC_OP_CONCAT || op->kind == SC_OP_RESIZE;
    if (op->kind == SC_OP_PAIR || (clears ? grows : shrinks) || (needs_last && !is_last))
        return false;
    int32_t wanted = op->slot;
    op->count = op->kind == SC_OP_RESIZE ? (uint32_t)wanted : sc_op_has(op, 'n');
    int32_t fitted = sc_fit_slot(m->offer, op, object->size);
    bool goes_after_last = op->kind == SC_OP_INSERT && is_last && fitted > wanted;
    if (sc_op_has(op, '@') && fitted != wanted && !goes_after_last)
        return false;
    if (sc_op_has(op, 's'))
        return !m->preempts_next && can_go_through_source(m, op, holder);
    op->slot = fitted;
    return !sc_op_problem(m->model, op);
}

static void submit_adapted(struct sc_mutator *m, struct sc_op op, sc_object holder)
{
    if (!sc_op_has(&op, 's')) {
        sc_submit(m, op);
        return;
    }
    struct sc_root source =
        sc_new_sized(m, sc_model_at(m->model, holder)->shape, source_size(m, &op, holder));
    if (op.value != SC_NIL)
        sc_store(m, source, op.kind == SC_OP_REPLACE ? op.slot : 0, (struct sc_root){op.value});
    op.source = (uint8_t)source.reg;
    op.value = 0;
    op.slot = op.kind == SC_OP_COPY ? op.slot : 0;
    sc_submit(m, op);
    sc_drop(m, source);
}

int32_t sc_store_each_way(struct sc_mutator *m, struct sc_root holder, int32_t slot,
                          struct sc_root value)
{
    if (sc_is_empty(m, holder))
        return slot;
    sc_object object = m->model->registers[holder.reg];
    int32_t size = (int32_t)sc_size(m, holder);
    struct sc_op ways[SC_MAX_PATHS];
    uint32_t count = 0;
    for (unsigned path = 0; path < sc_offer_count(m->offer, SC_PATH_NAMES); path++) {
        ways[count] = store_op(SC_OP_STORE, holder, sc_label_of(m, holder, slot), value);
        count +=
            !(m->offer->paths[path].flags & SC_NO_BARRIER) && adapt(m, &ways[count], path, object);
    }
    struct sc_op op = ways[sc_pick(m, count, no_path)];
    submit_adapted(m, op, object);
    if (op.kind == SC_OP_APPEND || op.kind == SC_OP_CONCAT)
        return size;
    return op.kind == SC_OP_INSERT ? op.slot : slot;
}

bool sc_store_by(struct sc_mutator *m, struct sc_way way, struct sc_root holder,
                 struct sc_root value)
{
    if (sc_is_empty(m, holder))
        return true;
    sc_object object = m->model->registers[holder.reg];
    struct sc_op op = store_op(SC_OP_STORE, holder, sc_label_of(m, holder, way.slot), value);
    bool can = adapt(m, &op, way.path, object);
    if (can)
        submit_adapted(m, op, object);
    return can;
}

void sc_clear_each_way(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    sc_store_each_way(m, holder, slot, sc_nothing());
}

void sc_append(struct sc_mutator *m, struct sc_root holder, struct sc_root value)
{
    submit_by_path(m, store_op(SC_OP_APPEND, holder, 0, value), 0, true);
}

void sc_insert(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value)
{
    submit_by_path(m, store_op(SC_OP_INSERT, holder, slot, value), 0, true);
}

static struct sc_op range_op(enum sc_op_kind kind, struct sc_root holder, int32_t slot,
                             uint32_t count, struct sc_root source)
{
    return (struct sc_op){.kind = kind,
                          .reg = (uint8_t)holder.reg,
                          .slot = slot,
                          .count = count,
                          .source = (uint8_t)source.reg};
}

void sc_remove(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    submit_by_path(m, range_op(SC_OP_REMOVE, holder, slot, 0, holder), 0, true);
}

void sc_fill(struct sc_mutator *m, struct sc_root holder, int32_t slot, uint32_t count,
             struct sc_root value)
{
    struct sc_op op = store_op(SC_OP_FILL, holder, slot, value);
    op.count = count;
    submit_by_path(m, op, 0, true);
}

void sc_copy(struct sc_mutator *m, struct sc_root holder, int32_t slot, uint32_t count,
             struct sc_root source, uint32_t from)
{
    struct sc_op op = range_op(SC_OP_COPY, holder, slot, count, source);
    op.amount = from;
    submit_by_path(m, op, 0, true);
}

void sc_concat(struct sc_mutator *m, struct sc_root holder, struct sc_root source)
{
    submit_by_path(m, range_op(SC_OP_CONCAT, holder, 0, 0, source), 0, true);
}

void sc_replace(struct sc_mutator *m, struct sc_root holder, struct sc_root source)
{
    submit_by_path(m, range_op(SC_OP_REPLACE, holder, 0, 0, source), 0, true);
}

void sc_resize(struct sc_mutator *m, struct sc_root holder, uint32_t elements)
{
    submit_by_path(m, range_op(SC_OP_RESIZE, holder, 0, elements, holder), 0, true);
}

int32_t sc_pair(struct sc_mutator *m, struct sc_root ephemeron, struct sc_root key,
                struct sc_root value)
{
    const struct sc_offer_shape *shape = &m->offer->shapes[sc_shape_in(m, ephemeron)];
    for (uint32_t index = 0; index < shape->named_count; index++) {
        if (shape->named[index].strength == SC_EPHEMERON_KEY) {
            struct sc_op op = store_op(SC_OP_PAIR, ephemeron, shape->named[index].label, value);
            op.source = (uint8_t)key.reg;
            submit_by_path(m, op, 0, true);
            return SC_NAMED_SLOT(index);
        }
    }
    sc_skip(m, "the holder is no ephemeron");
}
