/* The end of a program: back to an empty heap, and into the tally. */
#include "worker/worker.h"

static struct sc_model *const model = &sc_worker.model;
static struct sc_program *const program = &sc_worker.program;
static const struct sc_adapter *const adapter = &sc_worker.adapter;

void sc_set_inconclusive(const char *reason)
{
    if (!program->is_inconclusive && !program->is_skipped)
        sc_set_text(sc_worker.channel->tally.inconclusive_because, "%s", reason);
    program->is_inconclusive = true;
}

void sc_tally_program(void)
{
    const uint32_t hidden_holds = (1U << SC_MAX_PLACES) - 1;
    struct sc_tally *tally = &sc_worker.channel->tally;
    if (program->is_skipped) {
        tally->variants--;
        return;
    }
    tally->controls_run |= program->controls_run;
    tally->controls_seen |= program->controls_seen;
    tally->expected_losses += program->controls_seen != 0;
    tally->inconclusive += program->is_inconclusive;
    /* A hidden hold says nothing about the collector, and a mistake that it survived was luck. */
    tally->conclusive += !program->is_inconclusive && !(program->controls_run & hidden_holds) &&
                         !(program->controls_run & ~program->controls_seen);
}

static void restore_settings(void)
{
    if (program->is_failure_injected)
        adapter->fail_allocation(sc_worker.context, 0);
    if (program->heap_limit)
        adapter->set_heap_limit(sc_worker.context, 0);
    if (program->window.is_open)
        sc_run_automatic(false);
    if (program->is_verifying)
        sc_run_verifying(false);
    if (program->mode)
        sc_run_mode(0);
    sc_after_call();
}

static void drop_everything(void)
{
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++)
        if (sc_in_register(reg))
            sc_drop_register(reg);
    sc_model_unroot_stacks(model);
    if (adapter->reset) {
        adapter->reset(sc_worker.context);
        sc_after_call();
    }
}

static bool drop_the_revived(void)
{
    bool any = false;
    while (sc_declared(SC_RESURRECTION) && sc_run_take_revived(SC_SCRATCH))
        any = true;
    return any;
}

static void begin_next_program(void)
{
    struct sc_progress *progress = &sc_worker.channel->progress;
    sc_close_external_accounts();
    sc_worker.id_base += (sc_id)model->objects.count;
    if (sc_worker.id_base > SC_FILLER_ID / 2) { /* only libFuzzer keeps a worker this long */
        sc_worker.id_base = 0;
        sc_worker.leftovers.count = 0;
        sc_worker.has_reused_ids = true;
    }
    sc_worker.collection_times.count = sc_worker.announced.count = 0;
    sc_worker.is_ending = false;
    sc_model_reset(model, &sc_worker.offer);
    *program = (struct sc_program){.declares = sc_worker.offer.abilities};
    progress->broke_earlier |= progress->broke;
    progress->broke = progress->is_exposed = 0;
    progress->program_start = progress->started;
}

__attribute__((noinline)) static void let_go(void)
{
    restore_settings();
    drop_the_revived();
    drop_everything();
}

void sc_run_reset(void)
{
    let_go();
    do {
        if (sc_declared(SC_CONSERVATIVE))
            sc_scrub_stack();
        sc_run_settle();
    } while (drop_the_revived());
    sc_keep_leftovers();
    sc_tally_program();
    begin_next_program();
}
