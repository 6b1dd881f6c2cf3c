/* case.h: choices of number, shape and slot. */
#include "sources/cases/mutator.h"

uint32_t sc_each_between(struct sc_mutator *m, uint32_t low, uint32_t high)
{
    return low + sc_pick(m, high < low ? 0 : high - low + 1, "a range of choices is empty");
}

bool sc_each_flag(struct sc_mutator *m)
{
    return sc_each_between(m, 0, 1);
}

uint32_t sc_each_listed(struct sc_mutator *m, const uint32_t *values, size_t count)
{
    return values[sc_pick(m, (uint32_t)count, "a list of choices is empty")];
}

bool sc_offers(struct sc_mutator *m, unsigned needs)
{
    return sc_model_declares(m->model, needs);
}

bool sc_has_phases(struct sc_mutator *m)
{
    return sc_offer_count(m->offer, SC_PHASE_NAMES);
}

bool sc_do_minors_report(struct sc_mutator *m)
{
    return sc_model_hears_of(m->model, SC_RAN_MINOR);
}

bool sc_is_thorough(struct sc_mutator *m)
{
    return m->engine->channel->job.budget == UINT32_MAX;
}

static uint32_t find_shapes(struct sc_mutator *m, unsigned traits, unsigned *shapes)
{
    uint32_t count = 0;
    for (unsigned shape = 0; shape < sc_offer_count(m->offer, SC_SHAPE_NAMES); shape++)
        if ((m->offer->shapes[shape].traits & (traits | SC_UNREGISTERED_STACK)) == traits)
            shapes[count++] = shape;
    if (count > 0)
        return count;
    struct sc_phrase reason = {"has no"};
    for (; traits; traits &= traits - 1)
        sc_add_text(reason.text, " %s", sc_trait_name(sc_lowest_bit(traits)));
    sc_add_text(reason.text, " shape");
    sc_skip(m, reason.text);
}

unsigned sc_each_shape_with(struct sc_mutator *m, unsigned traits)
{
    unsigned shapes[SC_MAX_SHAPES];
    return sc_each_listed(m, shapes, find_shapes(m, traits, shapes));
}

unsigned sc_first_shape_with(struct sc_mutator *m, unsigned traits)
{
    unsigned shapes[SC_MAX_SHAPES];
    find_shapes(m, traits, shapes);
    return shapes[0];
}

unsigned sc_each_shape(struct sc_mutator *m)
{
    return sc_each_shape_with(m, SC_HOLDER);
}

static bool is_written(struct sc_mutator *m, unsigned shape, int32_t label)
{
    for (unsigned path = 0; path < sc_offer_count(m->offer, SC_PATH_NAMES); path++)
        if (sc_path_writes(&m->offer->paths[path], shape, label))
            return true;
    return false;
}

static int32_t each_slot(struct sc_mutator *m, struct sc_root holder, enum sc_strength strength,
                         bool is_choice)
{
    if (sc_is_empty(m, holder))
        return 0;
    unsigned shape = sc_shape_in(m, holder);
    const struct sc_offer_shape *kind = &m->offer->shapes[shape];
    uint32_t size = sc_size(m, holder);
    uint32_t slots[SC_MAX_NAMED_SLOTS + 2];
    uint32_t count = 0;
    if (kind->element.strength == strength && is_written(m, shape, 0)) {
        slots[count++] = 0;
        if (size > 1)
            slots[count++] = size - 1;
    }
    for (uint32_t index = 0; index < kind->named_count; index++)
        if (kind->named[index].strength == strength &&
            is_written(m, shape, kind->named[index].label))
            slots[count++] = (uint32_t)SC_NAMED_SLOT(index);
    return (int32_t)
        slots[sc_pick(m, is_choice ? count : count > 0, "the holder has no slot of that strength")];
}

int32_t sc_each_slot(struct sc_mutator *m, struct sc_root holder)
{
    return each_slot(m, holder, SC_STRONG, true);
}

int32_t sc_each_weak_slot(struct sc_mutator *m, struct sc_root holder)
{
    return each_slot(m, holder, SC_WEAK, true);
}

int32_t sc_first_slot(struct sc_mutator *m, struct sc_root holder)
{
    return each_slot(m, holder, SC_STRONG, false);
}

int32_t sc_first_weak_slot(struct sc_mutator *m, struct sc_root holder)
{
    return each_slot(m, holder, SC_WEAK, false);
}
