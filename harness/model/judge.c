/* Verdicts on what the collector reclaimed, finalized, cleared and kept. */
#include "model/model.h"

#include <stdlib.h>

static bool blame(struct sc_fault *fault, enum sc_violation kind, const char *rule,
                  sc_object object, const char *what)
{
    *fault = (struct sc_fault){.kind = kind, .rule = rule, .what = what, .object = object};
    return false;
}

static void look_again(struct sc_model *model)
{
    model->is_stale = true;
    sc_model_look(model);
}

bool sc_judge_lost(struct sc_model *model, struct sc_fault *fault)
{
    return model->lost.count == 0 || blame(fault, SC_PREMATURE_SWEEP, NULL, model->lost.items[0],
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

bool sc_judge_finalized(struct sc_model *model, const sc_objects *batch, struct sc_fault *fault)
{
    bool revived = false;
    SC_EACH (object, batch)
        sc_model_look_at(model, *object);
    SC_EACH (object, batch) {
        const struct sc_model_object *finalized = sc_model_at(model, *object);
        if (!(finalized->flags & SC_HAS_FINALIZER))
            return blame(fault, SC_FINALIZER_VIOLATION, "finalizer.once", *object,
                         "was finalized with no finalizer pending");
        if (finalized->unrooted_at < finalized->finalizer_at)
            return blame(fault, SC_FINALIZER_VIOLATION, "finalizer.not-early", *object,
                         "was finalized while it was reachable");
        if (!revived && jumped_the_queue(model, *object))
            return blame(fault, SC_FINALIZER_VIOLATION, "finalizer.order", *object,
                         "was finalized before a finalizable object that reaches it");
        revived |= finalized->flags & SC_WILL_REVIVE;
        sc_model_end_finalizer(model, *object);
    }
    if (revived)
        look_again(model);
    return sc_judge_lost(model, fault);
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

bool sc_judge_reclaimed(struct sc_model *model, const sc_objects *batch, struct sc_fault *fault)
{
    SC_EACH (object, batch) {
        if (sc_model_is(model, *object, SC_IS_STILLBORN))
            continue;
        if (sc_model_is(model, *object, SC_IS_RECLAIMED))
            return blame(fault, SC_CORRUPTION, "sweep.once", *object, "was reclaimed twice");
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
    return sc_judge_lost(model, fault);
}

uint32_t sc_model_patience(const struct sc_model *model)
{
    /* A stale word can put a subgraph off by one round, and then be gone before it is counted. */
    return model->offer->majors_to_settle * (sc_model_declares(model, SC_CONSERVATIVE) ? 2 : 1);
}

static bool has_waited_too_long(const struct sc_model *model, sc_object object)
{
    return model->majors >= sc_model_at(model, object)->since + sc_model_patience(model);
}

static bool may_read_empty(struct sc_model *model, sc_object holder, struct sc_edge weak)
{
    if (sc_model_is(model, weak.target, SC_IS_RECLAIMED) ||
        sc_model_has_lapsed(model, holder, weak))
        return true;
    sc_model_look_at(model, weak.target);
    return sc_model_has_lapsed(model, holder, weak);
}

/* The holder is in a register, since it is being read. */
static bool is_value_of_rooted_key(struct sc_model *model, sc_object holder, uint32_t index)
{
    if (sc_slot_at(sc_model_shape(model, holder), index)->strength != SC_EPHEMERON_VALUE)
        return false;
    struct sc_edge key = *sc_model_edge(model, holder, index - 1);
    return sc_model_is_surely_rooted(model, key.target) && !sc_model_has_lapsed(model, holder, key);
}

static bool judge_revival(struct sc_model *model, sc_object holder, uint32_t index, unsigned to,
                          struct sc_fault *fault)
{
    sc_object target = sc_model_edge(model, holder, index)->target;
    if (sc_model_is(model, target, SC_IS_RECLAIMED))
        return blame(fault, SC_WEAK_VIOLATION, "weak.cleared", target,
                     "was reclaimed, yet a weak slot still gave it");
    if (!is_value_of_rooted_key(model, holder, index))
        sc_model_look_at(model, target);
    enum sc_state state = sc_model_at(model, target)->state;
    if (state == SC_GARBAGE && has_waited_too_long(model, target) &&
        !sc_model_declares(model, SC_CONSERVATIVE))
        return blame(fault, SC_WEAK_VIOLATION, "weak.cleared", target,
                     "should be long dead, yet a weak slot still gave it");
    if (state == SC_ROOTED)
        sc_model_set_register(model, to, target);
    else
        sc_model_revive(model, target, to);
    return sc_judge_lost(model, fault);
}

bool sc_judge_load(struct sc_model *model, sc_object holder, uint32_t index, sc_object found,
                   unsigned to, struct sc_fault *fault)
{
    enum sc_strength strength = sc_slot_at(sc_model_shape(model, holder), index)->strength;
    sc_object target = sc_model_edge(model, holder, index)->target;
    if (found && found != target && strength != SC_STRONG && target &&
        sc_model_is(model, target, SC_IS_RECLAIMED))
        return blame(fault, SC_WEAK_VIOLATION, "weak.cleared", target,
                     "was reclaimed, and a weak slot to it was left dangling");
    if (found != target && (found || strength == SC_STRONG))
        return blame(fault, SC_CORRUPTION, "heap.intact", target, "did not read back");
    if (found && strength != SC_STRONG)
        return judge_revival(model, holder, index, to, fault);
    uint32_t governing = strength == SC_EPHEMERON_VALUE ? index - 1 : index;
    if (found != target && !may_read_empty(model, holder, *sc_model_edge(model, holder, governing)))
        return blame(fault, SC_WEAK_VIOLATION, governing == index ? "weak.kept" : "weak.ephemeron",
                     target,
                     governing == index ? "has always been reachable, yet a weak slot lost it"
                                        : "was dropped from an ephemeron whose key is reachable");
    sc_model_set_register(model, to, found);
    return true;
}

static void forget_the_settled(struct sc_model *model)
{
    size_t kept = 0;
    SC_EACH (object, &model->doomed) {
        struct sc_model_object *doomed = sc_model_at(model, *object);
        if (doomed->state == SC_GARBAGE && !(doomed->flags & SC_IS_RECLAIMED))
            model->doomed.items[kept++] = *object;
        else
            doomed->flags &= ~SC_IS_DOOMED;
    }
    model->doomed.count = kept;
}

static bool awaits_finalizer(const struct sc_model *model, sc_object object)
{
    enum sc_state first = sc_model_declares(model, SC_HOLDERS_FIRST) ? SC_DUE : SC_WAITING;
    return sc_model_is(model, object, SC_HAS_FINALIZER) &&
           sc_model_at(model, object)->state >= first;
}

bool sc_model_awaits_collection(struct sc_model *model)
{
    sc_model_look(model);
    forget_the_settled(model);
    SC_EACH (object, &model->doomed)
        if (!has_waited_too_long(model, *object))
            return true;
    SC_EACH (object, &model->finalizable)
        if (awaits_finalizer(model, *object) && !has_waited_too_long(model, *object))
            return true;
    return false;
}

/* Keeps those that none before them reaches, in reverse order. Applied twice, that leaves one
 * object for each stale word that it would take to keep them all. */
static void keep_heads(struct sc_model *model, sc_objects *objects)
{
    sc_search_begin(model, SC_FOLLOW_ALL);
    sc_search_from_roots(model);
    size_t kept = 0;
    SC_EACH (object, objects) {
        if (!sc_search_reached(model, *object)) {
            sc_search_from(model, *object);
            objects->items[kept++] = *object;
        }
    }
    objects->count = kept;
    for (size_t i = 0; i < kept / 2; i++) {
        sc_object first = objects->items[i];
        objects->items[i] = objects->items[kept - 1 - i];
        objects->items[kept - 1 - i] = first;
    }
}

/* Returns whether they are few enough to be put down to stale words. */
static bool reduce_to_heads(struct sc_model *model, sc_objects *objects)
{
    size_t allowed = sc_model_declares(model, SC_CONSERVATIVE) ? SC_STALE_WORDS_ALLOWED : 0;
    for (int pass = 0; pass < 2 && objects->count > allowed; pass++)
        keep_heads(model, objects);
    return objects->count <= allowed;
}

sc_objects sc_model_heads_of_garbage(struct sc_model *model)
{
    sc_objects garbage = {0};
    sc_model_look(model);
    forget_the_settled(model);
    SC_EACH (object, &model->doomed)
        sc_push(&garbage, *object);
    for (int pass = 0; pass < 2 && garbage.count > 1; pass++)
        keep_heads(model, &garbage);
    return garbage;
}

bool sc_model_may_be_held_by_stale_words(struct sc_model *model)
{
    if (!sc_model_declares(model, SC_CONSERVATIVE))
        return false;
    sc_objects heads = sc_model_heads_of_garbage(model);
    free(heads.items);
    return heads.count <= SC_STALE_WORDS_ALLOWED;
}

bool sc_judge_major(struct sc_model *model, struct sc_fault *fault)
{
    sc_objects overdue = {0};
    model->majors++;
    sc_model_look(model);
    forget_the_settled(model);
    SC_EACH (object, &model->finalizable)
        if (awaits_finalizer(model, *object) && has_waited_too_long(model, *object) &&
            !sc_model_is(model, *object, SC_IS_DOOMED))
            sc_push(&overdue, *object);
    SC_EACH (object, &model->doomed)
        if (has_waited_too_long(model, *object))
            sc_push(&overdue, *object);

    size_t count = overdue.count;
    bool is_fine = reduce_to_heads(model, &overdue);
    if (!is_fine) {
        sc_object head = overdue.items[0];
        if (sc_model_is(model, head, SC_IS_DOOMED))
            blame(fault, SC_MISSED_SWEEP, "sweep.garbage", head, "is unreachable, yet was kept");
        else
            blame(fault, SC_FINALIZER_VIOLATION, "finalizer.runs", head,
                  sc_model_at(model, head)->state == SC_WAITING
                      ? "is held only by objects that await finalizers, yet its own has not run"
                      : "is held only by its own finalizer, which has not run");
        fault->count = (uint32_t)count;
        fault->subgraphs = (uint32_t)overdue.count;
    }
    free(overdue.items);
    return is_fine;
}

bool sc_model_excuses(struct sc_model *model, const sc_object *objects, size_t count)
{
    if (model->is_lawless)
        return true;
    sc_search_begin(model, SC_FOLLOW_ALL);
    SC_EACH (suspect, &model->suspects)
        sc_search_from(model, *suspect);
    for (size_t i = 0; i < count; i++)
        if (!sc_search_reached(model, objects[i]))
            return false;
    return true;
}
