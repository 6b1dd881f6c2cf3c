/* Programs that follow one from the corpus, with a few edits, and go on from its end at random. A
 * specimen ends where it last reached something new, so that is where the search goes on. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MOST_WORK = 1 << 16, WORK_OF_REPEATS = 1 << 10, MOST_EDITS = 4 };

static void follow(struct sc_generator *g, const struct sc_specimen *specimen)
{
    g->mutation.next = g->mutation.guide->ops + specimen->first;
    g->mutation.end = g->mutation.next + specimen->count;
}

/* Those fresh from the folder get a share, and the later ones have reached what is rarer. */
static const struct sc_specimen *draw_specimen(struct sc_generator *g)
{
    const struct sc_guide *guide = g->mutation.guide;
    if (guide->untried && sc_draw(g, 4) == 0)
        return &guide->specimens[sc_draw(g, guide->untried)];
    uint32_t first = sc_draw(g, guide->count), second = sc_draw(g, guide->count);
    return &guide->specimens[MAX(first, second)];
}

static uint32_t ops_left(const struct sc_generator *g)
{
    return (uint32_t)(g->mutation.end - g->mutation.next);
}

/* Takes up to so many of the parent's operations, and returns them. */
static struct sc_passage take(struct sc_generator *g, uint32_t wanted)
{
    uint32_t length = MIN(wanted, ops_left(g));
    g->mutation.next += length;
    return (struct sc_passage){g->mutation.next - length, length, 0, length > 0};
}

static void edit(struct sc_generator *g)
{
    uint32_t choice = sc_draw(g, 8), length = 1 + sc_draw_size(g, 15);
    if (choice < 3) {
        g->moves_left = length;
    } else if (choice < 5) {
        take(g, length);
    } else if (choice < 7) {
        struct sc_passage repeated = take(g, length);
        sc_repeat(g, repeated.ops, repeated.length);
    } else {
        follow(g, draw_specimen(g));
        take(g, sc_draw(g, 2) ? sc_draw(g, ops_left(g)) : 0);
    }
}

static bool continue_mutation(struct sc_generator *g)
{
    struct sc_mutation *mutation = &g->mutation;
    if (mutation->is_edit_due) {
        edit(g);
        mutation->edits_left--;
    } else if (mutation->edits_left > 0) {
        g->passage = take(g, ops_left(g) - sc_draw_size(g, ops_left(g)));
    } else {
        g->passage = take(g, ops_left(g));
        g->moves_left = 10 + sc_draw(g, 150);
        g->theme = NULL;
    }
    mutation->is_edit_due = !mutation->is_edit_due;
    return true;
}

/* New moves must meet the parent's objects, and be about their shapes. */
static void adopt_mix(struct sc_generator *g)
{
    uint64_t shapes = 0;
    g->registers = 2;
    for (const struct sc_op *op = g->mutation.next; op < g->mutation.end; op++) {
        if (op->kind != SC_OP_NEW)
            continue;
        if (!(g->offer->shapes[op->name].traits & SC_UNREGISTERED_STACK))
            shapes |= UINT64_C(1) << op->name;
        if (op->value < SC_TABLE)
            g->registers = MAX(g->registers, op->value + 1U);
    }
    /* Half of the time the program also has one shape of its own. */
    g->shape_count = !shapes || sc_draw(g, 2);
    for (; shapes && g->shape_count < SC_MAX_SHAPES; shapes &= shapes - 1)
        g->shapes[g->shape_count++] = (uint8_t)__builtin_ctzll(shapes);
}

void sc_begin_mutation(struct sc_generator *g, const struct sc_plan *plan)
{
    g->mutation = (struct sc_mutation){plan->guide, .edits_left = sc_draw_size(g, MOST_EDITS)};
    follow(g, plan->unchanged ? plan->unchanged : draw_specimen(g));
    adopt_mix(g);
    g->budget.for_count = WORK_OF_REPEATS;
    sc_bound_work(g, MOST_WORK);
    g->extra_elements = WORK_OF_REPEATS;
    /* Or it would spread through the corpus, and slow down every program. */
    g->barred_kinds =
        plan->unchanged || sc_draw(g, 8) == 0 ? 0 : SC_KIND(VERIFYING) | SC_KIND(VERIFY);
    g->most_elements = MIN(g->most_elements, 300);
    g->most_garbage = MIN(g->most_garbage, 8);
    g->moves_left = 0;
    if (plan->unchanged)
        g->passage = take(g, ops_left(g));
    else
        g->theme = continue_mutation;
}
