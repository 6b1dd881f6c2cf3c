/* Verdicts on what the collector reclaimed and finalized. */
#include "model/judge.h"

static void look_again(struct sc_model *model)
{
    model->is_stale = true;
    sc_model_look(model);
}

bool sc_judge_lost(struct sc_model *model)
{
    return model->lost.count == 0 || sc_blame(model, SC_PREMATURE_SWEEP, NULL, model->lost.items[0],
                                              "was reclaimed while it was reachable");
}

static bool is_in_a_cycle(struct sc_model *model, sc_object object)
{
    sc_search_begin(model, SC_FOLLOW_ALL);
    sc_search_from_children(model, object);
    return sc_search_reached(model, object);
}

static bool jumped_the_queue(struct sc_model *model, sc_object object)
{
    if (!sc_model_declares(model, SC_HOLDERS_FIRST) || sc_model_is(model, object, SC_WAS_DUE))
        return false;
    sc_model_look(model);
    return sc_model_at(model, object)->state == SC_WAITING && !is_in_a_cycle(model, object);
}

bool sc_judge_finalized(struct sc_model *model, const sc_objects *batch)
{
    bool revived = false;
    SC_EACH (object, batch)
        sc_model_look_at(model, *object);
    SC_EACH (object, batch) {
        const struct sc_model_object *finalized = sc_model_at(model, *object);
        if (!(finalized->flags & SC_HAS_FINALIZER))
            return sc_blame(model, SC_FINALIZER_VIOLATION, "finalizer.once", *object,
                            "was finalized with no finalizer pending");
        if (finalized->unrooted_at < finalized->finalizer_at)
            return sc_blame(model, SC_FINALIZER_VIOLATION, "finalizer.not-early", *object,
                            "was finalized while it was reachable");
        if (!revived && jumped_the_queue(model, *object))
            return sc_blame(model, SC_FINALIZER_VIOLATION, "finalizer.order", *object,
                            "was finalized before a finalizable object that reaches it");
        revived |= finalized->flags & SC_WILL_REVIVE;
        sc_model_end_finalizer(model, *object);
    }
    if (revived)
        look_again(model);
    return sc_judge_lost(model);
}

/* Whether any of the batch is still referred to, and is not known to be garbage. */
static bool may_be_wanted(const struct sc_model *model, const sc_objects *batch)
{
    SC_EACH (object, batch)
        if (sc_model_at(model, *object)->referrers &&
            sc_model_at(model, *object)->state != SC_GARBAGE)
            return true;
    return false;
}

bool sc_judge_reclaimed(struct sc_model *model, const sc_objects *batch)
{
    SC_EACH (object, batch) {
        if (sc_model_is(model, *object, SC_IS_STILLBORN))
            continue;
        if (sc_model_is(model, *object, SC_IS_RECLAIMED))
            return sc_blame(model, SC_CORRUPTION, "sweep.once", *object, "was reclaimed twice");
        sc_model_reclaim(model, *object);
    }
    /* Most batches end here, without a search: nothing that survives refers to them. */
    if (!may_be_wanted(model, batch))
        return true;
    look_again(model);
    if (model->lost.count == 0 && model->finalizable.count > 0) {
        sc_search_must_live(model);
        SC_EACH (visit, &model->search.visits)
            if (sc_model_is(model, visit->object, SC_IS_RECLAIMED))
                sc_push(&model->lost, visit->object);
    }
    return sc_judge_lost(model);
}

static void forget_leftover(sc_objects *leftovers, sc_id id)
{
    SC_EACH (leftover, leftovers)
        if (*leftover == id)
            *leftover = leftovers->items[--leftovers->count];
}

bool sc_model_hear(struct sc_model *model, sc_objects *batch, sc_id id)
{
    bool is_earlier = id != 0 && id <= model->history.id_base;
    if (is_earlier && batch == &model->reclaimed)
        forget_leftover(&model->history.leftovers, id);
    if (is_earlier || id == SC_FILLER_ID)
        return false;
    sc_object object = sc_model_object_of(model, id);
    if (object != 0 && object != UINT32_MAX)
        sc_push(batch, object);
    else if (!model->history.has_reused_ids)
        model->strange_id = id ? id : UINT32_MAX;
    return true;
}

bool sc_judge_events(struct sc_model *model)
{
    if (model->strange_id)
        return sc_blame_collector(
            model, SC_CORRUPTION, "heap.intact",
            "an object was reclaimed or finalized with id %u, which no object has",
            model->strange_id == UINT32_MAX ? 0 : model->strange_id);
    /* Finalizers come first: one call can finalize an object and go on to reclaim it. */
    bool is_right = (!model->finalized.count || sc_judge_finalized(model, &model->finalized)) &&
                    sc_judge_reclaimed(model, &model->reclaimed);
    model->finalized.count = model->reclaimed.count = 0;
    return is_right;
}
