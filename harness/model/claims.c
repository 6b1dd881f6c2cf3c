/* Calls that overlap have no one order. The model stays exact if their order cannot matter, that
 * is, if no thread writes a register, slot or holder that another reads or writes. So each call
 * claims what it uses. */
#include "base/random.h"
#include "model/model.h"

#include <err.h>
#include <stdlib.h>

enum { TABLE_SIZE = 1 << 16, MOST_REPEATS = 4096 };
enum { EVERYONE = UINT8_MAX };
enum resource { REGISTER, HOLDER, SLOT };

struct sc_claim {
    uint32_t epoch; /* it is void unless this is the present one */
    uint32_t resource : 2, number : 30;
    uint8_t readers, writers;
};

/* What a call does with a resource. A thread never conflicts with itself alone. */
struct use {
    uint8_t thread, readers, writers;
};

void sc_model_forget_claims(struct sc_model *model)
{
    struct sc_claims *claims = &model->claims;
    if (!claims->table && !(claims->table = calloc(TABLE_SIZE, sizeof *claims->table)))
        err(2, "cannot let calls overlap");
    claims->epoch++;
    claims->count = 0;
}

static bool claim(struct sc_claims *claims, enum resource resource, uint32_t number, struct use use)
{
    uint64_t place = sc_mix(4 * (uint64_t)number + resource);
    struct sc_claim *found;
    do
        found = &claims->table[place++ % TABLE_SIZE];
    while (found->epoch == claims->epoch &&
           (found->resource != resource || found->number != number));
    if (found->epoch != claims->epoch)
        *found = (struct sc_claim){claims->epoch, resource, number, 0, 0};
    if ((found->writers | (use.writers ? found->readers : 0)) & ~use.thread)
        return false;
    found->readers |= use.readers;
    found->writers |= use.writers;
    return ++claims->count < TABLE_SIZE / 2;
}

static uint32_t index_in(const struct sc_model *model, const struct sc_op *op)
{
    return (uint32_t)sc_slot_index(sc_model_shape(model, model->registers[op->reg]), op->slot);
}

static bool claim_slot(struct sc_model *model, const struct sc_op *op, struct use of_holder,
                       struct use of_slot)
{
    sc_object holder = model->registers[op->reg];
    return claim(&model->claims, HOLDER, holder, of_holder) &&
           claim(&model->claims, SLOT, sc_model_at(model, holder)->edges + index_in(model, op),
                 of_slot);
}

static bool claim_for_store(struct sc_model *model, const struct sc_op *op, struct use read,
                            struct use write)
{
    uint32_t flags = model->offer->paths[op->name].flags;
    bool has_source = sc_op_has(op, 's') && op->kind != SC_OP_PAIR;
    if (flags & (SC_NO_BARRIER | SC_MAKES_HOLDER))
        return false;
    if (model->offer->paths[op->name].is_concurrent)
        return claim_slot(model, op, read, write);
    return claim(&model->claims, HOLDER, model->registers[op->reg], write) &&
           (!has_source || claim(&model->claims, HOLDER, model->registers[op->source], write));
}

/* What a weak slot gave is known only at the end. Until then nobody may use the result, or change
 * what it will be judged by. */
static bool claim_for_weak_load(struct sc_model *model, const struct sc_op *op, uint8_t thread)
{
    const struct use freeze = {thread, EVERYONE, 0}, seal = {thread, 0, EVERYONE};
    return claim(&model->claims, REGISTER, op->reg, freeze) &&
           claim(&model->claims, REGISTER, op->value, seal) &&
           claim_slot(model, op, freeze, freeze);
}

bool sc_model_claim(struct sc_model *model, const struct sc_op *op, unsigned thread)
{
    uint8_t own = (uint8_t)(1U << thread);
    const struct use read = {own, own, 0}, write = {own, 0, own};
    struct sc_claims *claims = &model->claims;
    if ((sc_op_has(op, 'r') && !claim(claims, REGISTER, op->reg, read)) ||
        (sc_op_has(op, 'v') && !claim(claims, REGISTER, op->value, read)) ||
        (sc_op_has(op, 's') && !claim(claims, REGISTER, op->source, read)) ||
        (sc_op_has(op, 'd') && !claim(claims, REGISTER, op->value, write)) ||
        (sc_op_has(op, 't') && op->times > MOST_REPEATS))
        return false;
    if (sc_op_is_store(op))
        return claim_for_store(model, op, read, write);
    if (op->kind == SC_OP_NEW) /* the model would bind it to the thread that has the turn */
        return !(model->offer->shapes[op->name].traits & SC_THREAD_BOUND);
    if (op->kind != SC_OP_LOAD)
        return true;
    const struct sc_offer_shape *shape = sc_model_shape(model, model->registers[op->reg]);
    return sc_slot_at(shape, index_in(model, op))->strength == SC_STRONG
               ? claim_slot(model, op, read, read)
               : claim_for_weak_load(model, op, own);
}
