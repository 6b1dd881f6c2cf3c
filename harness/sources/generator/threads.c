/* Programs with several threads. Between a few ordinary moves they pass the turn, race two calls,
 * or let all threads run at once. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MOST_THREADS = 4, MOST_INSTRUCTIONS = 320, MOST_IN_A_LONG_CALL = 512 };

static uint8_t draw_other_thread(struct sc_generator *g)
{
    return (uint8_t)((g->model->threads.current + 1 + sc_draw(g, g->threading.count - 1)) %
                     g->threading.count);
}

static void pass_turn(struct sc_generator *g, uint8_t thread)
{
    bool is_started = sc_model_has_thread(g->model, thread);
    sc_add(g, (struct sc_op){.kind = is_started ? SC_OP_SWITCH : SC_OP_START_THREAD,
                             .thread = thread,
                             .name = sc_draw(g, 4) ? SC_BLOCKED : SC_POLLING});
}

/* Returns whether they were all there, or else starts one. It has something on its stack. */
static bool has_all_threads(struct sc_generator *g)
{
    uint8_t current = g->model->threads.current;
    for (uint8_t thread = 1; thread < (uint8_t)g->threading.count; thread++) {
        if (sc_model_has_thread(g->model, thread))
            continue;
        pass_turn(g, thread);
        if (sc_model_declares(g->model, SC_HOLDS) && sc_draw(g, 2)) {
            sc_add_allocation(g, SC_TEMPORARY, UINT64_MAX);
            SC_ADD(g, HOLD, .reg = SC_TEMPORARY);
        }
        SC_ADD(g, SWITCH, .thread = current);
        return false;
    }
    return true;
}

static void end_a_thread(struct sc_generator *g)
{
    uint8_t thread = (uint8_t)(1 + sc_draw(g, g->threading.count - 1));
    if (!sc_model_has_thread(g->model, thread))
        return;
    SC_ADD(g, SWITCH, .thread = thread);
    SC_ADD(g, RELEASE, .value = sc_draw_register(g));
    SC_ADD(g, END_THREAD);
    SC_ADD(g, SWITCH, .thread = 0); /* if it could not end */
}

/* ---- Preemption ---- */

/* A plain store into an element near the given one, or else a read of some slot. */
static struct sc_op draw_access(struct sc_generator *g, uint8_t reg, uint32_t near, uint8_t value)
{
    sc_object holder = g->model->registers[reg];
    const struct sc_offer_shape *shape = sc_model_shape(g->model, holder);
    uint32_t slots = MAX(sc_model_slot_count(g->model, holder), 1);
    int32_t label = sc_slot_label(shape, near % slots);
    int setter = sc_find_setter(g->offer, sc_model_at(g->model, holder)->shape, label);
    if (setter < 0 || sc_draw(g, shape->traits & SC_WEAK_HOLDER ? 2 : 8) == 0)
        return (struct sc_op){.kind = SC_OP_LOAD, .value = value, .reg = reg, .slot = label};
    return (struct sc_op){
        .kind = SC_OP_STORE, .reg = reg, .slot = label, .value = value, .name = (uint8_t)setter};
}

static void add_preemption(struct sc_generator *g)
{
    uint32_t instructions = g->offer->has_long_calls ? MOST_IN_A_LONG_CALL : MOST_INSTRUCTIONS;
    SC_ADD(g, PREEMPT, .count = 1 + sc_draw(g, instructions), .thread = draw_other_thread(g));
}

static void end_race(struct sc_generator *g)
{
    SC_ADD(g, JOIN);
    SC_ADD(g, DROP, .value = SC_LIST);
    SC_ADD(g, DROP, .value = SC_TABLE);
}

static void add_race(struct sc_generator *g)
{
    uint8_t holder = sc_draw_occupied_register(g);
    uint8_t other_holder = sc_draw(g, 2) ? holder : sc_draw_occupied_register(g);
    uint32_t slot = sc_draw(g, 8), rival = sc_draw(g, 4);
    if (sc_draw(g, 2))
        SC_ADD(g, MAKE_OLD, .reg = holder);
    sc_add_allocation(g, SC_LIST, UINT64_MAX);
    sc_add_allocation(g, SC_TABLE, UINT64_MAX);
    add_preemption(g);
    if (sc_draw(g, 4))
        sc_add(g, draw_access(g, holder, slot, SC_LIST));
    else
        sc_add_allocation(g, SC_LIST, UINT64_MAX);
    if (rival == 0)
        sc_add_move(g, sc_model_declares(g->model, SC_STEPS) && sc_draw(g, 2) ? SC_OP_STEP
                                                                              : SC_OP_MINOR);
    else if (rival == 1)
        sc_play(g, &g->deck);
    else
        sc_add(g, draw_access(g, other_holder, slot + 1, SC_TABLE));
    end_race(g);
}

/* The likeliest race of all, which a random one seldom is: two barriers in their slow paths, for
 * slots that are side by side. */
static void add_barrier_race(struct sc_generator *g)
{
    struct sc_table table = sc_draw_table(g, 2);
    uint8_t holder = sc_draw_register(g);
    sc_add_table(g, &table, holder);
    SC_ADD(g, MAKE_OLD, .reg = holder);
    sc_add_allocation(g, SC_LIST, 1);
    sc_add_allocation(g, SC_TABLE, 1);
    add_preemption(g);
    sc_add_table_store(g, &table, holder, 0, SC_LIST);
    sc_add_table_store(g, &table, holder, 1, SC_TABLE);
    end_race(g);
    sc_add_move(g, SC_OP_MINOR);
}

/* ---- Free running ---- */

static void add_collection(struct sc_generator *g)
{
    static const uint8_t kinds[] = {SC_OP_MINOR, SC_OP_MINOR, SC_OP_STEP, SC_OP_STEP, SC_OP_MAJOR};
    sc_add(g, (struct sc_op){.kind = kinds[sc_draw(g, SC_COUNT(kinds))], .times = 1});
}

/* The threads share one holder, and each has every so many of its slots. Each gives them new
 * children, moves those from slot to slot, and perhaps collects. */
static void add_free_run(struct sc_generator *g)
{
    uint32_t count = g->threading.count, calls = sc_draw_scale(g, 16, 5);
    uint32_t collection_rarity = sc_draw(g, 2) ? calls : UINT32_MAX;
    struct sc_table shared = sc_draw_table(g, sc_draw_scale(g, 8, 7));
    uint32_t rows = shared.elements / count;
    sc_add_table(g, &shared, SC_TABLE);
    if (sc_draw(g, 4))
        SC_ADD(g, MAKE_OLD, .reg = SC_TABLE);
    SC_ADD(g, TOGETHER);
    for (uint8_t thread = 0; rows && thread < (uint8_t)count; thread++) {
        uint8_t own = SC_TABLE - 1 - thread;
        SC_ADD(g, SWITCH, .thread = thread);
        for (uint32_t call = 0; call < calls; call++) {
            if (sc_draw(g, 4))
                SC_ADD(g, NEW, .value = own, .count = sc_nearest_size(&g->offer->shapes[0], 2));
            else
                SC_ADD(g, LOAD, .value = own, .reg = SC_TABLE,
                       .slot = (int32_t)(sc_draw(g, rows) * count + thread));
            sc_add_table_store(g, &shared, SC_TABLE, call % rows * count + thread, own);
            if (sc_draw(g, collection_rarity) == 0)
                add_collection(g);
        }
        SC_ADD(g, DROP, .value = own);
    }
    SC_ADD(g, JOIN);
    SC_ADD(g, ALIAS, .value = sc_draw_register(g), .reg = SC_TABLE);
    SC_ADD(g, DROP, .value = SC_TABLE);
}

static bool continue_threads(struct sc_generator *g)
{
    struct sc_threading *threading = &g->threading;
    if (threading->level != SC_BY_TURNS && !has_all_threads(g))
        return true;
    if (threading->rounds_left-- == 0)
        return false;
    if (sc_draw(g, 6) == 0)
        end_a_thread(g);
    else if (threading->level == SC_BY_TURNS)
        pass_turn(g, draw_other_thread(g));
    else if (threading->level == SC_BY_PREEMPTION)
        (sc_draw(g, 3) ? add_race : add_barrier_race)(g);
    else
        add_free_run(g);
    g->moves_left = 1 + sc_draw_size(g, 16);
    return true;
}

void sc_begin_threads(struct sc_generator *g, enum sc_thread_level level)
{
    if (!sc_model_declares(g->model, SC_THREADS))
        return;
    if (level == SC_MIXED_THREADS)
        level = sc_model_declares(g->model, SC_PARALLEL) && sc_draw(g, 2)
                    ? SC_BY_PREEMPTION + sc_draw(g, 2)
                    : SC_BY_TURNS;
    g->threading = (struct sc_threading){
        .level = level,
        .count = 2 + sc_draw_size(g, MOST_THREADS - 2),
        .rounds_left = 2 + sc_draw(g, level == SC_BY_TURNS ? 30 : 6),
    };
    g->registers = MIN(g->registers, SC_TABLE - MOST_THREADS);
    g->barred_kinds |= level == SC_BY_TURNS ? 0 : SC_KIND(LIMIT) | SC_KIND(FAIL_ALLOCATION);
    g->moves_left = 8 + sc_draw(g, 24);
    g->theme = continue_threads;
}
