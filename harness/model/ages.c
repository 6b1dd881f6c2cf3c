/* The collections that have run, and so the age of each object. */
#include "model/model.h"

const char *sc_collection_name(enum sc_collection collection)
{
    static const char *const names[] = {"no collection",      "a minor collection",
                                        "a major collection", "a marking step",
                                        "a sweeping step",    "the end of a cycle"};
    return collection < SC_COUNT(names) ? names[collection] : "an unknown collection";
}

static void follow_cycle(struct sc_model *model, enum sc_collection collection)
{
    struct sc_cycle *cycle = &model->program.cycle;
    if (cycle->is_on && (collection == SC_RAN_MAJOR || collection == SC_RAN_CYCLE_END)) {
        cycle->is_on = false;
        cycle->ended_at = model->now;
    }
    if (collection != SC_RAN_MARKING && collection != SC_RAN_SWEEPING)
        return;
    if (!cycle->is_on) {
        cycle->is_on = true;
        model->deletions.count = cycle->steps = 0;
    }
    if (cycle->steps < SC_MAX_PHASES)
        cycle->stopped_at[cycle->steps] = model->now;
    cycle->steps++;
}

const char *sc_model_phase_at(const struct sc_model *model, uint32_t time)
{
    const struct sc_cycle *cycle = &model->program.cycle;
    uint32_t passed = 0;
    while (passed < cycle->steps && passed < SC_MAX_PHASES && cycle->stopped_at[passed] < time)
        passed++;
    bool has_ended = !cycle->is_on && time > cycle->ended_at;
    return passed && passed <= sc_offer_count(model->offer, SC_PHASE_NAMES) && !has_ended
               ? sc_offer_name(model->offer, SC_PHASE_NAMES, passed - 1)
               : NULL;
}

void sc_model_note_collection(struct sc_model *model, enum sc_collection collection)
{
    struct sc_program *program = &model->program;
    model->thread.collection = program->last_collection = collection;
    program->collected_at = model->now;
    program->objects_at_collection = (uint32_t)model->objects.count - 1;
    program->unannounced.holder = 0;
    model->announced.count = 0;
    follow_cycle(model, collection);
    if (sc_collection_is_finished(collection))
        sc_push(&model->collection_times, model->now);
}

static uint32_t collections_before(const struct sc_model *model, uint32_t time)
{
    size_t low = 0, high = model->collection_times.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (model->collection_times.items[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

uint32_t sc_model_survivals(const struct sc_model *model, sc_object object, uint32_t before_time)
{
    uint32_t born_at = sc_model_at(model, object)->born_at;
    return before_time > born_at
               ? collections_before(model, before_time) - collections_before(model, born_at + 1)
               : 0;
}

struct sc_phrase sc_model_tell_age(const struct sc_model *model, sc_object object, uint32_t time)
{
    struct sc_phrase age = {""};
    uint32_t survived = sc_model_survivals(model, object, time);
    if (sc_model_is(model, object, SC_IS_UNPROTECTED))
        sc_add_text(age.text, "unprotected, ");
    else if (model->offer->abilities & SC_GENERATIONS)
        sc_add_text(age.text, survived >= model->offer->minors_to_promote ? "old, " : "young, ");
    sc_add_text(age.text, "survived %u collection%s", survived, sc_plural(survived));
    return age;
}
