/* Measuring memory, for the model to judge. */
#include "base/rss.h"
#include "engine/engine.h"

#include <malloc.h>
#include <sys/param.h>
#include <sys/resource.h>

void sc_count_bytes(struct sc_engine *engine, uint64_t bytes)
{
    if (sc_model_count_bytes(&engine->model, bytes))
        sc_model_sample_memory(&engine->model, sc_present_rss(), false);
}

void sc_run_attach(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_memory_window *window = &engine->model.program.window;
    struct sc_model_object *owner = sc_model_at(&engine->model, sc_in_register(engine, op->reg));
    owner->buffer_bytes = op->count;
    owner->reported_bytes = op->amount;
    engine->adapter.attach(engine->context, op->reg, op->count, op->amount);
    sc_after_call(engine);
    if (window->is_open) {
        window->buffer_bytes += op->count;
        window->unreported_bytes += op->amount < op->count / 2 ? op->count : 0;
        sc_count_bytes(engine, op->count);
    }
}

void sc_run_check_total(struct sc_engine *engine, const struct sc_op *op)
{
    sc_run_due_finalizers(engine, op);
    int64_t total = engine->adapter.external_bytes(engine->context) - engine->external_base;
    sc_after_call(engine);
    sc_enforce(engine, sc_judge_external_total(&engine->model, total));
}

void sc_run_check_peak(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    struct sc_model *model = &engine->model;
    sc_model_sample_memory(model, sc_present_rss(), true);
    if (sc_model_can_judge_memory(model))
        sc_enforce(engine, sc_judge_peak(model, engine->channel->progress.harness_bytes));
    if (model->program.controls_seen & 1U << SC_CONTROL_UNREPORTED)
        sc_narrate_expected_loss(engine);
}

void sc_run_check_returned(struct sc_engine *engine, const struct sc_op *op)
{
    struct sc_model *model = &engine->model;
    sc_model_sample_memory(model, sc_present_rss(), true);
    if (!sc_model_can_judge_memory(model))
        return;
    uint64_t allowed = sc_model_rss_allowed_after_collection(model), rss = 0;
    for (uint32_t round = 0; round <= sc_model_patience(model); round++) {
        sc_run_settle(engine, op);
        rss = sc_present_rss();
        rss -= MIN(rss, engine->channel->progress.harness_bytes);
        if (rss <= allowed)
            return;
    }
    sc_enforce(engine, sc_judge_memory_kept(model, rss));
}

void sc_run_check_growth(struct sc_engine *engine, const struct sc_op *op)
{
    uint64_t bytes;
    sc_run_settle(engine, op);
    if (!sc_malloc_bytes(&bytes))
        sc_doubt(&engine->model, "malloc does not say how much it has handed out");
    uint64_t own = sc_model_malloc_bytes(&engine->model) + malloc_usable_size(engine->tree.items) +
                   malloc_usable_size(engine->positions.items) +
                   malloc_usable_size(engine->locations.items);
    uint64_t rss = sc_present_rss();
    rss -= MIN(rss, engine->channel->progress.harness_bytes);
    sc_enforce(engine, sc_judge_growth(&engine->model, bytes - MIN(bytes, own), rss));
}

/* Where no reclamation is reported, a loss shows only if freed memory is used again. It is, if RSS
 * levels off while garbage is made and collected. */
void sc_run_check_reuse(struct sc_engine *engine, const struct sc_op *op)
{
    enum { ROUNDS = 8, ROUND_BYTES = 1 << 20, MOST_BYTES = SC_JUDGED_GARBAGE / 2 };
    enum sc_request request = op->kind == SC_OP_CHECK_REUSE ? SC_COLLECT_MAJOR : SC_COLLECT_MINOR;
    struct sc_allocation filler = {SC_SCRATCH, SC_FILLER_ID, 0,
                                   sc_nearest_size(&engine->offer.shapes[0], 8), 0};
    for (size_t bytes = 0; bytes < MOST_BYTES; bytes += ROUNDS * ROUND_BYTES) {
        uint64_t before = sc_present_rss();
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t made = 0; made < ROUND_BYTES;
                 made += (1 + filler.elements) * sizeof(void *))
                if (!engine->adapter.allocate(engine->context, &filler))
                    bytes = MOST_BYTES;
            sc_drop_register(engine, SC_SCRATCH);
            sc_call_collect(engine, request);
        }
        if (bytes < MOST_BYTES && sc_present_rss() < before + ROUNDS * ROUND_BYTES / 4)
            return;
    }
    sc_doubt(&engine->model, "the memory of garbage was never used again");
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

void sc_handle_refusal(struct sc_engine *engine, uint64_t slots, uint64_t payload_bytes)
{
    engine->model.program.has_diverged = true;
    engine->channel->tally.refusals++;
    sc_after_call(engine);
    int ulimit = is_limited(RLIMIT_AS) ? 'v' : is_limited(RLIMIT_DATA) ? 'd' : 0;
    sc_enforce(engine, sc_judge_refusal(&engine->model, slots, payload_bytes, (char)ulimit));
}
