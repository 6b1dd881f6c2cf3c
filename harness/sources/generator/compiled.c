/* Load paths, tiers and blocks in random programs. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { TRIES = 8, BLOCK_RARITY = 4 };

void sc_list_compiled_paths(struct sc_generator *g)
{
    for (unsigned index = 0; index < sc_offer_count(g->offer, SC_PATH_NAMES); index++) {
        const struct sc_offer_path *path = &g->offer->paths[index];
        struct sc_path_list *list = path->effect == SC_OP_GET     ? &g->load_paths
                                    : path->effect == SC_OP_BLOCK ? &g->blocks
                                    : path->effect == SC_OP_STORE && path->is_tiered
                                        ? &g->tiered_setters
                                        : NULL;
        if (list && !path->flags)
            list->paths[list->count++] = (uint8_t)index;
    }
}

/* -1 if it found none to that slot. */
static int draw_from(struct sc_generator *g, const struct sc_path_list *list, uint8_t holder,
                     int32_t slot)
{
    unsigned shape = sc_model_at(g->model, g->model->registers[holder])->shape;
    for (unsigned tries = list->count ? TRIES : 0; tries > 0; tries--) {
        uint8_t path = list->paths[sc_draw(g, list->count)];
        if (sc_path_reaches(&g->offer->paths[path], shape, slot))
            return path;
    }
    return -1;
}

struct sc_op sc_draw_load(struct sc_generator *g, uint8_t to, uint8_t holder, int32_t slot)
{
    int path = draw_from(g, &g->load_paths, holder, slot);
    return (struct sc_op){path < 0 ? SC_OP_LOAD : SC_OP_GET, holder, to,
                          .name = (uint8_t)MAX(path, 0), .slot = slot};
}

uint8_t sc_draw_tiered_setter(struct sc_generator *g, int setter, uint8_t holder)
{
    int path = draw_from(g, &g->tiered_setters, holder, g->offer->paths[setter].label);
    return (uint8_t)(path < 0 ? setter : path);
}

/* A holder that the block could take, if there is one. */
static uint8_t draw_holder(struct sc_generator *g, const struct sc_offer_path *block)
{
    uint8_t reg = sc_draw_register(g);
    for (unsigned tries = block->allocates ? 0 : TRIES;
         tries > 0 &&
         !(block->shapes >> sc_model_at(g->model, g->model->registers[reg])->shape & 1);
         tries--)
        reg = sc_draw_occupied_register(g);
    return reg;
}

static struct sc_op draw_entry(struct sc_generator *g)
{
    struct sc_op op = {SC_OP_BLOCK, .name = g->blocks.paths[sc_draw(g, g->blocks.count)]};
    const struct sc_offer_path *block = &g->offer->paths[op.name];
    op.reg = draw_holder(g, block);
    if (block->allocates)
        op.count = sc_nearest_size(&g->offer->shapes[sc_first_shape_of(block)],
                                   MAX(block->least_elements, sc_draw_size(g, g->most_elements)));
    return op;
}

/* A missing deletion barrier shows only if what the block overwrites has been saved elsewhere. */
static void save_next_victim(struct sc_generator *g, const struct sc_model_hold *frame)
{
    const struct sc_offer_path *block = &g->offer->paths[frame->place];
    if (frame->next_step == block->step_count || block->steps[frame->next_step] == SC_GAP)
        return;
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++) {
        if (g->model->registers[reg] == frame->edge.target) {
            sc_add(g, sc_draw_load(g, sc_draw_register(g), reg, block->steps[frame->next_step]));
            return;
        }
    }
}

bool sc_perhaps_use_block(struct sc_generator *g)
{
    if (!g->blocks.count || g->theme || sc_draw(g, BLOCK_RARITY))
        return false;
    const struct sc_model_hold *top = sc_model_top_hold(g->model);
    struct sc_op op = top && top->is_block && sc_draw(g, 8)
                          ? (struct sc_op){SC_OP_PROCEED, .name = top->place}
                          : draw_entry(g);
    if (op.kind == SC_OP_PROCEED)
        save_next_victim(g, top);
    else if (!g->offer->paths[op.name].allocates && sc_draw(g, 2))
        SC_ADD(g, ALIAS, .value = SC_TABLE, .reg = op.reg);
    op.value = sc_draw(g, 4) ? SC_TEMPORARY : sc_draw_occupied_register(g);
    if (op.value == SC_TEMPORARY)
        sc_add_allocation(g, SC_TEMPORARY, UINT64_MAX);
    sc_add(g, op);
    SC_ADD(g, DROP, .value = SC_TEMPORARY);
    return true;
}
