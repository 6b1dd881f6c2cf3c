/* Programs that test the collector's verifier. Now and then one makes a store without its barrier,
 * asks the verifier, and takes the store back before any collection can meet it. */
#include "explore/generator.h"

#include <sys/param.h>

static uint32_t stores_left;

static void add_raw_store(uint8_t shape)
{
    const struct sc_offer_shape *limits = &sc_worker.offer.shapes[shape];
    uint32_t elements = sc_nearest_size(limits, 1 + sc_draw(4));
    uint32_t index = sc_draw(limits->named_count + elements);
    struct sc_op store = {.kind = SC_OP_STORE,
                          .reg = SC_TABLE,
                          .slot = sc_slot_label(limits, index),
                          .value = SC_TEMPORARY};
    int raw = sc_offer_setter(&sc_worker.offer, shape, store.slot, UINT32_MAX, SC_NO_BARRIER);
    if (raw < 0 || sc_slot_at(limits, index)->strength != SC_STRONG)
        return;
    store.name = (uint8_t)raw;
    /* No verifier has to be exact in the middle of a cycle. */
    sc_emit((struct sc_op){.kind = SC_OP_MAJOR, .times = 1});
    sc_emit((struct sc_op){.kind = SC_OP_NEW, .value = SC_TABLE, .name = shape, .count = elements});
    if (!sc_declared(SC_VERIFIES_EVERY_EDGE) || sc_draw(2))
        sc_emit((struct sc_op){.kind = SC_OP_MAKE_OLD, .reg = SC_TABLE});
    sc_add_allocation(SC_TEMPORARY, sc_slot_at(limits, index)->accepts);
    sc_emit(store);
    sc_emit((struct sc_op){.kind = SC_OP_VERIFY});
    store.value = SC_NIL;
    sc_emit(store);
}

static bool continue_raw_stores(void)
{
    int shape = sc_draw_shape_with(SC_RAW_HOLDER | SC_PROTECTED);
    if (shape < 0 || stores_left-- == 0)
        return false;
    sc_emit((struct sc_op){.kind = SC_OP_VERIFYING, .count = true});
    add_raw_store((uint8_t)shape);
    sc_mix_now.moves_left = sc_draw_size(20);
    return true;
}

void sc_begin_raw_stores(void)
{
    struct sc_mix *mix = &sc_mix_now;
    if (!sc_declared(SC_VERIFIER | SC_NEEDS_BARRIER))
        return;
    stores_left = 32;
    mix->most_elements = mix->most_garbage = 4;
    mix->barred_kinds = SC_KIND(LIMIT) | SC_KIND(FAIL_ALLOCATION) | SC_KIND(VERIFYING);
    mix->moves_left = sc_draw_size(100);
    mix->theme = continue_raw_stores;
}
