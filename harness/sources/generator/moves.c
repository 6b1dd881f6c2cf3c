/* The random generator's moves. */
#include "sources/generator/generator.h"

#include <sys/param.h>

uint8_t sc_draw_occupied_register(struct sc_generator *g)
{
    uint8_t reg = sc_draw_register(g);
    for (uint32_t tried = 1; tried < g->registers && !g->model->registers[reg]; tried++)
        reg = reg + 1U == g->registers ? 0 : reg + 1;
    return reg;
}

/* From the mix if it can be; a slot may accept only shapes that the mix lacks. */
static uint8_t draw_shape(struct sc_generator *g, uint64_t accepted)
{
    uint8_t shape = g->shapes[sc_draw(g, g->shape_count)];
    return accepted >> shape & 1 || !accepted ? shape : (uint8_t)__builtin_ctzll(accepted);
}

static struct sc_op draw_allocation(struct sc_generator *g, enum sc_op_kind kind, uint8_t shape,
                                    uint32_t most_elements)
{
    const struct sc_offer_shape *limits = &g->offer->shapes[shape];
    uint32_t elements = sc_draw(g, 4) ? 1 + sc_draw(g, 3) : sc_draw_size(g, most_elements);
    return (struct sc_op){
        .kind = kind,
        .name = shape,
        .count = sc_nearest_size(limits, elements),
        .amount = limits->traits & SC_PAYLOAD ? sc_draw_size(g, most_elements * 8) : 0,
    };
}

void sc_add_allocation(struct sc_generator *g, uint8_t reg, uint64_t accepted)
{
    struct sc_op op = draw_allocation(g, SC_OP_NEW, draw_shape(g, accepted), g->most_elements);
    op.value = reg;
    sc_add(g, op);
}

static void allocate(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    /* Low registers change least, so that their objects grow old and hold the others. */
    uint8_t first = sc_draw_register(g);
    uint8_t second = sc_draw_register(g);
    sc_add_allocation(g, g->model->registers[first] ? MAX(first, second) : first, UINT64_MAX);
}

static void make_garbage(struct sc_generator *g, uint8_t kind)
{
    struct sc_op op = draw_allocation(g, kind, draw_shape(g, UINT64_MAX), 4);
    bool is_heavy = g->offer->shapes[op.name].traits & SC_COROUTINE || op.count > 8;
    op.times = 1 + sc_draw_size(g, is_heavy ? 2 : g->most_garbage);
    sc_add(g, op);
}

/* The ends are where bounds go wrong. */
static int32_t draw_element(struct sc_generator *g, uint32_t size)
{
    uint32_t drawn = sc_draw(g, size + 2);
    return (int32_t)(size > 8 && drawn % 4 == 0 ? (drawn & 4 ? 0 : size - 1)
                                                : drawn % MAX(size, 1));
}

static int32_t draw_slot(struct sc_generator *g, sc_object holder)
{
    const struct sc_offer_shape *shape = sc_model_shape(g->model, holder);
    uint32_t size = sc_model_at(g->model, holder)->size;
    if (shape->named_count && (size == 0 || sc_draw(g, 4) == 0))
        return shape->named[sc_draw(g, shape->named_count)].label;
    return draw_element(g, size);
}

static const struct sc_shape_paths *paths_of(struct sc_generator *g, unsigned shape)
{
    struct sc_shape_paths *listed = &g->paths_by_shape[shape];
    if (listed->count > 0)
        return listed;
    for (unsigned path = 0; path < sc_offer_count(g->offer, SC_PATH_NAMES); path++) {
        if (!(g->offer->paths[path].shapes >> shape & 1) ||
            !sc_is_store_path(&g->offer->paths[path]))
            continue;
        uint32_t position = g->offer->paths[path].label ? listed->named++ : listed->count;
        listed->paths[listed->count++] = listed->paths[position];
        listed->paths[position] = (uint8_t)path;
    }
    return listed;
}

bool sc_lacks_barrier(const struct sc_generator *g, sc_object holder, unsigned path)
{
    return g->offer->paths[path].flags & SC_NO_BARRIER &&
           sc_model_declares(g->model, SC_NEEDS_BARRIER) &&
           !sc_model_is(g->model, holder, SC_IS_UNPROTECTED);
}

/* -1 if there is none. */
static int draw_path(struct sc_generator *g, sc_object holder)
{
    const struct sc_shape_paths *listed = paths_of(g, sc_model_at(g->model, holder)->shape);
    /* A named slot gets its share of the stores, however many paths the elements have. */
    uint32_t choices = listed->named && sc_draw(g, 3) == 0 ? listed->named : listed->count;
    for (unsigned tries = 4; holder && choices && tries > 0; tries--) {
        uint8_t path = listed->paths[sc_draw(g, choices)];
        bool is_left_out = g->path_salt && sc_mix(g->path_salt << 8 | path) & 1;
        if (!sc_lacks_barrier(g, holder, path) && (!is_left_out || tries == 1))
            return path;
    }
    return -1;
}

static uint8_t draw_source(struct sc_generator *g, uint8_t holder, unsigned flags)
{
    unsigned shape = sc_model_at(g->model, g->model->registers[holder])->shape;
    for (unsigned tries = 4; tries > 0 && !(flags & SC_WITHIN); tries--) {
        uint8_t reg = sc_draw_occupied_register(g);
        if (sc_model_at(g->model, g->model->registers[reg])->shape == shape)
            return reg;
    }
    return holder;
}

static void drop(struct sc_generator *g, uint8_t reg)
{
    SC_ADD(g, DROP, .value = reg);
}

/* The key is an object in a register, or one that is garbage from then on. */
static void add_pair(struct sc_generator *g, struct sc_op pair)
{
    pair.source = sc_draw(g, 4) ? sc_draw_occupied_register(g) : SC_NEW_KEY;
    if (pair.source == SC_NEW_KEY)
        sc_add_allocation(g, SC_NEW_KEY, UINT64_MAX);
    sc_add(g, pair);
    if (pair.source == SC_NEW_KEY)
        drop(g, SC_NEW_KEY);
}

/* Or concatenations would double a size for ever, and a crowd would grow one with each member. */
bool sc_grows_too_large(const struct sc_generator *g, const struct sc_op *op)
{
    uint32_t size =
        op->kind == SC_OP_REPLACE ? 0 : sc_model_at(g->model, g->model->registers[op->reg])->size;
    uint32_t added = op->kind == SC_OP_CONCAT || op->kind == SC_OP_REPLACE
                         ? sc_model_at(g->model, g->model->registers[op->source])->size
                         : op->kind == SC_OP_APPEND || op->kind == SC_OP_INSERT;
    return added && size + added > 2 * g->most_elements + 32 + g->extra_elements;
}

static void store_by(struct sc_generator *g, int drawn, uint8_t reg, uint8_t value)
{
    sc_object holder = g->model->registers[reg];
    if (drawn < 0)
        return;
    const struct sc_offer_path *path = &g->offer->paths[drawn];
    uint32_t size = sc_model_at(g->model, holder)->size;
    struct sc_op op = {
        .kind = (uint8_t)path->effect, .name = (uint8_t)drawn, .reg = reg, .value = value};
    if (sc_op_has(&op, 's') && op.kind != SC_OP_PAIR)
        op.source = draw_source(g, reg, path->flags);
    uint32_t source_size = sc_model_at(g->model, g->model->registers[op.source])->size;
    uint32_t room = op.kind == SC_OP_COPY ? MIN(MAX(size, 1), source_size) : size;
    if (op.kind == SC_OP_RESIZE)
        op.count = sc_draw_size(g, MIN(2 * size + 2, g->most_elements));
    else if (sc_op_has(&op, 'n'))
        op.count = 1 + sc_draw_size(g, MAX(room, 1) - 1);
    if (sc_op_has(&op, '@') && !path->label && !(path->flags & SC_AT_BACK))
        op.slot = draw_element(g, sc_store_positions(&op, size));
    op.slot = sc_fit_slot(g->offer, &op, size);
    if (op.kind == SC_OP_COPY && room)
        op.amount = sc_draw(g, source_size - op.count + 1);
    if (op.kind == SC_OP_PAIR)
        add_pair(g, op);
    else if (!sc_grows_too_large(g, &op))
        sc_add(g, op);
}

void sc_add_store(struct sc_generator *g, uint8_t holder, uint8_t value)
{
    store_by(g, draw_path(g, g->model->registers[holder]), holder, value);
}

static void store(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    uint8_t holder = sc_draw_occupied_register(g);
    sc_add_store(g, holder, sc_draw(g, 8) ? sc_draw_occupied_register(g) : SC_NIL);
}

/* Two holders may hold an object in different ways, and then no register hides the difference. */
static void perhaps_share_temporary(struct sc_generator *g)
{
    if (sc_draw(g, 3) == 0)
        sc_add_store(g, sc_draw_occupied_register(g), SC_TEMPORARY);
}

void sc_add_new_child(struct sc_generator *g, uint8_t holder)
{
    int path = draw_path(g, g->model->registers[holder]);
    if (path < 0)
        return;
    const struct sc_offer_shape *shape = sc_model_shape(g->model, g->model->registers[holder]);
    int64_t index = sc_slot_index(shape, g->offer->paths[path].label);
    index += g->offer->paths[path].effect == SC_PAIR;
    sc_add_allocation(g, SC_TEMPORARY, sc_slot_at(shape, (uint32_t)index)->accepts);
    store_by(g, path, holder, SC_TEMPORARY);
    perhaps_share_temporary(g);
    drop(g, SC_TEMPORARY);
}

static void store_new_object(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    if (!sc_perhaps_use_block(g))
        sc_add_new_child(g, sc_draw_occupied_register(g));
}

static struct sc_op draw_load(struct sc_generator *g, uint8_t to)
{
    uint8_t holder = sc_draw_occupied_register(g);
    return sc_draw_load(g, to, holder, draw_slot(g, g->model->registers[holder]));
}

static void load(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    struct sc_op op = draw_load(g, sc_draw_register(g));
    sc_object holder = g->model->registers[op.reg];
    int64_t index = sc_slot_index(sc_model_shape(g->model, holder), op.slot);
    if (index < sc_model_slot_count(g->model, holder) &&
        sc_model_edge(g->model, holder, (uint32_t)index)->target)
        sc_add(g, op);
}

/* The audit reads strong slots only, and a load would keep what it finds. */
void sc_add_peek(struct sc_generator *g, uint8_t holder)
{
    sc_object object = g->model->registers[holder];
    if (!object || !(sc_model_shape(g->model, object)->traits & (SC_WEAK_HOLDER | SC_EPHEMERON)))
        return;
    sc_add(g, sc_draw_load(g, SC_TEMPORARY, holder, draw_slot(g, object)));
    drop(g, SC_TEMPORARY);
}

static void peek_at_weak_slots(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    for (uint8_t reg = 0; reg < (uint8_t)g->registers; reg++)
        sc_add_peek(g, reg);
}

/* The way to hide an object from an incremental marker. */
static void move_object(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    struct sc_op op = draw_load(g, SC_TEMPORARY);
    int setter = sc_find_setter(g->offer, sc_model_at(g->model, g->model->registers[op.reg])->shape,
                                op.slot);
    if (setter < 0)
        return;
    sc_add(g, op);
    SC_ADD(g, STORE, .reg = op.reg, .slot = op.slot, .value = SC_NIL,
           .name = sc_draw_tiered_setter(g, setter, op.reg));
    sc_add_store(g, sc_draw_occupied_register(g), SC_TEMPORARY);
    drop(g, SC_TEMPORARY);
}

static void act(struct sc_generator *g, uint8_t kind)
{
    uint8_t to = sc_draw_register(g);
    sc_add(g, (struct sc_op){.kind = kind,
                             .reg = sc_draw_occupied_register(g),
                             .value = to,
                             .times = kind == SC_OP_MINOR || kind == SC_OP_MAJOR});
}

static void act_rarely(struct sc_generator *g, uint8_t kind)
{
    if (sc_draw(g, 4) == 0)
        act(g, kind);
}

static void step(struct sc_generator *g, uint8_t kind)
{
    sc_add(g, (struct sc_op){.kind = kind, .times = 1 + sc_draw_size(g, g->most_steps - 1)});
}

static void use_stack(struct sc_generator *g, uint8_t kind)
{
    static const uint8_t kinds[] = {SC_OP_HOLD,   SC_OP_HOLD,   SC_OP_RELEASE, SC_OP_RELEASE,
                                    SC_OP_RESUME, SC_OP_RESUME, SC_OP_RESUME,  SC_OP_YIELD,
                                    SC_OP_YIELD,  SC_OP_RETURN};
    struct sc_op op = {.kind = kinds[sc_draw(g, kind == SC_OP_HOLD ? 4 : SC_COUNT(kinds))]};
    op.reg = sc_draw_occupied_register(g);
    op.value = sc_draw_register(g);
    op.name = (uint8_t)sc_draw(g, MAX(sc_offer_count(g->offer, SC_PLACE_NAMES), 1));
    if (op.kind == SC_OP_HOLD && sc_draw(g, 2)) {
        sc_add_allocation(g, op.reg = SC_TEMPORARY, UINT64_MAX);
        perhaps_share_temporary(g);
    }
    sc_add(g, op);
}

static void attach(struct sc_generator *g, uint8_t kind)
{
    uint32_t bytes = sc_draw_size(g, g->most_elements * 64);
    uint32_t reported = g->reports_devices ? (uint32_t)SC_MAX_BYTES >> sc_draw(g, 2) : bytes;
    sc_add(g, (struct sc_op){.kind = kind,
                             .reg = sc_draw_occupied_register(g),
                             .count = bytes,
                             .amount = reported});
}

static void change_setting(struct sc_generator *g, uint8_t kind)
{
    struct sc_op op = {.kind = kind};
    if (kind == SC_OP_MODE)
        op.name = (uint8_t)sc_draw(g, sc_offer_count(g->offer, SC_MODE_NAMES));
    else if (kind == SC_OP_LIMIT)
        op.count = sc_draw(g, 3) ? (64U << 10) << sc_draw(g, 7) : 0;
    else
        op.count = kind == SC_OP_FAIL_ALLOCATION ? 1 + sc_draw(g, 3) : sc_draw(g, 8) != 0;
    sc_add(g, op);
}

static void collect_inside(struct sc_generator *g, uint8_t kind)
{
    struct sc_op op = {.kind = kind, .name = (uint8_t)sc_draw(g, SC_COLLECT_COMPACT + 1)};
    bool is_whole = op.name == SC_COLLECT_MAJOR || op.name == SC_COLLECT_COMPACT;
    if (is_whole && sc_model_declares(g->model, SC_SLOW_MAJORS) && sc_draw(g, 8))
        op.name = SC_COLLECT_MINOR;
    op.count = 1 + sc_draw(g, 4);
    op.times = 1 + sc_draw(g, 3);
    sc_add(g, op);
}

/* A mode change comes first, since it decides which collections are on offer. */
const struct sc_move sc_moves[] = {
    {change_setting, SC_OP_MODE, 1, 6},
    {allocate, SC_OP_NEW, 24, 1},
    {store, SC_OP_STORE, 32, 1},
    {store_new_object, SC_OP_STORE, 24, 1},
    {move_object, SC_OP_LOAD, 16, 2},
    {load, SC_OP_LOAD, 24, 1},
    {peek_at_weak_slots, SC_OP_LOAD, 16, 2},
    {act, SC_OP_DROP, 8, 1},
    {act, SC_OP_ALIAS, 4, 2},
    {make_garbage, SC_OP_GARBAGE, 2, 2},
    {act, SC_OP_IDENTITY, 4, 4},
    {act, SC_OP_UNPROTECT, 2, 3},
    {act, SC_OP_MINOR, 32, 1},
    {act, SC_OP_MAKE_OLD, 4, 2},
    {step, SC_OP_STEP, 48, 1},
    {act_rarely, SC_OP_FINISH_CYCLE, 4, 2},
    {act_rarely, SC_OP_MAJOR, 4, 2},
    {act_rarely, SC_OP_SETTLE, 1, 4},
    {act_rarely, SC_OP_COMPACT, 2, 8},
    {act_rarely, SC_OP_AUDIT, 1, 4},
    {use_stack, SC_OP_HOLD, 8, 4},
    {use_stack, SC_OP_RESUME, 64, 1},
    {sc_toggle_pin, SC_OP_PIN, 12, 2},
    {act, SC_OP_FINALIZER, 6, 3},
    {act, SC_OP_REVIVER, 6, 3},
    {act, SC_OP_RUN_FINALIZERS, 6, 2},
    {act, SC_OP_TAKE_REVIVED, 4, 2},
    {attach, SC_OP_ATTACH, 12, 1},
    {act, SC_OP_CHECK_TOTAL, 2, 2},
    {change_setting, SC_OP_AUTOMATIC, 2, 5},
    {change_setting, SC_OP_LIMIT, 1, 16},
    {change_setting, SC_OP_FAIL_ALLOCATION, 4, 12},
    {collect_inside, SC_OP_COLLECT_INSIDE, 6, 4},
    {change_setting, SC_OP_VERIFYING, 1, 8},
    {act_rarely, SC_OP_VERIFY, 2, 6},
};
const size_t sc_move_count = SC_COUNT(sc_moves);
