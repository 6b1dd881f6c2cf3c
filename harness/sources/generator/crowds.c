/* Programs that do the same few random moves to each of many objects, which is what fills a work
 * list, and what makes more garbage than stale words can explain. The members sit in a list of
 * rows, so a crowd is anything from one wide table to one deep chain. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MEMBER, PREVIOUS, SHARED, REGISTERS }; /* the third carries over from member to member */

static const sc_kinds building_kinds =
    SC_KIND(STORE) | SC_KIND(IDENTITY) | SC_KIND(UNPROTECT) | SC_KIND(ATTACH);
static const sc_kinds collecting_kinds = SC_KIND(MINOR) | SC_KIND(STEP);
/* A collector may rightly take quadratic time over many of these. */
static const sc_kinds finalizer_kinds = SC_KIND(FINALIZER) | SC_KIND(REVIVER);
static const uint32_t costly_traits = SC_WEAK_HOLDER | SC_EPHEMERON | SC_COROUTINE;

/* What a counted crowd does to each member in each round, before the random moves. */
struct sc_role {
    void (*add)(struct sc_generator *g, uint8_t kind);
    uint8_t kind;
    uint32_t traits; /* of the members, besides those that the operation needs */
};

/* Many holders, each of a child of its own, of the member before it, or of one shared target. */
static void link_member(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    sc_add_peek(g, MEMBER);
    uint32_t target = sc_draw(g, g->crowd.is_built ? 6 : 4);
    if (target == PREVIOUS || target == SHARED)
        sc_add_store(g, MEMBER, (uint8_t)target);
    else if (target < 5)
        sc_add_new_child(g, MEMBER);
}

static void park_member(struct sc_generator *g, uint8_t kind)
{
    sc_add(g, (struct sc_op){.kind = kind, .reg = MEMBER});
    if (g->crowd.is_built && sc_draw(g, 2))
        SC_ADD(g, RELEASE, .value = SC_TEMPORARY);
    sc_add_allocation(g, SC_TEMPORARY, UINT64_MAX);
    SC_ADD(g, HOLD, .reg = SC_TEMPORARY,
           .name = sc_draw(g, sc_offer_count(g->offer, SC_PLACE_NAMES)));
    SC_ADD(g, YIELD);
}

static const struct sc_role roles[] = {
    {link_member, SC_OP_STORE, SC_SEQUENCE},
    {link_member, SC_OP_STORE, SC_HOLDER},
    {link_member, SC_OP_STORE, SC_WEAK_HOLDER},
    {link_member, SC_OP_STORE, SC_EPHEMERON},
    {park_member, SC_OP_RESUME, 0},
    {sc_add_move, SC_OP_FINALIZER, 0},
    {sc_add_move, SC_OP_REVIVER, 0},
    {sc_add_move, SC_OP_IDENTITY, 0},
    {sc_add_move, SC_OP_ATTACH, 0},
    {sc_add_move, SC_OP_UNPROTECT, 0},
};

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
    if (g->crowd.motif_registers > PREVIOUS || g->crowd.role)
        SC_ADD(g, ALIAS, .value = PREVIOUS, .reg = MEMBER);
    if (g->crowd.is_built) {
        SC_ADD(g, LOAD, .value = MEMBER, .reg = SC_TABLE, .slot = (int32_t)slot);
    } else {
        sc_add_allocation(g, MEMBER, g->crowd.role ? UINT64_C(1) << g->crowd.shape : UINT64_MAX);
        sc_add_table_store(g, &g->crowd.row, SC_TABLE, slot, MEMBER);
    }
}

static void plan_round(struct sc_generator *g)
{
    g->crowd.member = 0;
    g->crowd.motif_seed = sc_draw(g, UINT32_MAX);
    g->crowd.motif_moves =
        g->crowd.role ? 1 + (sc_draw(g, 4) == 0) : g->crowd.is_built + sc_draw(g, 4);
    g->crowd.motif_registers = 1 + sc_draw(g, REGISTERS);
}

static void end_round(struct sc_generator *g)
{
    SC_ADD(g, DROP, .value = SC_TABLE);
    if (g->crowd.role && sc_draw(g, 2))
        SC_ADD(g, DROP, .value = SHARED);
    if (--g->crowd.rounds_left == 0 && sc_draw(g, 2))
        SC_ADD(g, DROP, .value = SC_LIST);
    if (sc_draw(g, 4))
        SC_ADD(g, MAKE_OLD, .reg = MEMBER);
    if (g->crowd.rounds_left == 0 && sc_draw(g, 2)) /* a leak may need its holders to be alive */
        SC_ADD(g, SETTLE);
    if (g->crowd.role) /* such a crowd is too rare to leave its collection to chance */
        sc_add_move(g, (uint8_t[]){SC_OP_MINOR, SC_OP_MINOR, SC_OP_STEP}[sc_draw(g, 3)]);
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
        if (g->crowd.role) {
            sc_bound_work(g, 2 * g->bursts.work);
            sc_add_allocation(g, SHARED, 1);
        }
        sc_add_list(g, &g->crowd.row, howmany(g->crowd.size, g->crowd.row.elements - 1));
    }
    /* The same draws for each member give the same moves, as far as the heap allows. */
    struct sc_choices choices = g->choices;
    g->choices = (struct sc_choices){.random_state = g->crowd.move ? g->crowd.motif_state
                                                                   : g->crowd.motif_seed};
    bool is_role_due = g->crowd.role && g->crowd.move == 1;
    g->registers = is_role_due ? 1 + MEMBER : g->crowd.motif_registers;
    if (g->crowd.move == 0)
        fetch_member(g);
    else if (is_role_due)
        g->crowd.role->add(g, g->crowd.role->kind);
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

static void begin(struct sc_generator *g, uint32_t size, bool is_large)
{
    g->crowd.size = size;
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

void sc_begin_crowd(struct sc_generator *g, bool is_large)
{
    g->crowd.role = NULL;
    begin(g, is_large ? sc_draw_scale(g, 4096, 5) : sc_draw_scale(g, 8, 5), is_large);
}

/* The first role is one that any adapter can play. */
static void draw_role(struct sc_generator *g)
{
    const struct sc_role *role = &roles[sc_draw(g, SC_COUNT(roles))];
    const struct sc_op_form *form = &sc_op_forms[role->kind];
    int shape = sc_draw_shape_with(g, role->traits | form->traits);
    bool is_offered = shape >= 0 && sc_model_declares(g->model, form->needs);
    g->crowd.role = is_offered ? role : roles;
    g->crowd.shape = (uint8_t)(is_offered ? shape : 0);
}

void sc_begin_counted_crowd(struct sc_generator *g)
{
    enum { WORK_OF_ROUNDS = 12 };
    draw_role(g);
    const struct sc_op member = {.kind = SC_OP_NEW,
                                 .name = g->crowd.shape,
                                 .count = g->offer->shapes[g->crowd.shape].min_elements};
    uint64_t work =
        sc_work_of(g, &member) + sc_work_of(g, &(struct sc_op){.kind = g->crowd.role->kind});
    begin(g, sc_draw_count(g, work + WORK_OF_ROUNDS, SC_MAX_ELEMENTS), true);
}
