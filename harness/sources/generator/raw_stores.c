/* Programs that test the collector's verifier. Now and then one makes a store without its barrier,
 * asks the verifier, and takes the store back before any collection can meet it. */
#include "sources/generator/generator.h"

static void add_raw_store(struct sc_generator *g, uint8_t shape)
{
    const struct sc_offer_shape *limits = &g->offer->shapes[shape];
    uint32_t elements = sc_nearest_size(limits, 1 + sc_draw(g, 4));
    uint32_t index = sc_draw(g, limits->named_count + elements);
    struct sc_op store = {.kind = SC_OP_STORE,
                          .reg = SC_TABLE,
                          .slot = sc_slot_label(limits, index),
                          .value = SC_TEMPORARY};
    int raw = sc_find_raw_setter(g->offer, shape, store.slot);
    if (raw < 0 || sc_slot_at(limits, index)->strength != SC_STRONG)
        return;
    store.name = (uint8_t)raw;
    /* No verifier has to be exact in the middle of a cycle. */
    SC_ADD(g, MAJOR, .times = 1);
    SC_ADD(g, NEW, .value = SC_TABLE, .name = shape, .count = elements);
    if (!sc_model_declares(g->model, SC_VERIFIES_EVERY_EDGE) || sc_draw(g, 2))
        SC_ADD(g, MAKE_OLD, .reg = SC_TABLE);
    sc_add_allocation(g, SC_TEMPORARY, sc_slot_at(limits, index)->accepts);
    sc_add(g, store);
    SC_ADD(g, VERIFY);
    store.value = SC_NIL;
    sc_add(g, store);
}

static bool continue_raw_stores(struct sc_generator *g)
{
    int shape = sc_draw_shape_with(g, SC_RAW_HOLDER | SC_PROTECTED);
    if (shape < 0 || g->raw_stores_left-- == 0)
        return false;
    SC_ADD(g, VERIFYING, .count = true);
    add_raw_store(g, (uint8_t)shape);
    g->moves_left = sc_draw_size(g, 20);
    return true;
}

void sc_begin_raw_stores(struct sc_generator *g)
{
    if (!sc_model_declares(g->model, SC_VERIFIER | SC_NEEDS_BARRIER))
        return;
    g->raw_stores_left = 32;
    g->most_elements = g->most_garbage = 4;
    g->barred_kinds = SC_KIND(LIMIT) | SC_KIND(FAIL_ALLOCATION) | SC_KIND(VERIFYING);
    g->moves_left = sc_draw_size(g, 100);
    g->theme = continue_raw_stores;
}
