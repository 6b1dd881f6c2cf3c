/* Ingredients: the shapes, store paths and kinds of operation that a program uses. They tell one
 * defect from another, since a defect needs some of them and no others. */
#pragma once

#include "trace/paths.h"

/* Each ingredient has a number: one of these, plus its own index. */
enum {
    SC_PATH_INGREDIENTS = 0,
    SC_SHAPE_INGREDIENTS = SC_PATH_INGREDIENTS + SC_MAX_PATHS,
    SC_KIND_INGREDIENTS = SC_SHAPE_INGREDIENTS + SC_MAX_SHAPES,
    SC_INGREDIENTS = SC_KIND_INGREDIENTS + SC_OP_KINDS,
};

/* A set. */
struct sc_ingredients {
    uint64_t words[(SC_INGREDIENTS + 63) / 64];
};

static inline bool sc_has_ingredient(const struct sc_ingredients *set, unsigned number)
{
    return set->words[number / 64] >> number % 64 & 1;
}

static inline void sc_add_ingredient(struct sc_ingredients *set, unsigned number)
{
    set->words[number / 64] |= UINT64_C(1) << number % 64;
}

static inline bool sc_op_allocates(const struct sc_op *op)
{
    return op->kind == SC_OP_NEW || op->kind == SC_OP_GARBAGE;
}

/* Whether the operation uses any of the set. */
static inline bool sc_op_uses(const struct sc_op *op, const struct sc_ingredients *set)
{
    return sc_has_ingredient(set, SC_KIND_INGREDIENTS + op->kind) ||
           (sc_op_has_path(op) && sc_has_ingredient(set, SC_PATH_INGREDIENTS + op->name)) ||
           (sc_op_allocates(op) && sc_has_ingredient(set, SC_SHAPE_INGREDIENTS + op->name));
}
