/* Whether an operation keeps the promises that adapter.h makes to adapters. */
#include "base/stepping.h"
#include "model/model.h"

const char sc_empty_register[] = "the register is empty";
const char sc_not_offered[] = "the collector does not offer it, or not for that shape";

static const char *size_problem(const struct sc_offer_shape *shape, uint64_t elements)
{
    bool fits = elements >= shape->min_elements && elements <= shape->max_elements;
    return fits ? NULL : "the shape cannot have that many elements";
}

static const char *allocation_problem(const struct sc_model *model, const struct sc_op *op,
                                      uint32_t objects)
{
    const struct sc_offer_shape *shape = &model->offer->shapes[op->name];
    if (op->amount && !(shape->traits & SC_PAYLOAD))
        return "the shape has no payload";
    if (shape->max_objects && model->program.allocated[op->name] + objects > shape->max_objects)
        return "the adapter has no more objects of that shape";
    if (model->edges.count + (uint64_t)objects * (op->count + shape->named_count) > INT32_MAX / 2 ||
        sc_model_id(model, 1) + model->objects.count + objects >= SC_FILLER_ID)
        return "a program is limited to 2^30 objects and slots";
    return size_problem(shape, op->count);
}

static const char *slot_problem(const struct sc_model *model, sc_object holder, int32_t label)
{
    int64_t index = sc_slot_index(sc_model_shape(model, holder), label);
    bool exists = index != SC_NO_SLOT && index < sc_model_slot_count(model, holder);
    return exists ? NULL : "the holder has no such slot";
}

static const char *value_problem(const struct sc_model *model, const struct sc_offer_slot *slot,
                                 unsigned reg, bool is_needed)
{
    sc_object value = model->registers[reg];
    if (!value)
        return is_needed ? "the store path needs a value" : NULL;
    return slot->accepts >> sc_model_at(model, value)->shape & 1
               ? NULL
               : "the slot does not accept that shape";
}

static const char *position_problem(const struct sc_model *model, const struct sc_op *op,
                                    uint32_t size)
{
    if (op->slot < 0 || (uint32_t)op->slot >= sc_store_positions(op, size))
        return "the holder has no such element";
    return sc_fit_slot(model->offer, op, size) == op->slot ? NULL
                                                           : "the store path works at one end only";
}

static const char *bulk_problem(const struct sc_model *model, const struct sc_op *op,
                                unsigned flags, sc_object holder)
{
    sc_object source = model->registers[op->source];
    const struct sc_model_object *to = sc_model_at(model, holder);
    const struct sc_model_object *from = sc_model_at(model, source);
    if (!source || from->shape != to->shape)
        return "the source must have the holder's shape";
    if (flags & SC_WITHIN ? source != holder : source == holder && op->kind != SC_OP_COPY)
        return flags & SC_WITHIN ? "the source must be the holder" : "the source is the holder";
    if (op->kind == SC_OP_COPY)
        return op->amount + op->count > from->size ? "the range is past the source's end" : NULL;
    return size_problem(sc_model_shape(model, holder),
                        from->size + (op->kind == SC_OP_CONCAT ? to->size : 0));
}

static const char *either(const char *first, const char *second)
{
    return first ? first : second;
}

static const char *single_slot_problem(const struct sc_model *model, const struct sc_op *op,
                                       unsigned flags, sc_object holder)
{
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    const char *problem = slot_problem(model, holder, op->slot);
    if (!problem && op->slot >= 0 && sc_op_is_store(op))
        problem = position_problem(model, op, sc_model_at(model, holder)->size);
    if (problem)
        return problem;
    uint32_t index = (uint32_t)sc_slot_index(shape, op->slot);
    if (flags & SC_ONCE && sc_model_edge(model, holder, index)->target)
        return "the store path needs an empty slot";
    if (op->kind == SC_OP_PAIR)
        problem = value_problem(model, sc_slot_at(shape, index++), op->source, true);
    return either(
        problem, value_problem(model, sc_slot_at(shape, index), op->value, flags & SC_NEEDS_VALUE));
}

static const char *store_problem(const struct sc_model *model, const struct sc_op *op,
                                 sc_object holder)
{
    const struct sc_offer_path *path = &model->offer->paths[op->name];
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    uint32_t size = sc_model_at(model, holder)->size;
    if (path->effect != op->kind)
        return "the store path has another effect";
    if (!sc_path_writes(path, sc_model_at(model, holder)->shape, op->slot))
        return "the store path does not write that slot of that shape";
    const sc_kinds keep_size = SC_KIND(STORE) | SC_KIND(FILL) | SC_KIND(COPY) | SC_KIND(PAIR);
    if (!(keep_size >> op->kind & 1) && sc_model_is_in_block(model, holder))
        return "the holder must keep its size while a block has it";
    if (path->flags & SC_MAKES_HOLDER)
        return either(allocation_problem(
                          model, &(struct sc_op){.name = sc_model_at(model, holder)->shape}, 1),
                      single_slot_problem(model, op, path->flags, holder));
    if (op->kind == SC_OP_STORE || op->kind == SC_OP_PAIR)
        return single_slot_problem(model, op, path->flags, holder);
    const char *value =
        value_problem(model, &shape->element, op->value, path->flags & SC_NEEDS_VALUE);
    const char *range = op->count == 0 || op->count > size
                            ? "the range is empty or past the holder's end"
                            : position_problem(model, op, size);
    switch (op->kind) {
    case SC_OP_APPEND:
        return either(size_problem(shape, size + 1), value);
    case SC_OP_INSERT:
        return either(position_problem(model, op, size),
                      either(size_problem(shape, size + 1), value));
    case SC_OP_REMOVE:
        return either(position_problem(model, op, size), size_problem(shape, size - 1));
    case SC_OP_FILL:
        return either(range, value);
    case SC_OP_RESIZE:
        return size_problem(shape, op->count);
    default:
        return either(op->kind == SC_OP_COPY ? range : NULL,
                      bulk_problem(model, op, path->flags, holder));
    }
}

static const char *announce_problem(const struct sc_model *model, const struct sc_op *op,
                                    sc_object holder)
{
    int raw = sc_find_raw_path(model->offer, sc_model_at(model, holder)->shape, op->slot);
    return raw < 0 ? "the slot has no raw store path" : single_slot_problem(model, op, 0, holder);
}

static const char *get_problem(const struct sc_model *model, const struct sc_op *op,
                               sc_object holder)
{
    const struct sc_offer_path *path = &model->offer->paths[op->name];
    if (path->effect != SC_GET ||
        !sc_path_reaches(path, sc_model_at(model, holder)->shape, op->slot))
        return "the path does not load that slot of that shape";
    return slot_problem(model, holder, op->slot);
}

static const char *depth_problem(const struct sc_model *model)
{
    /* Each level of nesting takes a few frames of a coroutine's small stack. */
    enum { MAX_HOLDS_PER_STACK = 16 };
    unsigned holds = 0;
    for (uint32_t hold = sc_model_at(model, sc_model_stack(model))->top_hold; hold; holds++)
        hold = model->holds.items[hold].below;
    return holds < MAX_HOLDS_PER_STACK ? NULL : "a stack has 16 holds and blocks at most";
}

static const char *block_problem(const struct sc_model *model, const struct sc_op *op)
{
    const struct sc_offer_path *block = &model->offer->paths[op->name];
    sc_object holder = model->registers[op->reg];
    struct sc_op allocation = {.name = (uint8_t)sc_first_shape_of(block), .count = op->count};
    if (block->effect != SC_OP_BLOCK)
        return "the path is not a block";
    if (model->program.heap_limit || model->program.is_failure_injected)
        return "a block cannot begin while memory may run out";
    if (!block->allocates && !holder)
        return sc_empty_register;
    if (!block->allocates && op->value == op->reg)
        return "the block empties the holder's register, so the value needs another";
    if (!block->allocates && sc_model_at(model, holder)->shape != allocation.name)
        return "the block takes another shape";
    if ((block->allocates ? op->count : sc_model_at(model, holder)->size) < block->least_elements)
        return "the holder has too few elements for the block";
    return either(block->allocates ? allocation_problem(model, &allocation, 1) : NULL,
                  depth_problem(model));
}

static const char *proceed_problem(const struct sc_model *model, const struct sc_op *op)
{
    const struct sc_model_hold *top = sc_model_top_hold(model);
    if (!top || !top->is_block || top->place != op->name)
        return "that block is not the latest thing on the running stack";
    return model->program.heap_limit || model->program.is_failure_injected
               ? "a block cannot go on while memory may run out"
               : NULL;
}

/* An ended thread's number may have gone to a new one. */
static bool is_bound_elsewhere(const struct sc_model *model, sc_object coroutine)
{
    const struct sc_model_object *object = sc_model_at(model, coroutine);
    return sc_model_shape(model, coroutine)->traits & SC_THREAD_BOUND &&
           (object->born_on != model->threads.current ||
            object->born_at < model->threads.started_at[object->born_on]);
}

static bool has_open_block(const struct sc_model *model)
{
    uint32_t hold = sc_model_at(model, sc_model_stack(model))->top_hold;
    while (hold && !model->holds.items[hold].is_block)
        hold = model->holds.items[hold].below;
    return hold != 0;
}

static const char *stack_problem(const struct sc_model *model, const struct sc_op *op,
                                 sc_object object)
{
    enum { MAX_RUNNING = 1024 };
    switch (op->kind) {
    case SC_OP_RESUME:
        if (model->thread.running.count == MAX_RUNNING)
            return "coroutines nest to a depth of 1024 at most";
        if (is_bound_elsewhere(model, object))
            return "the coroutine can run only on the thread that allocated it";
        return sc_model_is(model, object, SC_IS_RUNNING | SC_IS_FINISHED)
                   ? "the coroutine is running or finished"
                   : NULL;
    case SC_OP_RELEASE:
        if (!sc_model_top_hold(model))
            return "the running stack holds nothing";
        return sc_model_top_hold(model)->is_block ? "a block has to proceed to its end first"
                                                  : NULL;
    case SC_OP_RETURN:
        if (sc_model_top_hold(model))
            return "the running stack still holds something";
        __attribute__((fallthrough));
    case SC_OP_YIELD:
        if (!sc_model_stack(model))
            return "no coroutine is running";
        return has_open_block(model) ? "a coroutine cannot yield from inside a block" : NULL;
    default:
        return depth_problem(model);
    }
}

static const char *thread_problem(const struct sc_model *model, const struct sc_op *op)
{
    bool starts = op->kind == SC_OP_START_THREAD || op->kind == SC_OP_START_STRANGER;
    if (sc_op_has(op, 'H') && sc_model_has_thread(model, op->thread) == starts)
        return starts ? "the thread has been started already" : "the thread has not been started";
    if (op->kind == SC_OP_END_THREAD && !model->threads.current)
        return "the first thread cannot end";
    if (op->kind == SC_OP_END_THREAD && (sc_model_stack(model) || sc_model_top_hold(model)))
        return "the thread still holds something, or runs a coroutine";
    if (op->kind == SC_OP_PREEMPT && (op->thread == model->threads.current || !op->count))
        return "it takes another thread, and at least one instruction";
    const struct sc_program *program = &model->program;
    if ((op->kind == SC_OP_PREEMPT || op->kind == SC_OP_TOGETHER) &&
        (program->heap_limit || program->is_failure_injected || program->mistakes))
        return "calls cannot overlap while memory may run out, or after the program's own mistake";
    return op->kind == SC_OP_PREEMPT ? sc_stepping_problem() : NULL;
}

/* Whether a block does so depends on its first step. */
static bool reads_register(const struct sc_op *op)
{
    const char *operands = sc_op_forms[op->kind].operands;
    return op->kind != SC_OP_BLOCK && operands[*operands == 'd'] == 'r';
}

const char *sc_op_problem(const struct sc_model *model, const struct sc_op *op)
{
    const struct sc_op_form *form = &sc_op_forms[op->kind];
    sc_object object = reads_register(op) ? model->registers[op->reg] : 0;
    if (!sc_model_declares(model, form->needs))
        return sc_not_offered;
    if (reads_register(op) && !object)
        return sc_empty_register;
    if (form->traits && !(sc_model_shape(model, object)->traits & form->traits))
        return sc_not_offered;
    const sc_kinds for_strangers =
        SC_KIND(HOLD) | SC_KIND(RELEASE) | SC_KIND(SWITCH) | SC_KIND(END_THREAD) | SC_KIND(RESET);
    if (sc_model_is_stranger(model, model->threads.current) && !(for_strangers >> op->kind & 1))
        return "an unregistered thread can only hold, release, switch and end, and a program "
               "cannot end on it";
    if (op->kind >= SC_OP_START_THREAD && op->kind <= SC_OP_JOIN)
        return thread_problem(model, op);
    if (sc_op_is_store(op))
        return store_problem(model, op, object);
    if (op->kind >= SC_OP_HOLD && op->kind <= SC_OP_RETURN)
        return stack_problem(model, op, object);
    switch (op->kind) {
    case SC_OP_NEW:
        return allocation_problem(model, op, 1);
    case SC_OP_GARBAGE:
        return allocation_problem(model, op, op->times);
    case SC_OP_LOAD:
        return slot_problem(model, object, op->slot);
    case SC_OP_GET:
        return get_problem(model, op, object);
    case SC_OP_BLOCK:
        return block_problem(model, op);
    case SC_OP_PROCEED:
        return proceed_problem(model, op);
    case SC_OP_ANNOUNCE:
        return announce_problem(model, op, object);
    case SC_OP_PIN:
        if (op->count >= SC_PINS)
            return "pins are numbered from 0 to 1023";
        return sc_model_pinned(model, op->count) ? "the pin is in use" : NULL;
    case SC_OP_UNPIN:
        return sc_model_pinned(model, op->count) ? NULL : "the pin is not in use";
    case SC_OP_FINALIZER:
    case SC_OP_REVIVER:
        return sc_model_is(model, object, SC_HAS_FINALIZER | SC_IS_REVIVED)
                   ? "the object has a finalizer pending, or waits to be taken"
                   : NULL;
    case SC_OP_COLLECT_INSIDE:
        return sc_model_declares(model, sc_op_forms[sc_kind_of_request(op->name)].needs)
                   ? NULL
                   : sc_not_offered;
    case SC_OP_SETTING:
        return op->name == model->offer->setting
                   ? NULL
                   : "it must be a trace's first operation, or be given as the option 'setting'";
    case SC_OP_CHECK_PEAK:
    case SC_OP_CHECK_RETURNED:
        return model->program.window.is_open ? NULL : "automatic collection is not on";
    default:
        return NULL;
    }
}
