/* Estimates of how long operations take, by which large counts are weighed. The unit is a plain
 * store. A clock would be more exact, but a seed must give the same programs on any machine. */
#include "sources/generator/generator.h"

#include <sys/param.h>

enum { BYTES_PER_UNIT = 64 };

/* A collector may rightly take quadratic time over many of these, or map a stack for each. */
static uint64_t work_of_object(const struct sc_generator *g, const struct sc_op *op)
{
    uint32_t traits = g->offer->shapes[op->name].traits;
    uint64_t work = traits & (SC_COROUTINE | SC_EPHEMERON) ? 256
                    : traits & SC_WEAK_HOLDER              ? 128
                                                           : 1;
    return work + op->count / 2 + op->amount / BYTES_PER_UNIT;
}

static uint64_t work_of_heap(const struct sc_generator *g)
{
    return g->model->active.count + g->model->edges.count / 8;
}

static uint64_t work_of_collection(const struct sc_generator *g, bool is_full)
{
    uint64_t fixed =
        sc_model_declares(g->model, SC_SLOW_MAJORS) ? (is_full ? 2048 : 128) : (is_full ? 32 : 16);
    return fixed + work_of_heap(g) / (is_full ? 2 : 16);
}

/* Where no reclamation is reported, the engine reuses memory and audits after a collection. */
static uint64_t work_of_reading_back(const struct sc_generator *g, enum sc_collection collection)
{
    return sc_model_hears_of(g->model, collection) ? 0 : 512 + 4 * work_of_heap(g);
}

static uint64_t size_in(const struct sc_generator *g, uint8_t reg)
{
    return sc_model_at(g->model, g->model->registers[reg])->size;
}

uint64_t sc_work_of(const struct sc_generator *g, const struct sc_op *op)
{
    enum { MINORS_READ_BACK = 16 };
    uint64_t major = work_of_collection(g, true) + work_of_reading_back(g, SC_RAN_MAJOR);
    switch (op->kind) {
    case SC_OP_NEW:
        return work_of_object(g, op);
    case SC_OP_GARBAGE:
        return op->times * work_of_object(g, op);
    case SC_OP_INSERT:
    case SC_OP_REMOVE:
    case SC_OP_CONCAT:
    case SC_OP_REPLACE:
        return 1 + size_in(g, op->reg) + size_in(g, op->source);
    case SC_OP_MAKE_OLD:
        return sc_model_declares(g->model, SC_GENERATIONS)
                   ? work_of_collection(g, false) + work_of_reading_back(g, SC_RAN_MINOR)
                   : major;
    case SC_OP_MINOR:
        return op->times * work_of_collection(g, false) +
               MIN(op->times, MINORS_READ_BACK) * work_of_reading_back(g, SC_RAN_MINOR);
    case SC_OP_STEP: /* a cycle takes several */
        return op->times *
               (sc_model_declares(g->model, SC_SLOW_STEPS) ? major / 8 : 4 + major / 64);
    case SC_OP_MAJOR:
        return op->times * major;
    case SC_OP_COLLECT_INSIDE:
        return sc_work_of(
            g, &(struct sc_op){.kind = sc_kind_of_request(op->name), .times = op->times});
    case SC_OP_SETTLE:
    case SC_OP_COMPACT:
        return 4 * major;
    case SC_OP_FINISH_CYCLE:
    case SC_OP_MODE:
    case SC_OP_VERIFY:
        return 2 * major;
    case SC_OP_AUDIT:
    case SC_OP_CHECK_TOTAL:
        return 1 + 2 * work_of_heap(g);
    case SC_OP_ATTACH: /* to report far more than there is may bring a major */
        return 8 + op->count / BYTES_PER_UNIT + (op->amount > op->count ? major : 0);
    case SC_OP_FINALIZER:
    case SC_OP_REVIVER:
        return 64;
    case SC_OP_IDENTITY:
    case SC_OP_RESUME:
    case SC_OP_YIELD:
        return 8;
    default:
        return sc_op_has_path(op) ? 1 + op->count : 1;
    }
}

void sc_bound_work(struct sc_generator *g, uint64_t work)
{
    enum { COLLECTIONS_TO_SPARE = 32 };
    uint64_t spare = COLLECTIONS_TO_SPARE * sc_work_of(g, &(struct sc_op){SC_OP_MAJOR, .times = 1});
    g->budget.most = g->budget.spent + work + MIN(spare, 1 << 16);
    g->budget.refusals = g->engine->channel->tally.refusals;
}

bool sc_is_over_budget(struct sc_generator *g)
{
    /* A collector tries a major before it refuses an allocation. */
    const struct sc_channel *channel = g->engine->channel;
    for (; g->budget.refusals < channel->tally.refusals; g->budget.refusals++)
        g->budget.spent += work_of_collection(g, true);
    return g->budget.spent > g->budget.most;
}

uint32_t sc_draw_count(struct sc_generator *g, uint64_t work, uint32_t most)
{
    /* A table with a header of one or two words fills just short of a power of two. */
    static const int beside[] = {-2, -1, -1, 0, 0, 1, 1, 1};
    uint64_t affordable = MIN(g->budget.for_count / MAX(work, 1), most);
    uint32_t bits = 63 - (uint32_t)__builtin_clzll(MAX(affordable, 4));
    /* Counters wrap at the widths of integers, while tables fill at any power of two. */
    if (bits >= 8 && bits % 8 < 6 && sc_draw(g, 2))
        bits &= ~7U;
    else
        bits -= sc_draw_size(g, bits - 2);
    return MIN((uint32_t)((1 << bits) + beside[sc_draw(g, SC_COUNT(beside))]), most);
}
