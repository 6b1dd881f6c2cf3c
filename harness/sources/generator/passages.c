/* Plays operations that were made for another moment, or by someone else. Each is held to what the
 * moves keep to, in the heap as it is by then, so no passage can make a mistake of the program's.
 */
#include "sources/generator/generator.h"

enum { MOST_RUNNING = 16, LEAST_HEAP_LIMIT = 64 << 10 };

static bool is_made_by_a_move(uint8_t kind)
{
    for (size_t index = 0; index < sc_move_count; index++)
        if (sc_moves[index].kind == kind)
            return true;
    return kind == SC_OP_RELEASE || kind == SC_OP_YIELD || kind == SC_OP_RETURN;
}

static bool is_lawful(const struct sc_generator *g, const struct sc_op *op)
{
    if (sc_op_is_store(op))
        return !sc_lacks_barrier(g, g->model->registers[op->reg], op->name) &&
               !sc_grows_too_large(g, op);
    if (sc_op_has_path(op))
        return !(g->offer->paths[op->name].flags & SC_NO_BARRIER);
    if (g->barred_kinds >> op->kind & 1 || !is_made_by_a_move(op->kind))
        return false;
    switch (op->kind) {
    case SC_OP_NEW:
    case SC_OP_GARBAGE:
        return !(g->offer->shapes[op->name].traits & SC_UNREGISTERED_STACK);
    case SC_OP_RESUME:
        return g->model->thread.running.count < MOST_RUNNING;
    case SC_OP_ATTACH:
        return op->amount == op->count ||
               (op->amount > op->count && sc_model_declares(g->model, SC_BUFFER_TOTAL));
    case SC_OP_LIMIT:
        return op->count == 0 || op->count >= LEAST_HEAP_LIMIT;
    default:
        return true;
    }
}

void sc_continue_passage(struct sc_generator *g)
{
    struct sc_passage *passage = &g->passage;
    struct sc_op op = passage->ops[passage->position++];
    if (passage->position == passage->length) {
        passage->position = 0;
        passage->times--;
    }
    op.line = 0;
    if (is_lawful(g, &op) && g->budget.spent + sc_work_of(g, &op) <= g->budget.most)
        sc_add(g, op);
}

void sc_repeat(struct sc_generator *g, const struct sc_op *ops, uint32_t length)
{
    uint64_t work = 0;
    for (uint32_t index = 0; index < length; index++)
        work += sc_work_of(g, &ops[index]);
    if (length)
        g->passage = (struct sc_passage){ops, length, 0, sc_draw_count(g, work, SC_MAX_TIMES) - 1};
}
