/* Programs that leave the collector to its own triggers, and make enough garbage for RSS to be
 * judged. The garbage is payloads or buffers of one size, and dies young, old or all at once. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MOST_LIVE_BYTES = SC_JUDGED_GARBAGE / 64, SPIKE_BYTES = SC_JUDGED_GARBAGE / 8 * 3 };

/* False if no shape can carry it. */
static bool draw_garbage(struct sc_generator *g, bool is_buffers, uint32_t doublings)
{
    int shape = sc_draw_shape_with(g, is_buffers ? SC_OWNS_BUFFER : SC_PAYLOAD);
    g->flood = (struct sc_flood){(uint8_t)shape, is_buffers, sc_draw_scale(g, 32 << 10, doublings)};
    return shape >= 0;
}

static void add(struct sc_generator *g, uint8_t kind, uint32_t count)
{
    sc_add(g, (struct sc_op){.kind = kind, .times = 1, .count = count});
}

static void add_object(struct sc_generator *g)
{
    SC_ADD(g, NEW, .value = SC_TEMPORARY, .name = g->flood.shape,
           .count = g->offer->shapes[g->flood.shape].min_elements,
           .amount = g->flood.is_buffers ? 0 : g->flood.bytes);
    if (g->flood.is_buffers)
        SC_ADD(g, ATTACH, .reg = SC_TEMPORARY, .count = g->flood.bytes, .amount = g->flood.bytes);
}

/* Each object stays in the table until the next round reaches its slot. */
static void pass_through(struct sc_generator *g, const struct sc_table *table, uint32_t slots,
                         uint32_t objects, bool ages)
{
    for (uint32_t made = 0; made < objects; made++) {
        add_object(g);
        if (slots)
            sc_add_table_store(g, table, SC_TABLE, made % slots, SC_TEMPORARY);
        if (ages)
            SC_ADD(g, MAKE_OLD, .reg = SC_TEMPORARY);
    }
}

static void add_stream(struct sc_generator *g)
{
    uint32_t slots = sc_draw(g, 3) ? MOST_LIVE_BYTES / g->flood.bytes >> sc_draw(g, 2) : 0;
    /* Only the rule for buffers holds a collector to its triggers while minors are asked for. */
    bool ages = g->flood.is_buffers && sc_model_declares(g->model, SC_GENERATIONS) &&
                g->flood.bytes >= 256 << 10 && sc_draw(g, 2);
    struct sc_table table = sc_draw_table(g, slots);
    sc_add_table(g, &table, SC_TABLE);
    pass_through(g, &table, MIN(slots, table.elements), SC_JUDGED_GARBAGE / g->flood.bytes + 1,
                 ages);
    add(g, SC_OP_CHECK_PEAK, 0);
}

static struct sc_table fill_table(struct sc_generator *g, uint32_t bytes)
{
    struct sc_table table = sc_draw_table(g, bytes / g->flood.bytes);
    sc_add_table(g, &table, SC_TABLE);
    pass_through(g, &table, table.elements, table.elements, false);
    return table;
}

static void clear_table(struct sc_generator *g, const struct sc_table *table)
{
    for (uint32_t slot = 0; slot < table->elements; slot++)
        sc_add_table_store(g, table, SC_TABLE, slot, SC_NIL);
}

static void add_spike(struct sc_generator *g)
{
    struct sc_table table = fill_table(g, SPIKE_BYTES);
    clear_table(g, &table);
    pass_through(g, &table, 0, SC_JUDGED_GARBAGE / g->flood.bytes + 1 - table.elements, false);
    add(g, SC_OP_CHECK_RETURNED, 0);
}

/* New objects have no room but that of the garbage. */
static void add_tight_spell(struct sc_generator *g)
{
    struct sc_table table = fill_table(g, MOST_LIVE_BYTES);
    if (sc_draw(g, 2))
        add(g, SC_OP_MAJOR, 0);
    add(g, SC_OP_LIMIT, MOST_LIVE_BYTES);
    add(g, SC_OP_AUTOMATIC, true);
    clear_table(g, &table);
    pass_through(g, &table, 0, table.elements, false);
    add(g, SC_OP_LIMIT, 0);
    add(g, SC_OP_AUTOMATIC, false);
}

static bool add_flood(struct sc_generator *g)
{
    uint32_t modes = sc_offer_count(g->offer, SC_MODE_NAMES);
    if (modes && sc_draw(g, 2))
        SC_ADD(g, MODE, .name = sc_draw(g, modes));
    if (sc_model_declares(g->model, SC_HEAP_LIMIT) && sc_draw(g, 2) && draw_garbage(g, false, 3))
        add_tight_spell(g);
    if (!draw_garbage(
            g, sc_model_declares(g->model, SC_BUFFERS | SC_COUNTS_BUFFERS) && sc_draw(g, 2), 6))
        return false;
    if (sc_draw(g, 2)) { /* in a tiny heap, the objects alone would bring collections */
        struct sc_table node = sc_draw_table(g, 2);
        sc_add_list(g, &node, sc_draw_scale(g, 4096, 3));
    }
    if (sc_draw(g, 2))
        add(g, SC_OP_STEP, 0);
    add(g, SC_OP_AUTOMATIC, true);
    if (!g->flood.is_buffers && sc_model_declares(g->model, SC_RETURNS_MEMORY) &&
        sc_draw(g, 4) == 0)
        add_spike(g);
    else
        add_stream(g);
    return false;
}

void sc_begin_flood(struct sc_generator *g)
{
    if (!sc_model_declares(g->model, SC_AUTOMATIC))
        return;
    g->reports_devices = false;
    g->barred_kinds =
        SC_KIND(LIMIT) | SC_KIND(FAIL_ALLOCATION) | SC_KIND(AUTOMATIC) | SC_KIND(VERIFYING);
    g->moves_left = sc_draw_size(g, 40);
    g->theme = add_flood;
}
