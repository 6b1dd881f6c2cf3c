/* Losses that the program brought on itself. They are recorded, but are not violations. */
#include "worker/worker.h"

static struct sc_model *const model = &sc_worker.model;

void sc_break_obligation(enum sc_control control)
{
    sc_worker.program.controls_run |= 1U << control;
    sc_worker.channel->progress.broke |= 1U << control;
    /* A collector may refuse even to switch to a stack that it does not know. */
    sc_worker.channel->progress.is_exposed |= control == SC_CONTROL_STACK;
}

void sc_see_control(unsigned control)
{
    sc_worker.program.controls_seen |= 1U << control;
    if (sc_worker.channel->job.narrates)
        puts("          that is the program's own fault: an expected loss");
}

static bool is_excused(const struct sc_fault *fault)
{
    if (!sc_worker.channel->progress.broke || fault->kind == SC_MISSED_SWEEP)
        return false;
    if (fault->kind == SC_PREMATURE_SWEEP && model->lost.count)
        return sc_model_excuses(model, model->lost.items, model->lost.count);
    return sc_model_excuses(model, &fault->object, 1);
}

static void clear_dangling_slots(unsigned reg)
{
    sc_object holder = sc_in_register(reg);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    for (uint32_t index = 0; index < sc_model_slot_count(model, holder); index++) {
        if (!sc_model_is(model, sc_model_edge(model, holder, index)->target, SC_IS_RECLAIMED))
            continue;
        int32_t label = sc_slot_label(shape, index);
        int raw = sc_offer_setter(&sc_worker.offer, sc_model_at(model, holder)->shape, label,
                                  UINT32_MAX, SC_NO_BARRIER);
        struct sc_store store = sc_store_of(&(struct sc_op){
            .reg = (uint8_t)reg, .slot = label, .value = SC_NIL, .name = (uint8_t)raw});
        if (raw >= 0 && sc_worker.adapter.store(sc_worker.context, &store))
            sc_model_store(model, &store);
    }
}

/* The next collection would follow a dangling pointer, and may well crash. */
static bool repair(void)
{
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++) {
        if (sc_model_is(model, sc_in_register(reg), SC_IS_RECLAIMED))
            sc_drop_register(reg);
        else if (sc_in_register(reg))
            clear_dangling_slots(reg);
    }
    sc_model_look(model);
    return model->lost.count == 0;
}

void sc_handle_fault(const struct sc_fault *fault)
{
    if (!is_excused(fault))
        sc_report_fault(fault);
    sc_see_control(model->is_lawless ? SC_CONTROL_STACK : SC_CONTROL_BARRIER);
    sc_worker.program.has_diverged = true;
    if (fault->kind == SC_PREMATURE_SWEEP && model->lost.count && !model->is_lawless && repair())
        return;
    sc_tally_program();
    sc_exit_worker(sc_worker.channel->job.kind == SC_JOB_REPLAY ? SC_WORKER_DONE
                                                                : SC_WORKER_RETIRED);
}
