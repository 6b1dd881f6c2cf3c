/* Programs that do the same few random moves to each of many objects, which is what fills a work
 * list, and what makes more garbage than stale words can explain. The members sit in a list of
 * rows, so a crowd is anything from one wide table to one deep chain. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MEMBER, PREVIOUS, REGISTERS = 3 }; /* the third carries over from member to member */

static const uint64_t building_kinds =
    SC_KIND(STORE) | SC_KIND(IDENTITY) | SC_KIND(UNPROTECT) | SC_KIND(ATTACH);
static const uint64_t collecting_kinds = SC_KIND(MINOR) | SC_KIND(STEP);
/* A collector may rightly take quadratic time over many of these. */
static const uint64_t finalizer_kinds = SC_KIND(FINALIZER) | SC_KIND(REVIVER);
static const uint32_t costly_traits = SC_WEAK_HOLDER | SC_EPHEMERON | SC_COROUTINE;

static uint32_t slot_of_member(struct sc_generator *g)
{
    return 1 + g->crowd.member % (g->crowd.row.elements - 1);
}

static void fetch_member(struct sc_generator *g)
{
    uint32_t slot = slot_of_member(g);
    if (g->crowd.member == 0)
        SC_ADD(g, ALIAS, .value = SC_TABLE, .reg = SC_LIST);
    else if (slot == 1)
        SC_ADD(g, LOAD, .value = SC_TABLE, .reg = SC_TABLE);
    if (g->crowd.motif_registers > PREVIOUS)
        SC_ADD(g, ALIAS, .value = PREVIOUS, .reg = MEMBER);
    if (g->crowd.is_built) {
        SC_ADD(g, LOAD, .value = MEMBER, .reg = SC_TABLE, .slot = (int32_t)slot);
    } else {
        sc_add_allocation(g, MEMBER, UINT64_MAX);
        sc_add_table_store(g, &g->crowd.row, SC_TABLE, slot, MEMBER);
    }
}

static void plan_round(struct sc_generator *g)
{
    g->crowd.member = 0;
    g->crowd.motif_seed = sc_draw(g, UINT32_MAX);
    g->crowd.motif_moves = g->crowd.is_built + sc_draw(g, 4);
    g->crowd.motif_registers = 1 + sc_draw(g, REGISTERS);
}

static void end_round(struct sc_generator *g)
{
    SC_ADD(g, DROP, .value = SC_TABLE);
    if (--g->crowd.rounds_left == 0 && sc_draw(g, 2))
        SC_ADD(g, DROP, .value = SC_LIST);
    if (sc_draw(g, 4))
        SC_ADD(g, MAKE_OLD, .reg = MEMBER);
    if (g->crowd.rounds_left == 0 && sc_draw(g, 2)) /* a leak may need its holders to be alive */
        SC_ADD(g, SETTLE);
    g->moves_left = sc_draw_size(g, 40);
    g->crowd.is_built = true;
    plan_round(g);
}

static bool continue_crowd(struct sc_generator *g)
{
    if (g->crowd.rounds_left == 0)
        return false;
    if (!g->crowd.is_built && g->crowd.member == 0 && g->crowd.move == 0) {
        sc_deal(g, &g->crowd.deck, g->crowd.kinds);
        sc_add_list(g, &g->crowd.row, howmany(g->crowd.size, g->crowd.row.elements - 1));
    }
    /* The same draws for each member give the same moves, as far as the heap allows. */
    struct sc_choices choices = g->choices;
    g->choices = (struct sc_choices){.random_state = g->crowd.move ? g->crowd.motif_state
                                                                   : g->crowd.motif_seed};
    g->registers = g->crowd.motif_registers;
    if (g->crowd.move == 0)
        fetch_member(g);
    else
        sc_play(g, &g->crowd.deck);
    g->crowd.motif_state = g->choices.random_state;
    g->choices = choices;
    g->registers = REGISTERS;
    g->crowd.move = (g->crowd.move + 1) % (g->crowd.motif_moves + 1);
    if (g->crowd.move == 0 && ++g->crowd.member == g->crowd.size)
        end_round(g);
    return true;
}

static void leave_out_costly_shapes(struct sc_generator *g, uint32_t traits)
{
    for (uint32_t i = 0; i < g->shape_count; i++) {
        const struct sc_offer_shape *shape = &g->offer->shapes[g->shapes[i]];
        if (shape->traits & traits || shape->min_elements > 16)
            g->shapes[i] = 0;
    }
}

void sc_begin_crowd(struct sc_generator *g, bool is_large)
{
    g->crowd.size = is_large ? sc_draw_scale(g, 4096, 5) : sc_draw_scale(g, 8, 5);
    g->crowd.row =
        sc_draw_table(g, sc_draw(g, 2) ? g->crowd.size + 1 : 2 + sc_draw_size(g, g->crowd.size));
    g->crowd.rounds_left = 2 + sc_draw(g, 2);
    g->crowd.kinds = building_kinds | (is_large ? 0 : finalizer_kinds | collecting_kinds);
    g->crowd.is_built = false;
    g->crowd.move = 0;
    plan_round(g);
    leave_out_costly_shapes(g, is_large ? costly_traits : g->crowd.size > 32 ? SC_COROUTINE : 0);
    g->registers = REGISTERS;
    g->most_elements = 4;
    g->reports_devices &= !is_large; /* each report could bring a major */
    g->barred_kinds = SC_KIND(LIMIT) | SC_KIND(VERIFYING);
    g->moves_left = sc_draw_size(g, 40);
    g->theme = continue_crowd;
}
