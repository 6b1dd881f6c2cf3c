/* The generator's move for pins. */
#include "sources/generator/generator.h"

/* There are few pins and few registers, so an object often has two. */
void sc_toggle_pin(struct sc_generator *g, uint8_t kind)
{
    enum { PINS = 6 };
    uint32_t pin = sc_draw(g, PINS);
    uint8_t reg = sc_draw_register(g);
    sc_add(g, (struct sc_op){.kind = sc_model_pinned(g->model, pin) ? SC_OP_UNPIN : kind,
                             .reg = reg,
                             .value = reg,
                             .count = pin});
}
