/* Breadth-first searches of the shadow heap. Ephemerons reach their fixpoint in linear time: one
 * whose key has not been seen waits on that key. */
#include "model/model.h"

void sc_search_begin(struct sc_model *model, enum sc_following following)
{
    struct sc_search *search = &model->search;
    SC_EACH (waiter, &search->waiters)
        sc_model_at(model, waiter->key)->waiters = 0;
    search->stamp++;
    search->following = following;
    search->visits.count = search->scanned = search->waiters.count = search->doubtful.count = 0;
}

static inline void visit(struct sc_model *model, sc_object object, uint32_t parent,
                         enum sc_route route, uint32_t index)
{
    if (!object || sc_search_reached(model, object))
        return;
    sc_model_at(model, object)->stamp = model->search.stamp;
    sc_push(&model->search.visits, (struct sc_visit){object, parent, route, index});
}

static void visit_value(struct sc_model *model, const struct sc_waiter *ephemeron)
{
    visit(model, ephemeron->value, ephemeron->holder_position, SC_BY_SLOT, ephemeron->index);
}

static void follow_ephemeron(struct sc_model *model, struct sc_waiter ephemeron)
{
    if (sc_search_reached(model, ephemeron.key)) {
        visit_value(model, &ephemeron);
        return;
    }
    struct sc_model_object *key = sc_model_at(model, ephemeron.key);
    ephemeron.next = key->waiters;
    sc_push(&model->search.waiters, ephemeron);
    key->waiters = (uint32_t)model->search.waiters.count;
}

static void scan_ephemeron(struct sc_model *model, sc_object holder, uint32_t position,
                           uint32_t index)
{
    struct sc_search *search = &model->search;
    struct sc_edge key = *sc_model_edge(model, holder, index - 1);
    struct sc_waiter ephemeron = {key.target, sc_model_edge(model, holder, index)->target, position,
                                  index, 0};
    if (!key.target || search->following == SC_FOLLOW_SLOTS)
        return;
    if (search->following == SC_FOLLOW_SURE && sc_model_has_lapsed(model, holder, key))
        sc_push(&search->doubtful, ephemeron);
    else
        follow_ephemeron(model, ephemeron);
}

static void scan_holds(struct sc_model *model, sc_object stack, uint32_t position)
{
    uint32_t hold = sc_model_at(model, stack)->top_hold;
    for (; hold; hold = model->holds.items[hold].below)
        if (!model->holds.items[hold].is_hidden)
            visit(model, model->holds.items[hold].edge.target, position, SC_BY_HOLD, hold);
}

static void scan(struct sc_model *model, sc_object holder, uint32_t position)
{
    const struct sc_model_object *object = sc_model_at(model, holder);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    const struct sc_edge *edges = sc_model_edge(model, holder, 0);
    uint32_t index = 0;
    for (; index < shape->named_count; index++) {
        if (shape->named[index].strength == SC_STRONG)
            visit(model, edges[index].target, position, SC_BY_SLOT, index);
        else if (shape->named[index].strength == SC_EPHEMERON_VALUE)
            scan_ephemeron(model, holder, position, index);
    }
    if (shape->element.strength == SC_STRONG)
        for (uint32_t end = index + object->size; index < end; index++)
            visit(model, edges[index].target, position, SC_BY_SLOT, index);
    if (object->top_hold && model->search.following != SC_FOLLOW_SLOTS)
        scan_holds(model, holder, position);
}

static void drain(struct sc_model *model)
{
    struct sc_search *search = &model->search;
    for (; search->scanned < search->visits.count; search->scanned++) {
        sc_object object = search->visits.items[search->scanned].object;
        scan(model, object, (uint32_t)search->scanned);
        uint32_t waiter = sc_model_at(model, object)->waiters;
        for (; waiter; waiter = search->waiters.items[waiter - 1].next)
            visit_value(model, &search->waiters.items[waiter - 1]);
    }
}

static void visit_registers(struct sc_model *model, unsigned count)
{
    for (unsigned reg = 0; reg < count; reg++)
        visit(model, model->registers[reg], SC_NO_PARENT, SC_BY_REGISTER, reg);
}

void sc_search_from_registers(struct sc_model *model, unsigned count)
{
    visit_registers(model, count);
    drain(model);
}

void sc_search_from_roots(struct sc_model *model)
{
    visit_registers(model, SC_REGISTERS);
    scan_holds(model, 0, SC_NO_PARENT);
    for (uint32_t pin = 0; pin < model->pins.count; pin++)
        visit(model, sc_model_pinned(model, pin), SC_NO_PARENT, SC_BY_PIN, pin);
    SC_EACH (coroutine, &model->thread.running)
        visit(model, *coroutine, SC_NO_PARENT, SC_BY_ANCHOR, 0);
    size_t kept = 0;
    SC_EACH (object, &model->anchored) {
        if (sc_model_is(model, *object, SC_IS_REVIVED) || sc_model_roots_stack(model, *object)) {
            visit(model, *object, SC_NO_PARENT, SC_BY_ANCHOR, 0);
            model->anchored.items[kept++] = *object;
        }
    }
    model->anchored.count = kept;
    drain(model);
}

void sc_search_add(struct sc_model *model, sc_object object)
{
    visit(model, object, SC_NO_PARENT, SC_BY_FINALIZER, 0);
}

void sc_search_from(struct sc_model *model, sc_object object)
{
    sc_search_add(model, object);
    drain(model);
}

void sc_search_from_children(struct sc_model *model, sc_object object)
{
    scan(model, object, SC_NO_PARENT);
    drain(model);
}

void sc_search_follow_all(struct sc_model *model)
{
    model->search.following = SC_FOLLOW_ALL;
    SC_EACH (ephemeron, &model->search.doubtful)
        follow_ephemeron(model, *ephemeron);
    drain(model);
}
