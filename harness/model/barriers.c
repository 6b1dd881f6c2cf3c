/* Stores without barriers, barriers without stores, and what a verifier must make of them. */
#include "model/judge.h"

/* Whether some barrier since the last collection could be taken for this store's. */
static bool may_count_as_announced(const struct sc_model *model, sc_object holder, uint32_t index,
                                   sc_object child)
{
    SC_EACH (announced, &model->announced)
        if (*announced == holder)
            return true;
    for (uint32_t other = 0; other < sc_model_slot_count(model, holder); other++) {
        const struct sc_edge *edge = sc_model_edge(model, holder, other);
        bool was_cleared = !edge->target || other == index;
        if (edge->target == child || (was_cleared && edge->made_at > model->program.collected_at))
            return true;
    }
    return false;
}

/* A holder stays remembered for as long as an earlier child is young, which covers the new one. */
static bool may_still_be_remembered(const struct sc_model *model, sc_object holder)
{
    for (uint32_t index = 0; index < sc_model_slot_count(model, holder); index++) {
        sc_object child = sc_model_edge(model, holder, index)->target;
        if (child &&
            (sc_model_is(model, child, SC_IS_UNPROTECTED) ||
             sc_model_survivals(model, child, UINT32_MAX) <= model->offer->minors_to_promote))
            return true;
    }
    return false;
}

static bool must_be_flagged(const struct sc_model *model, const struct sc_raw_store *store,
                            bool is_old_to_young)
{
    if (!store->child || may_count_as_announced(model, store->holder, store->index, store->child))
        return false;
    return sc_model_declares(model, SC_VERIFIES_EVERY_EDGE) ||
           (is_old_to_young && model->program.stored_at <= model->program.collected_at &&
            model->announced.count == 0 && !may_still_be_remembered(model, store->holder));
}

static struct sc_raw_store edge_of(const struct sc_model *model, const struct sc_store *store)
{
    sc_object holder = model->registers[store->holder];
    return (struct sc_raw_store){holder, model->registers[store->value],
                                 sc_store_index(sc_model_shape(model, holder), store->slot),
                                 model->now};
}

static void note_raw_store(struct sc_model *model, struct sc_raw_store store, bool is_old_to_young)
{
    if (!sc_model_declares(model, SC_NEEDS_BARRIER) ||
        sc_model_is(model, store.holder, SC_IS_UNPROTECTED))
        return;
    sc_object overwritten = sc_model_edge(model, store.holder, store.index)->target;
    /* A barrier that wants the overwritten value cannot come afterwards. */
    model->thread.amendable = overwritten ? (struct sc_raw_store){0} : store;
    model->thread.earlier_mistakes = model->program.mistakes;
    model->thread.earlier_controls = model->program.controls_run;
    sc_push(&model->suspects, store.child);
    sc_push(&model->suspects, overwritten);
    sc_model_note_mistake(model, SC_CONTROL_BARRIER);
    if (model->program.is_verifying && must_be_flagged(model, &store, is_old_to_young))
        model->program.unannounced = store;
}

void sc_model_note_store(struct sc_model *model, const struct sc_store *store, bool is_old_to_young)
{
    const struct sc_offer_path *path = &model->offer->paths[store->path];
    struct sc_raw_store *unannounced = &model->program.unannounced;
    if (unannounced->holder) {
        bool is_apart =
            model->registers[store->holder] != unannounced->holder ||
            (path->effect == SC_SET && model->registers[store->value] != unannounced->child);
        if (!is_apart || !sc_model_declares(model, SC_VERIFIES_EVERY_EDGE))
            unannounced->holder = 0;
    }
    if (path->flags & SC_NO_BARRIER)
        note_raw_store(model, edge_of(model, store), is_old_to_young);
    model->program.stored_at = model->now;
}

void sc_model_note_block_store(struct sc_model *model, struct sc_raw_store store, bool is_raw)
{
    if (is_raw)
        note_raw_store(model, store, false);
    model->program.unannounced.holder = model->thread.amendable.made_at = 0;
    model->program.stored_at = model->now;
}

void sc_model_note_raw_load(struct sc_model *model, sc_object loaded)
{
    if (!loaded || !sc_model_declares(model, SC_NEEDS_BARRIER))
        return;
    sc_push(&model->suspects, loaded);
    sc_model_note_mistake(model, SC_CONTROL_BARRIER);
}

/* A raw store with its barrier straight after it is no mistake, and excuses no loss. */
void sc_model_amend_raw_store(struct sc_model *model, const struct sc_store *store)
{
    const struct sc_raw_store *raw = &model->thread.amendable, announced = edge_of(model, store);
    if (!raw->made_at || raw->made_at + 1 != announced.made_at || raw->index != announced.index ||
        raw->holder != announced.holder || raw->child != announced.child)
        return;
    model->program.mistakes = model->thread.earlier_mistakes;
    model->program.controls_run = model->thread.earlier_controls;
    model->suspects.count -= 2;
}

void sc_model_note_announcement(struct sc_model *model, sc_object holder)
{
    sc_push(&model->announced, holder);
    if (model->program.unannounced.holder == holder ||
        !sc_model_declares(model, SC_VERIFIES_EVERY_EDGE))
        model->program.unannounced.holder = 0;
}

static bool is_still_there(struct sc_model *model, const struct sc_raw_store *edge)
{
    sc_model_look(model);
    return sc_model_at(model, edge->holder)->state == SC_ROOTED &&
           sc_model_edge(model, edge->holder, edge->index)->made_at == edge->made_at;
}

bool sc_judge_verifier(struct sc_model *model, enum sc_verdict verdict, struct sc_raw_store edge)
{
    model->program.unannounced.holder = 0;
    if (verdict != SC_VERIFIED && !model->program.mistakes)
        return sc_blame_collector(
            model, SC_MISSED_BARRIER, "barrier.verifier",
            "the verifier found an unannounced edge, though every store had its barrier");
    if (verdict != SC_VERIFIED)
        model->program.controls_seen |= 1U << SC_CONTROL_BARRIER;
    if (verdict != SC_VERIFIED || !edge.holder || !is_still_there(model, &edge))
        return true;
    sc_blame(model, SC_MISSED_BARRIER, "barrier.verifier", edge.child,
             "was stored without a barrier, and the verifier did not notice");
    model->fault.holder = edge.holder;
    model->fault.index = edge.index;
    model->fault.is_excusable = false;
    return false;
}
