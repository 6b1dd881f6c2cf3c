/* Chooses each program's mix from all that the adapter offers, and plays its moves. */
#include "sources/generator/generator.h"

#include <stdlib.h>

enum { SLOW_RARITY = 8, FAVOURITE_WEIGHT = 48 };

struct sc_generator *sc_generator_new(struct sc_engine *engine)
{
    struct sc_generator *made = calloc(1, sizeof *made);
    if (!made)
        sc_fatal("out of memory");
    *made = (struct sc_generator){.engine = engine, &engine->offer, &engine->model};
    sc_list_compiled_paths(made);
    engine->channel->job.is_lenient = true;
    return made;
}

static void choose_shapes(struct sc_generator *g)
{
    uint32_t offered = sc_offer_count(g->offer, SC_SHAPE_NAMES);
    uint32_t wanted = sc_draw(g, 8) ? 1 + sc_draw(g, 4) : SC_MAX_SHAPES / 2;
    for (g->shape_count = 0; g->shape_count < wanted; g->shape_count++) {
        uint32_t shape = sc_draw(g, offered);
        bool is_lawful = !(g->offer->shapes[shape].traits & SC_UNREGISTERED_STACK);
        g->shapes[g->shape_count] = (uint8_t)(is_lawful ? shape : 0);
    }
    /* These are decided together at the end of marking, but are few among the shapes. */
    static const uint32_t late_traits[] = {SC_WEAK_HOLDER, SC_EPHEMERON, SC_FINALIZABLE};
    for (size_t left = sc_draw(g, 8) == 7 ? SC_COUNT(late_traits) : 0; left > 0; left--) {
        int shape = sc_draw_shape_with(g, late_traits[left - 1]);
        g->shapes[g->shape_count++] = (uint8_t)(shape < 0 ? 0 : shape);
    }
    if (sc_draw(g, 4)) /* every slot is likeliest to accept the first shape */
        g->shapes[g->shape_count++] = 0;
}

static bool has_shape_with(struct sc_generator *g, uint32_t traits)
{
    for (uint32_t i = 0; i < g->shape_count; i++)
        if ((g->offer->shapes[g->shapes[i]].traits & traits) == traits)
            return true;
    return false;
}

static uint32_t abilities_in_any_mode(struct sc_generator *g)
{
    uint32_t abilities = g->offer->abilities;
    for (unsigned mode = 0; mode < SC_MAX_MODES; mode++)
        abilities |= g->offer->mode_declares[mode];
    return abilities;
}

/* A move that applies to some shapes only is otherwise seldom made many times in one program. */
static void choose_favourite(struct sc_generator *g)
{
    const struct sc_move *move = &sc_moves[sc_draw(g, (uint32_t)sc_move_count)];
    uint32_t traits = sc_op_forms[move->kind].traits;
    int shape = traits ? sc_draw_shape_with(g, traits) : -1;
    if (shape >= 0) {
        g->favourite = move;
        g->shapes[0] = (uint8_t)shape;
    }
}

/* Then to make an object old takes a slow major, and so does the end of each stepped cycle. */
static bool has_only_slow_cycles(const struct sc_generator *g)
{
    return (g->offer->abilities & (SC_SLOW_MAJORS | SC_GENERATIONS | SC_MODES)) == SC_SLOW_MAJORS;
}

static uint32_t rarity_of(struct sc_generator *g, const struct sc_move *move)
{
    bool walks_whole_heap = move->kind == SC_OP_MAJOR || move->kind == SC_OP_SETTLE ||
                            move->kind == SC_OP_COMPACT || move->kind == SC_OP_VERIFY ||
                            (move->kind == SC_OP_MAKE_OLD && has_only_slow_cycles(g));
    if (move == g->favourite)
        return 1;
    return move->rarity *
           (walks_whole_heap && sc_model_declares(g->model, SC_SLOW_MAJORS) ? SLOW_RARITY : 1);
}

void sc_deal(struct sc_generator *g, struct sc_deck *deck, sc_kinds kinds)
{
    uint32_t abilities = g->offer->abilities;
    /* A minor often ends a cycle, so steps need programs of their own to get far. */
    if (sc_model_declares(g->model, SC_GENERATIONS | SC_SLOW_STEPS) &&
        sc_draw(g, SLOW_RARITY * SLOW_RARITY))
        abilities &= ~SC_STEPS;
    else if (sc_model_declares(g->model, SC_GENERATIONS | SC_STEPS))
        abilities &= ~(uint32_t[]){SC_STEPS, SC_STEPS, SC_GENERATIONS, 0}[sc_draw(g, 4)];
    deck->count = 0;
    for (size_t index = 0; index < sc_move_count; index++) {
        const struct sc_move *move = &sc_moves[index];
        const struct sc_op_form *form = &sc_op_forms[move->kind];
        if (!((kinds & ~g->barred_kinds) >> move->kind & 1))
            continue;
        if (form->needs & ~abilities || !has_shape_with(g, form->traits) ||
            sc_draw(g, rarity_of(g, move)))
            continue;
        uint32_t weight = move == g->favourite ? FAVOURITE_WEIGHT : move->weight;
        uint32_t copies = weight - sc_draw(g, weight * 3 / 4 + 1);
        memset(deck->moves + deck->count, (int)index, copies);
        deck->count += copies;
        if (move->kind == SC_OP_MODE)
            abilities = abilities_in_any_mode(g);
    }
}

void sc_play(struct sc_generator *g, const struct sc_deck *deck)
{
    const struct sc_move *move = &sc_moves[deck->moves[sc_draw(g, deck->count)]];
    move->add(g, move->kind);
}

void sc_add_move(struct sc_generator *g, uint8_t kind)
{
    const struct sc_move *move = sc_moves;
    while (move->kind != kind)
        move++;
    move->add(g, kind);
}

void sc_generator_start(struct sc_generator *g, struct sc_choices choices, struct sc_plan plan)
{
    g->choices = choices;
    g->favourite = NULL;
    sc_generator_cut_short(g);
    g->budget = (struct sc_budget){0};
    g->extra_elements = 0;
    g->is_in_program = true;
    bool is_large = sc_draw(g, 48) == 47;
    g->registers = 2 + sc_draw_size(g, is_large ? 22 : 6);
    g->most_elements = is_large ? 2 * SC_LARGE_ELEMENTS : sc_draw(g, 8) ? 4 : 300;
    g->most_garbage = is_large ? 4000 : 8;
    /* A running verifier may walk the whole heap at every step. */
    g->barred_kinds = is_large ? SC_KIND(VERIFYING) : 0;
    g->most_steps = 1U << sc_draw(g, has_only_slow_cycles(g) && sc_draw(g, 8) ? 3 : 8);
    g->path_salt = sc_draw(g, 2) ? 1 + sc_draw(g, UINT16_MAX) : 0;
    g->reports_devices = sc_model_declares(g->model, SC_BUFFER_TOTAL) && sc_draw(g, 16) == 15;
    /* Each program ends in a major. */
    g->moves_left = 50 + sc_draw(g, sc_model_declares(g->model, SC_SLOW_MAJORS) ? 1600 : 400);
    choose_shapes(g);
    choose_favourite(g);
    if (plan.theme == SC_FLOOD)
        sc_begin_flood(g);
    else if (plan.theme == SC_RAW_STORES)
        sc_begin_raw_stores(g);
    else if (plan.theme == SC_THREADED)
        sc_begin_threads(g, g->engine->channel->job.threads);
    else if (plan.theme == SC_COUNTS)
        sc_begin_counts(g, plan.work);
    else if (plan.theme == SC_MUTATION)
        sc_begin_mutation(g, &plan);
    else if (plan.theme == SC_LARGE_CROWD || sc_draw(g, 12) == 11)
        sc_begin_crowd(g, plan.theme == SC_LARGE_CROWD);
    sc_deal(g, &g->deck, SC_ALL_KINDS);
}

void sc_generator_cut_short(struct sc_generator *g)
{
    g->moves_left = g->passage.times = 0;
    g->bursts = (struct sc_bursts){0};
    g->theme = NULL;
}

void sc_generate(struct sc_generator *g)
{
    if (g->budget.most && sc_is_over_budget(g))
        sc_generator_cut_short(g);
    if (g->passage.times > 0) {
        sc_continue_passage(g);
    } else if (g->bursts.left > 0 && g->moves_left > 0 && sc_perhaps_add_burst(g)) {
        return;
    } else if (g->moves_left > 0) {
        g->moves_left--;
        sc_play(g, &g->deck);
    } else if (!g->theme || !g->theme(g)) {
        sc_emit_program_end(g->engine);
        g->is_in_program = false;
    }
}
