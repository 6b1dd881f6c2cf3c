/* Holders for the generator's themes, and lists of them. */
#include "sources/generator/generator.h"

int sc_draw_shape_with(struct sc_generator *g, uint32_t traits)
{
    uint8_t shapes[SC_MAX_SHAPES];
    uint32_t count = 0;
    const uint32_t unless_asked = SC_COROUTINE | SC_UNREGISTERED_STACK;
    for (unsigned shape = 0; shape < sc_offer_count(g->offer, SC_SHAPE_NAMES); shape++)
        if ((g->offer->shapes[shape].traits & (traits | unless_asked)) == traits &&
            !g->offer->shapes[shape].max_objects)
            shapes[count++] = (uint8_t)shape;
    return count ? shapes[sc_draw(g, count)] : -1;
}

static int setter_of(struct sc_generator *g, unsigned shape)
{
    return sc_find_setter(g->offer, shape, 0);
}

static bool can_be_table(struct sc_generator *g, int drawn, uint32_t elements)
{
    if (drawn < 0)
        return false;
    const struct sc_offer_shape *shape = &g->offer->shapes[drawn];
    return shape->min_elements <= elements && elements <= shape->max_elements &&
           shape->element.accepts == g->offer->shapes[0].element.accepts;
}

struct sc_table sc_draw_table(struct sc_generator *g, uint32_t elements)
{
    int shape = sc_draw(g, 2) ? sc_draw_shape_with(g, SC_SEQUENCE) : 0;
    if (!can_be_table(g, shape, elements))
        shape = sc_draw_shape_with(g, SC_LARGE);
    if (!can_be_table(g, shape, elements))
        shape = 0;
    const struct sc_offer_shape *limits = &g->offer->shapes[shape];
    return (struct sc_table){(uint8_t)shape, (uint8_t)setter_of(g, (unsigned)shape),
                             sc_nearest_size(limits, elements)};
}

void sc_add_table(struct sc_generator *g, const struct sc_table *table, uint8_t to)
{
    SC_ADD(g, NEW, .value = to, .name = table->shape, .count = table->elements);
}

void sc_add_table_store(struct sc_generator *g, const struct sc_table *table, uint8_t holder,
                        uint32_t slot, uint8_t value)
{
    SC_ADD(g, STORE, .reg = holder, .slot = (int32_t)slot, .value = value, .name = table->setter);
}

void sc_add_list(struct sc_generator *g, const struct sc_table *table, uint32_t length)
{
    for (uint32_t left = length; left > 0; left--) {
        /* Two registers take turns as the head, and SC_LIST has the last turn. */
        uint8_t head = left % 2 ? SC_LIST : SC_TEMPORARY;
        sc_add_table(g, table, head);
        sc_add_table_store(g, table, head, 0, left % 2 ? SC_TEMPORARY : SC_LIST);
    }
    SC_ADD(g, DROP, .value = SC_TEMPORARY);
}
