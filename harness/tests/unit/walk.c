/* The walk against a plain enumeration that knows no renaming. A program's behaviour is what a
 * collector could tell apart: each operation's objects and slot, and the roots that it leaves. */
#include "trace/walk.h"
#include "base/random.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

TestSuite(walk, .timeout = 120);

struct run {
    uint8_t registers[SC_REGISTERS], slots[SC_MAX_DEPTH + 1][SC_MAX_WALK_SLOTS], objects, aged;
    uint64_t behaviour;
};
typedef SC_ARRAY(uint64_t) behaviours;

/* False if the operation is not in the space. */
static bool perform(struct run *run, struct sc_op op)
{
    bool has_holder = op.kind == SC_OP_STORE || op.kind == SC_OP_LOAD || op.kind == SC_OP_MAKE_OLD;
    uint8_t holder = has_holder ? run->registers[op.reg] : 0;
    uint8_t *to = &run->registers[op.value];
    uint8_t *slot = &run->slots[holder][op.slot];
    uint8_t stored = op.kind == SC_OP_STORE ? *to : 0;
    if ((has_holder && !holder) || (op.kind == SC_OP_DROP && !*to) ||
        (op.kind == SC_OP_LOAD && !*slot) || (op.kind == SC_OP_STORE && !*slot && !stored) ||
        (op.kind == SC_OP_MAKE_OLD && holder <= run->aged))
        return false;
    if (op.kind == SC_OP_STORE)
        *slot = stored;
    else if (op.kind == SC_OP_MAKE_OLD)
        run->aged = holder;
    else if (op.kind != SC_OP_MINOR && op.kind != SC_OP_MAJOR)
        *to = op.kind == SC_OP_NEW ? ++run->objects : op.kind == SC_OP_LOAD ? *slot : 0;
    uint64_t roots = 0;
    for (unsigned reg = 0; reg < SC_MAX_WALK_REGISTERS; reg++)
        roots += sc_mix(run->registers[reg] + 1U);
    uint64_t event =
        (uint64_t)op.kind << 24 | holder << 16 | stored << 8 | (has_holder ? op.slot : 0);
    run->behaviour = sc_mix(sc_mix(run->behaviour + event + 1) + roots);
    return true;
}

static void enumerate_plainly(const struct run *before, const struct sc_space *space,
                              unsigned depth, behaviours *seen)
{
    static const uint8_t kinds[] = {SC_OP_STORE,    SC_OP_LOAD,  SC_OP_NEW,  SC_OP_DROP,
                                    SC_OP_MAKE_OLD, SC_OP_MINOR, SC_OP_MAJOR};
    unsigned registers = space->registers;
    for (unsigned code = 0; code < SC_COUNT(kinds) * space->slots * registers * (registers + 1);
         code++) {
        unsigned operands = code / SC_COUNT(kinds);
        struct sc_op op = {.kind = kinds[code % SC_COUNT(kinds)],
                           .slot = (int32_t)(operands % space->slots),
                           .reg = (uint8_t)(operands / space->slots % registers),
                           .value = (uint8_t)(operands / space->slots / registers)};
        const char *letters = sc_op_forms[op.kind].operands;
        bool is_repeat = (op.slot && !strchr(letters, '@')) || (op.reg && !strchr(letters, 'r')) ||
                         (op.value && !strpbrk(letters, "dv"));
        if (is_repeat || (op.value == registers && op.kind != SC_OP_STORE))
            continue;
        struct run after = *before;
        if (!perform(&after, op))
            continue;
        sc_push(seen, after.behaviour);
        if (depth > 1)
            enumerate_plainly(&after, space, depth - 1, seen);
    }
}

static void enumerate_by_walking(const struct sc_space *space, uint32_t parts, behaviours *seen)
{
    static struct sc_walk walk;
    for (uint32_t part = 0; part < parts; part++) {
        walk.length = walk.branches = 0;
        while (sc_walk_next(&walk, space, part, parts)) {
            struct run run = {0};
            for (uint32_t position = 0; position < walk.length; position++)
                if (!perform(&run, *sc_walk_op(&walk, position)))
                    cr_assert_fail("the walk left the space");
            sc_push(seen, run.behaviour);
        }
    }
}

static int compare(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(uint64_t));
}

static void check(struct sc_space space, uint32_t parts)
{
    behaviours plain = {0}, walked = {0};
    enumerate_plainly(&(struct run){0}, &space, space.depth, &plain);
    enumerate_by_walking(&space, parts, &walked);
    if (!plain.items || !walked.items)
        abort();
    qsort(plain.items, plain.count, sizeof(uint64_t), compare);
    qsort(walked.items, walked.count, sizeof(uint64_t), compare);
    size_t distinct = 0;
    SC_EACH (behaviour, &plain)
        if (distinct == 0 || *behaviour != plain.items[distinct - 1])
            plain.items[distinct++] = *behaviour;
    cr_assert_lt(distinct, plain.count);
    cr_assert_eq(walked.count, distinct, "%zu walked, %zu distinct", walked.count, distinct);
    cr_assert_eq(memcmp(walked.items, plain.items, distinct * sizeof(uint64_t)), 0);
    free(plain.items);
    free(walked.items);
}

Test(walk, has_each_behaviour_once_with_two_registers)
{
    check((struct sc_space){.depth = 6, .registers = 2, .slots = 2, .has_minors = true}, 7);
}

Test(walk, has_each_behaviour_once_with_three_registers)
{
    check((struct sc_space){.depth = 4, .registers = 3, .slots = 3, .has_minors = true}, 3);
}
