/* case.h: objects and registers. */
#include "sources/cases/mutator.h"

#include <string.h>

struct sc_root sc_take_register(struct sc_mutator *m, unsigned shape)
{
    uint32_t taken = m->taken_registers;
    for (unsigned other = 0; m->is_together && other < SC_MAX_THREADS; other++)
        taken |= other == m->thread ? 0 : m->used_by[other];
    if (taken == UINT32_MAX)
        sc_fatal("%s:%u: a case has %d roots at a time; drop some", m->definition->file, m->line,
                 SC_PROGRAM_REGISTERS);
    unsigned reg = (unsigned)__builtin_ctz(~taken);
    m->taken_registers |= 1U << reg;
    m->shapes[reg] = (uint8_t)shape;
    return (struct sc_root){reg};
}

unsigned sc_shape_in(struct sc_mutator *m, struct sc_root root)
{
    if (root.reg < SC_PROGRAM_REGISTERS && m->shapes[root.reg] != SC_UNKNOWN_SHAPE)
        return m->shapes[root.reg];
    sc_wait(m);
    return sc_model_at(m->model, m->model->registers[root.reg])->shape;
}

int32_t sc_label_of(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    if (slot >= 0)
        return slot;
    const struct sc_offer_shape *shape = &m->offer->shapes[sc_shape_in(m, holder)];
    uint32_t index = sc_store_index(shape, slot);
    if (index < shape->named_count)
        return shape->named[index].label;
    if (!sc_is_empty(m, holder))
        sc_skip(m, "the holder has no such named slot");
    return 0;
}

static uint32_t nearest_size(struct sc_mutator *m, unsigned shape, uint32_t elements)
{
    return sc_nearest_size(&m->offer->shapes[shape], elements);
}

static struct sc_root new_object(struct sc_mutator *m, unsigned shape, uint32_t elements,
                                 uint32_t bytes)
{
    struct sc_root root = sc_take_register(m, shape);
    SC_SUBMIT(m, NEW, .value = root.reg, .name = shape, .count = elements, .amount = bytes);
    return root;
}

struct sc_root sc_new_sized(struct sc_mutator *m, unsigned shape, uint32_t elements)
{
    return new_object(m, shape, elements, 0);
}

struct sc_root sc_new(struct sc_mutator *m, unsigned shape)
{
    return new_object(m, shape, nearest_size(m, shape, 3), 0);
}

static struct sc_root new_child_among(struct sc_mutator *m, uint64_t shapes)
{
    const char *rule = m->definition->rule;
    unsigned shape =
        sc_child_shape(m->offer, shapes, rule && !strncmp(rule, "barrier.", strlen("barrier.")));
    return new_object(m, shape, nearest_size(m, shape, 0), 0);
}

struct sc_root sc_new_leaf(struct sc_mutator *m)
{
    return new_child_among(m, m->offer->shapes[0].element.accepts | 1);
}

struct sc_root sc_new_node(struct sc_mutator *m)
{
    return new_object(m, 0, nearest_size(m, 0, 2), 0);
}

struct sc_root sc_new_bytes(struct sc_mutator *m, uint32_t bytes)
{
    unsigned shape = sc_first_shape_with(m, SC_PAYLOAD);
    return new_object(m, shape, nearest_size(m, shape, 0), bytes);
}

struct sc_root sc_new_child(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    const struct sc_offer_shape *kind = &m->offer->shapes[sc_shape_in(m, holder)];
    uint64_t accepts = sc_slot_at(kind, sc_store_index(kind, slot))->accepts;
    if (!accepts)
        sc_skip(m, "the slot accepts no shape");
    return new_child_among(m, accepts);
}

void sc_make_garbage(struct sc_mutator *m, uint32_t count, unsigned shape, uint32_t elements,
                     uint32_t bytes)
{
    SC_SUBMIT(m, GARBAGE, .times = count, .name = shape, .count = nearest_size(m, shape, elements),
              .amount = bytes);
}

struct sc_root sc_alias(struct sc_mutator *m, struct sc_root root)
{
    struct sc_root alias = sc_take_register(m, sc_shape_in(m, root));
    SC_SUBMIT(m, ALIAS, .value = alias.reg, .reg = root.reg);
    return alias;
}

struct sc_root sc_load(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    struct sc_root loaded = sc_take_register(m, SC_UNKNOWN_SHAPE);
    SC_SUBMIT(m, LOAD, .value = loaded.reg, .reg = holder.reg,
              .slot = sc_label_of(m, holder, slot));
    return loaded;
}

void sc_drop(struct sc_mutator *m, struct sc_root root)
{
    if (root.reg == SC_NIL)
        return;
    SC_SUBMIT(m, DROP, .value = root.reg);
    m->taken_registers &= ~(1U << root.reg);
    m->used_by[m->thread] |= 1U << root.reg;
}

bool sc_is_empty(struct sc_mutator *m, struct sc_root root)
{
    sc_wait(m);
    return !m->model->registers[root.reg];
}

uint32_t sc_size(struct sc_mutator *m, struct sc_root holder)
{
    sc_wait(m);
    return sc_model_at(m->model, m->model->registers[holder.reg])->size;
}

uint32_t sc_max_size(struct sc_mutator *m, unsigned shape)
{
    return m->offer->shapes[shape].max_elements;
}

struct sc_root sc_nothing(void)
{
    return (struct sc_root){SC_NIL};
}
