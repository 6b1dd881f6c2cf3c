/* What the collector reports during a call, and what comes of a verdict against it. */
#include "engine/engine.h"

#include <unistd.h>

void sc_note_collection(struct sc_engine *engine, enum sc_collection collection)
{
    sc_model_note_collection(&engine->model, collection);
    engine->channel->tally.collections += sc_collection_is_finished(collection);
}

static void hear(void *context, struct sc_letter letter)
{
    struct sc_engine *engine = context;
    struct sc_model *model = &engine->model;
    if (letter.body == SC_HAS_COLLECTED)
        sc_note_collection(engine, letter.subject);
    else
        engine->has_events |= sc_model_hear(
            model, letter.body == SC_WAS_RECLAIMED ? &model->reclaimed : &model->finalized,
            letter.subject);
}

void sc_note_event(struct sc_engine *engine, enum sc_event event, uint32_t subject)
{
    if (sc_has_turn())
        hear(engine, (struct sc_letter){subject, event});
    else if (!sc_post(&engine->events, (struct sc_letter){subject, event}))
        sc_fatal("there is no room for the events that other threads report");
}

void sc_pass_on_events(struct sc_engine *engine)
{
    sc_read_letters(&engine->events, hear, engine);
    engine->has_events = false;
    if (engine->has_undefined_behaviour)
        _exit(1); /* a death, since the program's own mistake may be the cause */
    sc_narrate_events(engine);
    engine->counts.reclaimed += (uint32_t)engine->model.reclaimed.count;
    if (engine->model.thread.collection >= SC_RAN_MARKING)
        engine->channel->tally.reclaimed_by_steps += engine->model.reclaimed.count;
    sc_enforce(engine, sc_judge_events(&engine->model));
}

static void clear_dangling_slots(struct sc_engine *engine, unsigned reg)
{
    struct sc_model *model = &engine->model;
    sc_object holder = sc_in_register(engine, reg);
    for (uint32_t index = 0; index < sc_model_slot_count(model, holder); index++) {
        if (!sc_model_is(model, sc_model_edge(model, holder, index)->target, SC_IS_RECLAIMED))
            continue;
        int32_t label = sc_slot_label(sc_model_shape(model, holder), index);
        int raw = sc_find_raw_setter(&engine->offer, sc_model_at(model, holder)->shape, label);
        struct sc_op op = {
            .reg = (uint8_t)reg, .slot = label, .value = SC_NIL, .name = (uint8_t)raw};
        struct sc_store store = sc_model_store_of(model, &op);
        if (raw >= 0 && sc_call_store(engine, &store))
            sc_model_store(model, &store);
    }
}

/* The next collection would follow a dangling pointer, and may well crash. */
static bool repair(struct sc_engine *engine)
{
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++) {
        if (sc_model_is(&engine->model, sc_in_register(engine, reg), SC_IS_RECLAIMED))
            sc_drop_register(engine, reg);
        else if (sc_in_register(engine, reg))
            clear_dangling_slots(engine, reg);
    }
    sc_model_look(&engine->model);
    return engine->model.lost.count == 0;
}

void sc_handle_fault(struct sc_engine *engine)
{
    struct sc_model *model = &engine->model;
    struct sc_channel *channel = engine->channel;
    if (!sc_model_excuse(model)) {
        sc_explain(model, channel->journal, channel->job.source, &channel->progress.finding);
        if (*channel->tally.wrong_tier)
            sc_add_text(channel->progress.finding.story, "doubt\t%s\n", channel->tally.wrong_tier);
        if (*channel->job.drawing)
            sc_draw_heap(model, channel->job.drawing);
        engine->exit(engine, SC_WORKER_VIOLATION);
    }
    sc_narrate_expected_loss(engine);
    if (model->lost.count && !model->is_lawless && repair(engine))
        return;
    sc_tally_program(engine);
    engine->exit(engine, channel->job.kind == SC_JOB_REPLAY ? SC_WORKER_DONE : SC_WORKER_RETIRED);
}
