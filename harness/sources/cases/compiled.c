/* case.h: tiers, load paths and blocks. */
#include "sources/cases/mutator.h"

#include <sys/param.h>

/* Only a path at the front needs another slot than the last. */
static struct sc_way way_by(const struct sc_offer *offer, unsigned index, unsigned shape)
{
    const struct sc_offer_path *path = &offer->paths[index];
    const struct sc_offer_shape *holder = &offer->shapes[shape];
    uint32_t elements = sc_nearest_size(holder, MAX(path->least_elements, 3));
    int32_t label = path->label                 ? path->label
                    : path->flags & SC_AT_FRONT ? 0
                                                : (int32_t)MAX(elements, 1) - 1;
    uint32_t gaps = 0;
    for (unsigned step = 0; step < path->step_count; step++) {
        if (path->steps[step] == SC_GAP)
            gaps++;
        else
            label = path->steps[step];
    }
    uint32_t slot = (uint32_t)sc_slot_index(holder, label);
    return (struct sc_way){index,
                           shape,
                           elements,
                           sc_slot_number(holder, slot),
                           gaps,
                           .is_raw = path->flags & SC_NO_BARRIER,
                           .is_weak = sc_slot_at(holder, slot)->strength != SC_STRONG,
                           .allocates = path->allocates};
}

static bool is_of_kind(const struct sc_offer_path *path, enum sc_op_kind kind)
{
    return kind != SC_OP_STORE
               ? path->effect == kind
               : path->effect < SC_PAIR && (path->is_tiered || path->flags & SC_NO_BARRIER);
}

/* There may be hundreds of raw stores, where one makes the point. Raw blocks and loads differ more.
 */
static struct sc_way each_way(struct sc_mutator *m, enum sc_op_kind kind, const char *if_none)
{
    uint32_t paths[SC_MAX_PATHS], count = 0, raw = 0;
    for (uint32_t index = 0; index < sc_offer_count(m->offer, SC_PATH_NAMES); index++) {
        const struct sc_offer_path *path = &m->offer->paths[index];
        bool is_raw = path->flags & SC_NO_BARRIER;
        if (!is_of_kind(path, kind) || !path->shapes || (is_raw && raw && kind == SC_OP_STORE))
            continue;
        paths[count++] = index;
        raw += is_raw;
    }
    uint32_t path = paths[sc_pick(m, count > raw ? count : 0, if_none)];
    uint64_t shapes = m->offer->paths[path].shapes;
    for (uint32_t turn = sc_pick(m, (uint32_t)__builtin_popcountll(shapes), if_none); turn > 0;
         turn--)
        shapes &= shapes - 1;
    return way_by(m->offer, path, (unsigned)__builtin_ctzll(shapes));
}

struct sc_way sc_each_tiered_store(struct sc_mutator *m)
{
    return each_way(m, SC_OP_STORE, "has no store path in a tier");
}

struct sc_way sc_each_load_path(struct sc_mutator *m)
{
    return each_way(m, SC_OP_GET, "has no load path");
}

struct sc_way sc_each_block(struct sc_mutator *m)
{
    return each_way(m, SC_OP_BLOCK, "has no block");
}

struct sc_root sc_load_by(struct sc_mutator *m, struct sc_way way, struct sc_root holder)
{
    struct sc_root loaded = sc_take_register(m, SC_UNKNOWN_SHAPE);
    SC_SUBMIT(m, GET, .value = loaded.reg, .reg = holder.reg, .name = way.path,
              .slot = sc_label_of(m, holder, way.slot));
    return loaded;
}

struct sc_root sc_load_raw(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    int path = sc_find_raw_getter(m->offer, sc_shape_in(m, holder), sc_label_of(m, holder, slot));
    return path < 0 ? sc_load(m, holder, slot)
                    : sc_load_by(m, (struct sc_way){(unsigned)path, .slot = slot}, holder);
}

struct sc_root sc_enter_block(struct sc_mutator *m, struct sc_way way, struct sc_root holder,
                              struct sc_root value)
{
    if (way.allocates)
        holder = sc_take_register(m, way.shape);
    SC_SUBMIT(m, BLOCK, .reg = holder.reg, .value = value.reg, .name = way.path,
              .count = way.allocates ? way.elements : 0);
    return holder;
}

bool sc_is_in_gap(struct sc_mutator *m)
{
    sc_wait(m);
    return sc_model_top_hold(m->model) && sc_model_top_hold(m->model)->is_block;
}

void sc_proceed(struct sc_mutator *m, struct sc_way way, struct sc_root value)
{
    SC_SUBMIT(m, PROCEED, .value = value.reg, .name = way.path);
}
