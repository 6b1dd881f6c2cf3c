#include "trace/walk.h"

enum { SPLIT_DEPTH = 5 };

uint32_t sc_walk_parts(const struct sc_space *space)
{
    return space->depth < SPLIT_DEPTH ? 1 : space->depth <= SPLIT_DEPTH + 1 ? 16 : 256;
}

static void apply(struct sc_walk_heap *heap, const struct sc_op *op)
{
    uint8_t *registers = heap->registers;
    if (op->kind == SC_OP_NEW)
        registers[op->value] = ++heap->objects;
    else if (op->kind == SC_OP_DROP)
        registers[op->value] = 0;
    else if (op->kind == SC_OP_LOAD)
        registers[op->value] = heap->slots[registers[op->reg]][op->slot];
    else if (op->kind == SC_OP_STORE)
        heap->slots[registers[op->reg]][op->slot] = op->value == SC_NIL ? 0 : registers[op->value];
    else if (op->kind == SC_OP_MAKE_OLD && registers[op->reg] > heap->aged)
        heap->aged = registers[op->reg];
}

static void add(struct sc_walk_level *level, struct sc_op op)
{
    level->moves[level->count++] = op;
}

/* Of registers with the same content, the first stands for all. */
static unsigned distinct_registers(const struct sc_walk_heap *heap, const struct sc_space *space,
                                   uint8_t *distinct)
{
    unsigned count = 0;
    for (uint8_t reg = 0; reg < space->registers; reg++) {
        uint8_t first = 0;
        while (heap->registers[first] != heap->registers[reg])
            first++;
        if (first == reg)
            distinct[count++] = reg;
    }
    return count;
}

static void add_slot_moves(struct sc_walk_level *level, struct sc_op store, const uint8_t *distinct,
                           unsigned count)
{
    const struct sc_walk_heap *heap = &level->heap;
    bool is_occupied = heap->slots[heap->registers[store.reg]][store.slot];
    for (unsigned i = 0; i < count; i++) {
        store.value = distinct[i];
        if (heap->registers[store.value])
            add(level, store);
        if (is_occupied)
            add(level, (struct sc_op){.kind = SC_OP_LOAD,
                                      .value = distinct[i],
                                      .reg = store.reg,
                                      .slot = store.slot});
    }
    store.value = SC_NIL;
    if (is_occupied)
        add(level, store);
}

static void list_moves(struct sc_walk_level *level, const struct sc_space *space)
{
    uint8_t distinct[SC_MAX_WALK_REGISTERS];
    unsigned count = distinct_registers(&level->heap, space, distinct);
    level->taken = level->count = 0;
    for (unsigned i = 0; i < count; i++) {
        uint8_t reg = distinct[i];
        add(level,
            (struct sc_op){
                .kind = SC_OP_NEW, .value = reg, .name = space->shape, .count = space->slots});
        if (!level->heap.registers[reg])
            continue;
        add(level, (struct sc_op){.kind = SC_OP_DROP, .value = reg});
        if (space->has_minors && level->heap.registers[reg] > level->heap.aged)
            add(level, (struct sc_op){.kind = SC_OP_MAKE_OLD, .reg = reg});
        for (int32_t slot = 0; slot < space->slots; slot++)
            add_slot_moves(
                level,
                (struct sc_op){.kind = SC_OP_STORE, .reg = reg, .slot = slot, .name = space->path},
                distinct, count);
    }
    if (space->has_minors)
        add(level, (struct sc_op){.kind = SC_OP_MINOR, .times = 1});
    if (space->has_steps)
        add(level, (struct sc_op){.kind = SC_OP_STEP, .times = 1});
    add(level, (struct sc_op){.kind = SC_OP_MAJOR, .times = 1});
}

static void descend(struct sc_walk *walk, const struct sc_space *space)
{
    struct sc_walk_level *level = &walk->levels[walk->length++];
    level->heap = (struct sc_walk_heap){0};
    if (walk->length > 1) {
        level->heap = level[-1].heap;
        apply(&level->heap, &level[-1].moves[level[-1].taken]);
    }
    list_moves(level, space);
}

static bool go_sideways(struct sc_walk *walk)
{
    for (; walk->length > 0; walk->length--)
        if (++walk->levels[walk->length - 1].taken < walk->levels[walk->length - 1].count)
            return true;
    return false;
}

bool sc_walk_next(struct sc_walk *walk, const struct sc_space *space, uint32_t part, uint32_t parts)
{
    /* Programs shorter than the split go to the first part. */
    for (bool is_mine = true;;) {
        if (walk->length < space->depth && (is_mine || walk->length < SPLIT_DEPTH))
            descend(walk, space);
        else if (!go_sideways(walk))
            return false;
        is_mine = walk->length > SPLIT_DEPTH ||
                  part == (walk->length == SPLIT_DEPTH ? walk->branches++ % parts : 0);
        if (is_mine)
            return true;
    }
}
