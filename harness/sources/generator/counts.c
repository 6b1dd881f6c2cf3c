/* Programs that take some quantity to each side of a power of two, where counters wrap and tables
 * fill. A burst does so in the middle of ordinary moves, and a counted crowd with many objects. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { MOST_BYTES = (4 << 20) + 1, MOVES_AFTER_BURST = 40 };
/* No move touches these registers. */
enum { MOST_PROBES = 4, FIRST_PROBE = SC_TABLE - MOST_PROBES };
/* Past this, only the shapes that are made to be large are filled. */
enum { ELEMENTS_OF_ANY_SHAPE = 1025 };

/* The end of the journal. */
static const struct sc_op *next_op(const struct sc_generator *g)
{
    return g->engine->channel->journal + g->engine->channel->progress.written;
}

static void repeat_since(struct sc_generator *g, const struct sc_op *first)
{
    sc_repeat(g, first, (uint32_t)(next_op(g) - first));
}

static void add_many(struct sc_generator *g, struct sc_op op)
{
    const struct sc_op *first = next_op(g);
    if (!sc_op_has(&op, 't')) {
        sc_add(g, op);
        repeat_since(g, first);
        return;
    }
    /* The work of a long row is less than that of as many short ones. */
    op.times = 256;
    op.times = sc_draw_count(g, sc_work_of(g, &op) / op.times, SC_MAX_TIMES);
    sc_add(g, op);
}

static void collect_often(struct sc_generator *g, uint8_t kind)
{
    add_many(g, (struct sc_op){.kind = kind});
}

static void make_much_garbage(struct sc_generator *g, uint8_t kind)
{
    uint8_t shape = g->shapes[sc_draw(g, g->shape_count)];
    uint32_t elements = sc_nearest_size(&g->offer->shapes[shape], sc_draw(g, 3));
    add_many(g, (struct sc_op){.kind = kind, .name = shape, .count = elements});
}

static void store_often(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    const struct sc_op *first = next_op(g);
    uint8_t holder = sc_draw_occupied_register(g);
    if (sc_draw(g, 2))
        sc_add_store(g, holder, sc_draw_occupied_register(g));
    else
        sc_add_new_child(g, holder);
    repeat_since(g, first);
    bool is_large = sc_model_shape(g->model, g->model->registers[holder])->traits & SC_LARGE;
    g->extra_elements = MAX(g->extra_elements, is_large ? g->passage.times : ELEMENTS_OF_ANY_SHAPE);
}

static void switch_often(struct sc_generator *g, uint8_t kind)
{
    int shape = sc_draw_shape_with(g, SC_COROUTINE);
    if (shape < 0)
        return;
    uint8_t reg = sc_draw_register(g);
    sc_add_allocation(g, reg, UINT64_C(1) << shape);
    const struct sc_op *first = next_op(g);
    sc_add(g, (struct sc_op){.kind = kind, .reg = reg});
    SC_ADD(g, YIELD);
    repeat_since(g, first);
}

/* Whatever the last few moves were. */
static void do_it_again(struct sc_generator *g, uint8_t kind)
{
    (void)kind;
    const struct sc_channel *channel = g->engine->channel;
    uint32_t wanted = 2 + sc_draw_size(g, 16);
    uint32_t length = MIN(wanted, g->bursts.moves_end - channel->progress.program_start);
    sc_repeat(g, channel->journal + g->bursts.moves_end - length, length);
}

static void make_wide_holder(struct sc_generator *g, uint8_t kind)
{
    uint32_t elements = sc_draw_count(g, 2, SC_MAX_ELEMENTS);
    uint8_t shape = elements <= ELEMENTS_OF_ANY_SHAPE ? g->shapes[sc_draw(g, g->shape_count)]
                                                      : sc_draw_table(g, elements).shape;
    elements = sc_nearest_size(&g->offer->shapes[shape], elements);
    g->extra_elements = MAX(g->extra_elements, elements);
    sc_add(g, (struct sc_op){.kind = kind, .value = FIRST_PROBE, .name = shape, .count = elements});
    int setter = sc_find_setter(g->offer, shape, 0);
    if (setter >= 0 && sc_draw(g, 2)) {
        const struct sc_table table = {shape, (uint8_t)setter, elements};
        sc_add_allocation(g, SC_TEMPORARY, g->offer->shapes[shape].element.accepts);
        for (uint32_t slot = 0; slot < elements; slot++)
            sc_add_table_store(g, &table, FIRST_PROBE, slot, SC_TEMPORARY);
        SC_ADD(g, DROP, .value = SC_TEMPORARY);
    }
    if (sc_draw(g, 2))
        SC_ADD(g, MAKE_OLD, .reg = FIRST_PROBE);
    SC_ADD(g, ALIAS, .value = sc_draw_register(g), .reg = FIRST_PROBE);
}

static void make_long_bytes(struct sc_generator *g, uint8_t kind)
{
    int shape = sc_draw_shape_with(g, kind == SC_OP_ATTACH ? SC_OWNS_BUFFER : SC_PAYLOAD);
    if (shape < 0)
        return;
    uint32_t bytes = sc_draw_count(g, 1, MOST_BYTES / 8) * 8 + sc_draw(g, 3) - 1;
    uint8_t reg = sc_draw_register(g);
    SC_ADD(g, NEW, .value = reg, .name = shape, .count = g->offer->shapes[shape].min_elements,
           .amount = kind == SC_OP_ATTACH ? 0 : bytes);
    if (kind == SC_OP_ATTACH)
        SC_ADD(g, ATTACH, .reg = reg, .count = bytes, .amount = bytes);
}

static const struct burst {
    void (*add)(struct sc_generator *g, uint8_t kind);
    uint8_t kind; /* whose needs are the burst's */
} bursts[] = {
    {collect_often, SC_OP_MINOR},        {collect_often, SC_OP_MINOR},
    {collect_often, SC_OP_MAJOR},        {collect_often, SC_OP_STEP},
    {collect_often, SC_OP_FINISH_CYCLE}, {collect_often, SC_OP_COMPACT},
    {make_much_garbage, SC_OP_GARBAGE},  {store_often, SC_OP_STORE},
    {store_often, SC_OP_STORE},          {switch_often, SC_OP_RESUME},
    {do_it_again, SC_OP_STORE},          {do_it_again, SC_OP_STORE},
    {make_wide_holder, SC_OP_NEW},       {make_long_bytes, SC_OP_NEW},
    {make_long_bytes, SC_OP_ATTACH},
};

/* A count shows in what comes just after it, so a few old holders are then given new children.
 * Counts mostly run from a collection, or from an earlier store into the same holder. */
static void prepare_probes(struct sc_generator *g)
{
    if (!g->budget.most)
        sc_bound_work(g, 2 * g->bursts.work);
    g->bursts.moves_end = g->engine->channel->progress.written;
    g->bursts.probes = sc_draw(g, 2) ? 1 : 1 + sc_draw(g, MOST_PROBES);
    uint64_t shapes = sc_draw(g, 2) ? 1 : UINT64_MAX;
    for (uint32_t probe = 0; probe < g->bursts.probes; probe++)
        sc_add_allocation(g, (uint8_t)(FIRST_PROBE + probe), shapes);
    if (sc_draw(g, 4) == 0)
        SC_ADD(g, ALIAS, .value = FIRST_PROBE, .reg = sc_draw_occupied_register(g));
    if (sc_draw(g, 8)) {
        SC_ADD(g, MAKE_OLD, .reg = FIRST_PROBE + g->bursts.probes - 1);
        SC_ADD(g, MINOR, .times = 1);
    }
}

static void write_probes(struct sc_generator *g)
{
    for (uint32_t probe = 0; probe < g->bursts.probes; probe++)
        sc_add_new_child(g, (uint8_t)(FIRST_PROBE + probe));
}

static void add_burst(struct sc_generator *g)
{
    const struct burst *burst = &bursts[sc_draw(g, SC_COUNT(bursts))];
    while (!sc_model_declares(g->model, sc_op_forms[burst->kind].needs))
        burst = &bursts[sc_draw(g, SC_COUNT(bursts))];
    g->budget.for_count = g->bursts.work - MIN(g->budget.spent, g->bursts.work);
    if (sc_draw(g, 2))
        write_probes(g);
    burst->add(g, burst->kind);
}

static void end_burst(struct sc_generator *g)
{
    write_probes(g);
    if (sc_draw(g, 4))
        SC_ADD(g, MINOR, .times = 1);
    g->moves_left = 1 + sc_draw(g, MOVES_AFTER_BURST);
    g->bursts.left--;
}

bool sc_perhaps_add_burst(struct sc_generator *g)
{
    if (g->bursts.stage == SC_PROBE_IS_DUE)
        end_burst(g);
    else if (g->bursts.stage == SC_BURST_IS_DUE)
        add_burst(g);
    else if (sc_draw(g, g->moves_left) == 0)
        prepare_probes(g);
    else
        return false;
    g->bursts.stage = (g->bursts.stage + 1) % (SC_PROBE_IS_DUE + 1);
    return true;
}

static void grow_and_shrink(struct sc_generator *g)
{
    enum { WORK_OF_NODE = 16 };
    struct sc_table node = sc_draw_table(g, 2);
    sc_add_list(g, &node, sc_draw_count(g, WORK_OF_NODE, SC_MAX_TIMES));
    if (sc_draw(g, 2))
        SC_ADD(g, MAKE_OLD, .reg = SC_LIST);
    SC_ADD(g, DROP, .value = SC_LIST);
    if (sc_draw(g, 4))
        SC_ADD(g, SETTLE);
}

void sc_begin_counts(struct sc_generator *g, uint32_t work)
{
    /* Under ulimit -v the journal may be short. */
    g->budget.for_count = g->bursts.work = MIN(work, g->engine->channel->job.capacity / 16);
    g->moves_left = 8 + sc_draw(g, 100);
    g->barred_kinds |= SC_KIND(VERIFYING);
    bool is_crowd = sc_draw(g, 3) == 0;
    g->bursts.left = !is_crowd + (sc_draw(g, 4) == 0);
    if (is_crowd)
        sc_begin_counted_crowd(g);
    if (sc_draw(g, 4) == 0)
        grow_and_shrink(g);
    bool is_limited = sc_draw(g, 4) == 0;
    if (is_limited)
        SC_ADD(g, LIMIT, .count = (1 << 20) + (work << sc_draw(g, 5)));
    if (sc_draw(g, 4) < (is_limited ? 3U : 1U))
        SC_ADD(g, AUTOMATIC, .count = true);
}
