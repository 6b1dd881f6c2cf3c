#include "supervisor/triage/needs.h"

#include "supervisor/process/collector.h"
#include "supervisor/system/words.h"

#include <string.h>
#include <sys/param.h>

/* What can bring about the same as an operation. */
static const sc_kinds stand_ins[SC_OP_KINDS] = {
    [SC_OP_STEP] = SC_KIND(AUTOMATIC) | SC_KIND(FINISH_CYCLE) | SC_KIND(COLLECT_INSIDE),
    [SC_OP_COMPACT] = SC_KIND(COLLECT_INSIDE),
    [SC_OP_FAIL_ALLOCATION] = SC_KIND(LIMIT),
    [SC_OP_FINALIZER] = SC_KIND(REVIVER),
};

enum { UNKNOWN_SHAPE = UINT8_MAX };

/* The shape in each register, as far as the operations so far tell it. */
struct registers {
    uint8_t shapes[SC_REGISTERS];
};

static void follow(struct registers *registers, const struct sc_op *op)
{
    if (*sc_op_forms[op->kind].operands == 'd')
        registers->shapes[op->value] = op->kind == SC_OP_NEW     ? op->name
                                       : op->kind == SC_OP_ALIAS ? registers->shapes[op->reg]
                                                                 : UNKNOWN_SHAPE;
}

static unsigned holder_of(const struct registers *registers, const struct sc_offer *offer,
                          const struct sc_op *store)
{
    unsigned shape = registers->shapes[store->reg];
    return shape != UNKNOWN_SHAPE ? shape : sc_first_shape_of(&offer->paths[store->name]);
}

/* The first barriered path that does the same to that shape, and is not unwanted; else -1. */
static int plainest_path(const struct sc_offer *offer, const struct sc_op *store, unsigned shape,
                         const struct sc_ingredients *unwanted)
{
    struct sc_path_query query = {store->kind, .mask = SC_NO_BARRIER};
    int path;
    while ((path = sc_find_path(offer, shape, store->slot, query)) >= 0 &&
           sc_has_ingredient(unwanted, SC_PATH_INGREDIENTS + (unsigned)path))
        query.first = (unsigned)path + 1;
    return path;
}

static struct sc_ingredients distinctive_ingredients(const struct sc_offer *offer,
                                                     const sc_ops *ops)
{
    struct sc_ingredients used = {0};
    struct registers registers = {0};
    uint32_t asked_traits = 0;
    SC_EACH (op, ops)
        asked_traits |= sc_op_forms[op->kind].traits;
    SC_EACH (op, ops) {
        if (!(sc_op_forms[op->kind].flags & SC_PLAIN))
            sc_add_ingredient(&used, SC_KIND_INGREDIENTS + op->kind);
        /* An operation that takes, say, a coroutine stands for any shape of coroutine. */
        if (sc_op_allocates(op) && op->name && !(offer->shapes[op->name].traits & asked_traits))
            sc_add_ingredient(&used, SC_SHAPE_INGREDIENTS + op->name);
        if (sc_op_has_path(op) &&
            (!sc_op_is_store(op) || op->slot < 0 ||
             op->name != plainest_path(offer, op, holder_of(&registers, offer, op),
                                       &(struct sc_ingredients){0})))
            sc_add_ingredient(&used, SC_PATH_INGREDIENTS + op->name);
        follow(&registers, op);
    }
    return used;
}

static void add_kinds(struct sc_ingredients *need, sc_kinds kinds)
{
    for (unsigned kind = 0; kind < SC_OP_KINDS; kind++)
        if (kinds >> kind & 1)
            sc_add_ingredient(need, SC_KIND_INGREDIENTS + kind);
}

static bool is_met(const struct sc_ingredients *need, const sc_ops *ops)
{
    SC_EACH (op, ops)
        if (sc_op_uses(op, need))
            return true;
    return false;
}

void needs_derive(need_list *needs, const struct sc_offer *offer, const sc_ops *ops,
                  bool is_about_memory)
{
    struct sc_ingredients used = distinctive_ingredients(offer, ops);
    for (unsigned number = 0; number < SC_INGREDIENTS; number++) {
        if (!sc_has_ingredient(&used, number))
            continue;
        struct sc_ingredients need = {0};
        sc_add_ingredient(&need, number);
        add_kinds(&need,
                  number < SC_KIND_INGREDIENTS ? 0 : stand_ins[number - SC_KIND_INGREDIENTS]);
        sc_push(needs, need);
    }
    struct sc_ingredients ageing = {0};
    add_kinds(&ageing, SC_KIND(STORE) | SC_KIND(MINOR) | SC_KIND(MAKE_OLD) | SC_KIND(MAJOR));
    if (is_about_memory && is_met(&ageing, ops))
        sc_push(needs, ageing);
}

static bool parse_ingredient(struct sc_ingredients *need, const struct sc_offer *offer,
                             const char *word, struct sc_error *error)
{
    const char *path = words_after(word, "path:"), *shape = words_after(word, "shape:");
    unsigned index;
    if (path || shape) {
        if (!sc_offer_lookup(offer, path ? SC_PATH_NAMES : SC_SHAPE_NAMES, path ? path : shape,
                             &index, error))
            return false;
        sc_add_ingredient(need, index + (path ? SC_PATH_INGREDIENTS : SC_SHAPE_INGREDIENTS));
        return true;
    }
    int kind = sc_look_up(sc_op_forms, "operation", word, error);
    if (kind >= 0)
        sc_add_ingredient(need, SC_KIND_INGREDIENTS + (unsigned)kind);
    return kind >= 0;
}

bool needs_parse(need_list *needs, const struct sc_offer *offer, char *text, struct sc_error *error)
{
    while (text) {
        struct sc_ingredients need = {0};
        for (char *choices = strsep(&text, ","); choices;)
            if (!parse_ingredient(&need, offer, strsep(&choices, "|"), error))
                return false;
        sc_push(needs, need);
    }
    return true;
}

bool needs_are_met(const need_list *needs, const sc_ops *ops)
{
    SC_EACH (need, needs)
        if (!is_met(need, ops))
            return false;
    return true;
}

/* Rewrites an operation on a holder that has become the first shape. */
static void aim_at_first_shape(struct sc_op *op, const struct sc_offer *offer,
                               const struct sc_ingredients *unwanted)
{
    if (sc_op_has(op, '@') && op->slot < 0)
        op->slot = 0;
    if (!sc_op_is_store(op) || sc_path_writes(&offer->paths[op->name], 0, op->slot))
        return;
    if (plainest_path(offer, op, 0, unwanted) < 0 && sc_op_has(op, 'v'))
        op->kind = SC_OP_STORE;
    op->name = (uint8_t)MAX(plainest_path(offer, op, 0, unwanted), 0);
}

static void make_plain(struct sc_op *op, const struct registers *registers,
                       const struct sc_offer *offer, const struct sc_ingredients *unwanted)
{
    if (sc_op_allocates(op) && sc_has_ingredient(unwanted, SC_SHAPE_INGREDIENTS + op->name)) {
        op->count = sc_nearest_size(&offer->shapes[0], MAX(op->count, 1));
        op->name = 0;
        op->amount = offer->shapes[0].traits & SC_PAYLOAD ? op->amount : 0;
    }
    if (op->kind == SC_OP_GET && sc_op_uses(op, unwanted))
        *op = (struct sc_op){SC_OP_LOAD, op->reg, op->value, .slot = op->slot, .line = op->line};
    if (!sc_op_is_store(op) && op->kind != SC_OP_LOAD)
        return;
    unsigned shape =
        sc_op_is_store(op) ? holder_of(registers, offer, op) : registers->shapes[op->reg];
    if (shape != UNKNOWN_SHAPE && sc_has_ingredient(unwanted, SC_SHAPE_INGREDIENTS + shape)) {
        aim_at_first_shape(op, offer, unwanted);
    } else if (sc_op_is_store(op) && sc_op_uses(op, unwanted)) {
        if (sc_has_ingredient(unwanted, SC_KIND_INGREDIENTS + op->kind) && sc_op_has(op, 'v'))
            op->kind = SC_OP_STORE;
        int path = plainest_path(offer, op, shape, unwanted);
        op->name = path < 0 ? op->name : (uint8_t)path;
    }
}

void needs_take_out(sc_ops *to, const sc_ops *from, const struct sc_offer *offer,
                    const struct sc_ingredients *unwanted, bool swaps)
{
    struct registers registers = {0};
    to->count = 0;
    SC_EACH (original, from) {
        struct sc_op op = *original;
        if (swaps)
            make_plain(&op, &registers, offer, unwanted);
        if (!sc_op_uses(&op, unwanted))
            sc_push(to, op);
        follow(&registers, original);
    }
}

struct amounts amounts_of(const struct incident *incident)
{
    struct amounts amounts = {0};
    uint64_t *of = amounts.of;
    /* Memory fills as well with many small things as with a few large ones. */
    if (incident->finding.signature.kind == SC_MEMORY_BOUND) {
        of[EARLIER_REFUSALS] = incident->refusals > 1;
        return amounts;
    }
    of[COLLECTIONS] = incident->collections;
    SC_EACH (op, &incident->ops) {
        of[STORES] += sc_op_is_store(op);
        amounts.has_self_store |= op->kind == SC_OP_STORE && op->value == op->reg;
        amounts.has_clearing |= op->kind == SC_OP_STORE && op->value == SC_NIL;
        if (sc_op_has(op, '@') && op->slot > 0)
            of[HIGHEST_SLOT] = MAX(of[HIGHEST_SLOT], (uint64_t)op->slot);
        if (!sc_op_allocates(op))
            continue;
        const struct sc_offer_shape *shape = &incident->collector->offer.shapes[op->name];
        of[OBJECTS] += op->kind == SC_OP_GARBAGE ? op->times : 1;
        of[ELEMENTS] = MAX(of[ELEMENTS], op->count - MIN(op->count, shape->min_elements));
        of[BYTES] = MAX(of[BYTES], op->amount);
    }
    return amounts;
}

bool amounts_are_simpler(const struct amounts *found, const struct amounts *witnessed)
{
    bool has_less = false, has_more = false;
    for (int amount = 0; amount < AMOUNTS; amount++) {
        if (2 * (found->of[amount] + 1) < witnessed->of[amount])
            return true;
        has_less |= amount < HIGHEST_SLOT && found->of[amount] < witnessed->of[amount];
        has_more |= amount < HIGHEST_SLOT && found->of[amount] > witnessed->of[amount];
    }
    return has_less && !has_more;
}

bool amounts_are_reduced(const struct amounts *shrunk, const struct amounts *whole)
{
    return amounts_are_simpler(shrunk, whole) || shrunk->of[COLLECTIONS] < whole->of[COLLECTIONS] ||
           shrunk->of[HIGHEST_SLOT] < whole->of[HIGHEST_SLOT];
}

bool amounts_lack_oddity(const struct amounts *found, const struct amounts *witnessed)
{
    return found->has_self_store < witnessed->has_self_store ||
           found->has_clearing < witnessed->has_clearing ||
           found->of[HIGHEST_SLOT] < witnessed->of[HIGHEST_SLOT];
}

bool amounts_are_far_greater(const struct amounts *found, const struct amounts *witnessed)
{
    return found->of[STORES] > 2 * witnessed->of[STORES] + 4;
}
