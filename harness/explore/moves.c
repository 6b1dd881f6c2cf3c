/* The random generator's moves. */
#include "common/random.h"
#include "explore/generator.h"

#include <sys/param.h>

static const struct sc_model *const model = &sc_worker.model;
static const struct sc_offer *const offer = &sc_worker.offer;

static uint8_t draw_occupied_register(void)
{
    uint8_t reg = sc_draw_register();
    for (uint32_t tried = 1; tried < sc_mix_now.registers && !sc_in_register(reg); tried++)
        reg = reg + 1U == sc_mix_now.registers ? 0 : reg + 1;
    return reg;
}

/* From the mix if it can be; a slot may accept only shapes that the mix lacks. */
static uint8_t draw_shape(uint64_t accepted)
{
    uint8_t shape = sc_mix_now.shapes[sc_draw(sc_mix_now.shape_count)];
    return accepted >> shape & 1 || !accepted ? shape : (uint8_t)__builtin_ctzll(accepted);
}

static struct sc_op draw_allocation(enum sc_op_kind kind, uint8_t shape, uint32_t most_elements)
{
    const struct sc_offer_shape *limits = &offer->shapes[shape];
    uint32_t elements = sc_draw(4) ? 1 + sc_draw(3) : sc_draw_size(most_elements);
    return (struct sc_op){
        .kind = kind,
        .name = shape,
        .count = sc_nearest_size(limits, elements),
        .amount = limits->traits & SC_PAYLOAD ? sc_draw_size(most_elements * 8) : 0,
    };
}

void sc_add_allocation(uint8_t reg, uint64_t accepted)
{
    struct sc_op op = draw_allocation(SC_OP_NEW, draw_shape(accepted), sc_mix_now.most_elements);
    op.value = reg;
    sc_emit(op);
}

static void allocate(uint8_t kind)
{
    (void)kind;
    /* Low registers change least, so that their objects grow old and hold the others. */
    uint8_t first = sc_draw_register();
    uint8_t second = sc_draw_register();
    sc_add_allocation(sc_in_register(first) ? MAX(first, second) : first, UINT64_MAX);
}

static void make_garbage(uint8_t kind)
{
    struct sc_op op = draw_allocation(kind, draw_shape(UINT64_MAX), 4);
    bool is_heavy = offer->shapes[op.name].traits & SC_COROUTINE || op.count > 8;
    op.times = 1 + sc_draw_size(is_heavy ? 2 : sc_mix_now.most_garbage);
    sc_emit(op);
}

/* The ends are where bounds go wrong. */
static int32_t draw_element(uint32_t size)
{
    uint32_t drawn = sc_draw(size + 2);
    return (int32_t)(size > 8 && drawn % 4 == 0 ? (drawn & 4 ? 0 : size - 1)
                                                : drawn % MAX(size, 1));
}

static int32_t draw_slot(sc_object holder)
{
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    uint32_t size = sc_model_at(model, holder)->size;
    if (shape->named_count && (size == 0 || sc_draw(4) == 0))
        return shape->named[sc_draw(shape->named_count)].label;
    return draw_element(size);
}

static struct shape_paths {
    uint32_t count, named; /* those that write a named slot come first */
    uint8_t paths[SC_MAX_PATHS];
} paths_by_shape[SC_MAX_SHAPES];

static const struct shape_paths *paths_of(unsigned shape)
{
    struct shape_paths *listed = &paths_by_shape[shape];
    if (listed->count > 0)
        return listed;
    for (unsigned path = 0; path < sc_offer_count(offer, SC_PATH_NAMES); path++) {
        if (!(offer->paths[path].shapes >> shape & 1))
            continue;
        uint32_t position = offer->paths[path].label ? listed->named++ : listed->count;
        listed->paths[listed->count++] = listed->paths[position];
        listed->paths[position] = (uint8_t)path;
    }
    return listed;
}

/* -1 if there is none. A raw path is lawful only where no barrier is needed. */
static int draw_path(sc_object holder)
{
    const struct shape_paths *listed = paths_of(sc_model_at(model, holder)->shape);
    bool needs_barrier =
        sc_declared(SC_NEEDS_BARRIER) && !sc_model_is(model, holder, SC_IS_UNPROTECTED);
    /* A named slot gets its share of the stores, however many paths the elements have. */
    uint32_t choices = listed->named && sc_draw(3) == 0 ? listed->named : listed->count;
    for (unsigned tries = 4; holder && choices && tries > 0; tries--) {
        uint8_t path = listed->paths[sc_draw(choices)];
        bool is_left_out = sc_mix_now.path_salt && sc_mix(sc_mix_now.path_salt << 8 | path) & 1;
        if (!(needs_barrier && offer->paths[path].flags & SC_NO_BARRIER) &&
            (!is_left_out || tries == 1))
            return path;
    }
    return -1;
}

static uint8_t draw_source(uint8_t holder, unsigned flags)
{
    unsigned shape = sc_model_at(model, sc_in_register(holder))->shape;
    for (unsigned tries = 4; tries > 0 && !(flags & SC_WITHIN); tries--) {
        uint8_t reg = draw_occupied_register();
        if (sc_model_at(model, sc_in_register(reg))->shape == shape)
            return reg;
    }
    return holder;
}

static void draw_range(struct sc_op *op, uint32_t size, unsigned flags)
{
    uint32_t room = size;
    if (op->kind == SC_OP_COPY)
        room = MIN(size, sc_model_at(model, sc_in_register(op->source))->size);
    op->count = 1 + sc_draw_size(MAX(room, 1) - 1);
    op->slot =
        flags & SC_AT_BACK ? (int32_t)(size - op->count) : draw_element(size - op->count + 1);
    if (op->kind == SC_OP_COPY && room)
        op->amount = sc_draw(sc_model_at(model, sc_in_register(op->source))->size - op->count + 1);
}

static void drop(uint8_t reg)
{
    sc_emit((struct sc_op){.kind = SC_OP_DROP, .value = reg});
}

/* The key is an object in a register, or one that is garbage from then on. */
static void add_pair(struct sc_op pair)
{
    pair.source = sc_draw(4) ? draw_occupied_register() : SC_NEW_KEY;
    if (pair.source == SC_NEW_KEY)
        sc_add_allocation(SC_NEW_KEY, UINT64_MAX);
    sc_emit(pair);
    if (pair.source == SC_NEW_KEY)
        drop(SC_NEW_KEY);
}

/* Or concatenations would double a size for ever, and a crowd would grow one with each member. */
static bool grows_too_large(const struct sc_op *op, uint32_t size)
{
    size = op->kind == SC_OP_REPLACE ? 0 : size;
    uint32_t added = op->kind == SC_OP_CONCAT || op->kind == SC_OP_REPLACE
                         ? sc_model_at(model, sc_in_register(op->source))->size
                         : op->kind == SC_OP_APPEND || op->kind == SC_OP_INSERT;
    return added && size + added > 2 * sc_mix_now.most_elements + 32;
}

static void store_by(int drawn, uint8_t reg, uint8_t value)
{
    sc_object holder = sc_in_register(reg);
    if (drawn < 0)
        return;
    const struct sc_offer_path *path = &offer->paths[drawn];
    uint32_t size = sc_model_at(model, holder)->size;
    struct sc_op op = {
        .kind = (uint8_t)path->effect, .name = (uint8_t)drawn, .reg = reg, .value = value};
    uint32_t positions = size + (op.kind == SC_OP_INSERT);
    if (op.kind == SC_OP_COPY || op.kind == SC_OP_CONCAT || op.kind == SC_OP_REPLACE)
        op.source = draw_source(reg, path->flags);

    if (path->label)
        op.slot = path->label;
    else if (op.kind == SC_OP_RESIZE)
        op.count = sc_draw_size(MIN(2 * size + 2, sc_mix_now.most_elements));
    else if (op.kind == SC_OP_FILL || op.kind == SC_OP_COPY)
        draw_range(&op, MAX(size, 1), path->flags);
    else if (op.kind == SC_OP_STORE || op.kind == SC_OP_INSERT || op.kind == SC_OP_REMOVE)
        op.slot =
            path->flags & SC_AT_BACK ? (int32_t)MAX(positions, 1) - 1 : draw_element(positions);
    if (path->flags & SC_AT_FRONT)
        op.slot = 0;
    if (op.kind == SC_OP_PAIR)
        add_pair(op);
    else if (!grows_too_large(&op, size))
        sc_emit(op);
}

static void store_value(uint8_t reg, uint8_t value)
{
    store_by(draw_path(sc_in_register(reg)), reg, value);
}

static void store(uint8_t kind)
{
    (void)kind;
    uint8_t holder = draw_occupied_register();
    store_value(holder, sc_draw(8) ? draw_occupied_register() : SC_NIL);
}

/* Two holders may hold an object in different ways, and then no register hides the difference. */
static void perhaps_share_temporary(void)
{
    if (sc_draw(3) == 0)
        store_value(draw_occupied_register(), SC_TEMPORARY);
}

static void store_new_object(uint8_t kind)
{
    (void)kind;
    uint8_t reg = draw_occupied_register();
    int path = draw_path(sc_in_register(reg));
    if (path < 0)
        return;
    const struct sc_offer_shape *shape = sc_model_shape(model, sc_in_register(reg));
    int64_t index = sc_slot_index(shape, offer->paths[path].label);
    index += offer->paths[path].effect == SC_PAIR;
    sc_add_allocation(SC_TEMPORARY, sc_slot_at(shape, (uint32_t)index)->accepts);
    store_by(path, reg, SC_TEMPORARY);
    perhaps_share_temporary();
    drop(SC_TEMPORARY);
}

static struct sc_op draw_load(uint8_t to)
{
    uint8_t holder = draw_occupied_register();
    return (struct sc_op){
        .kind = SC_OP_LOAD, .value = to, .reg = holder, .slot = draw_slot(sc_in_register(holder))};
}

static void load(uint8_t kind)
{
    (void)kind;
    struct sc_op op = draw_load(sc_draw_register());
    sc_object holder = sc_in_register(op.reg);
    int64_t index = sc_slot_index(sc_model_shape(model, holder), op.slot);
    if (index < sc_model_slot_count(model, holder) &&
        sc_model_edge(model, holder, (uint32_t)index)->target)
        sc_emit(op);
}

/* The audit reads strong slots only, and a load would keep what it finds. */
static void peek_at_weak_slots(uint8_t kind)
{
    const uint32_t traits = SC_WEAK_HOLDER | SC_EPHEMERON;
    for (uint8_t reg = 0; reg < (uint8_t)sc_mix_now.registers; reg++) {
        sc_object holder = sc_in_register(reg);
        if (!holder || !(sc_model_shape(model, holder)->traits & traits))
            continue;
        sc_emit((struct sc_op){
            .kind = kind, .value = SC_TEMPORARY, .reg = reg, .slot = draw_slot(holder)});
        drop(SC_TEMPORARY);
    }
}

/* The way to hide an object from an incremental marker. */
static void move_object(uint8_t kind)
{
    (void)kind;
    struct sc_op op = draw_load(SC_TEMPORARY);
    int setter = sc_offer_setter(offer, sc_model_at(model, sc_in_register(op.reg))->shape, op.slot,
                                 UINT32_MAX, 0);
    if (setter < 0)
        return;
    sc_emit(op);
    sc_emit((struct sc_op){.kind = SC_OP_STORE,
                           .reg = op.reg,
                           .slot = op.slot,
                           .value = SC_NIL,
                           .name = (uint8_t)setter});
    store_value(draw_occupied_register(), SC_TEMPORARY);
    drop(SC_TEMPORARY);
}

static void act(uint8_t kind)
{
    uint8_t to = sc_draw_register();
    sc_emit((struct sc_op){.kind = kind,
                           .reg = draw_occupied_register(),
                           .value = to,
                           .times = kind == SC_OP_MINOR || kind == SC_OP_MAJOR});
}

static void act_rarely(uint8_t kind)
{
    if (sc_draw(4) == 0)
        act(kind);
}

static void step(uint8_t kind)
{
    sc_emit((struct sc_op){.kind = kind, .times = 1 + sc_draw_size(sc_mix_now.most_steps - 1)});
}

static void use_stack(uint8_t kind)
{
    static const uint8_t kinds[] = {SC_OP_HOLD,   SC_OP_HOLD,   SC_OP_RELEASE, SC_OP_RELEASE,
                                    SC_OP_RESUME, SC_OP_RESUME, SC_OP_RESUME,  SC_OP_YIELD,
                                    SC_OP_YIELD,  SC_OP_RETURN};
    struct sc_op op = {.kind = kinds[sc_draw(kind == SC_OP_HOLD ? 4 : SC_COUNT(kinds))]};
    op.reg = draw_occupied_register();
    op.value = sc_draw_register();
    op.name = (uint8_t)sc_draw(MAX(sc_offer_count(offer, SC_PLACE_NAMES), 1));
    if (op.kind == SC_OP_HOLD && sc_draw(2)) {
        sc_add_allocation(op.reg = SC_TEMPORARY, UINT64_MAX);
        perhaps_share_temporary();
    }
    sc_emit(op);
}

static void attach(uint8_t kind)
{
    uint32_t bytes = sc_draw_size(sc_mix_now.most_elements * 64);
    uint32_t reported = sc_mix_now.reports_devices ? (uint32_t)SC_MAX_BYTES >> sc_draw(2) : bytes;
    sc_emit((struct sc_op){
        .kind = kind, .reg = draw_occupied_register(), .count = bytes, .amount = reported});
}

static void change_setting(uint8_t kind)
{
    struct sc_op op = {.kind = kind};
    if (kind == SC_OP_MODE)
        op.name = (uint8_t)sc_draw(sc_offer_count(offer, SC_MODE_NAMES));
    else if (kind == SC_OP_LIMIT)
        op.count = sc_draw(3) ? (64U << 10) << sc_draw(7) : 0;
    else
        op.count = kind == SC_OP_FAIL_ALLOCATION ? 1 + sc_draw(3) : sc_draw(8) != 0;
    sc_emit(op);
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
    {act, SC_OP_FINALIZER, 6, 3},
    {act, SC_OP_REVIVER, 6, 3},
    {act, SC_OP_RUN_FINALIZERS, 6, 2},
    {act, SC_OP_TAKE_REVIVED, 4, 2},
    {attach, SC_OP_ATTACH, 12, 1},
    {act, SC_OP_CHECK_TOTAL, 2, 2},
    {change_setting, SC_OP_AUTOMATIC, 2, 5},
    {change_setting, SC_OP_LIMIT, 1, 16},
    {change_setting, SC_OP_FAIL_ALLOCATION, 4, 12},
    {change_setting, SC_OP_VERIFYING, 1, 8},
    {act_rarely, SC_OP_VERIFY, 2, 6},
};
const size_t sc_move_count = SC_COUNT(sc_moves);
