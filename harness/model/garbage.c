/* Verdicts on the garbage that the collector has kept. */
#include "model/judge.h"

#include <stdlib.h>

/* Each thread has its own stack and processor registers. */
static size_t stale_words_allowed(const struct sc_model *model)
{
    return (size_t)SC_STALE_WORDS_ALLOWED * (1 + __builtin_popcount(model->threads.started));
}

uint32_t sc_model_patience(const struct sc_model *model)
{
    /* A stale word can put a subgraph off by one round, and then be gone before it is counted. */
    return model->offer->majors_to_settle * (sc_model_declares(model, SC_CONSERVATIVE) ? 2 : 1);
}

bool sc_model_has_waited_too_long(const struct sc_model *model, sc_object object)
{
    return model->majors >= sc_model_at(model, object)->since + sc_model_patience(model);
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
        if (!sc_model_has_waited_too_long(model, *object))
            return true;
    SC_EACH (object, &model->finalizable)
        if (awaits_finalizer(model, *object) && !sc_model_has_waited_too_long(model, *object))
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
    size_t allowed = sc_model_declares(model, SC_CONSERVATIVE) ? stale_words_allowed(model) : 0;
    for (int pass = 0; pass < 2 && objects->count > allowed; pass++)
        keep_heads(model, objects);
    return objects->count <= allowed;
}

/* Of the garbage that is still unreclaimed, one object for each stale word that it would take to
 * keep it all. The caller frees the items. */
static sc_objects heads_of_garbage(struct sc_model *model)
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
    sc_objects heads = heads_of_garbage(model);
    free(heads.items);
    return heads.count <= stale_words_allowed(model);
}

bool sc_judge_major(struct sc_model *model)
{
    sc_objects overdue = {0};
    model->majors++;
    sc_model_note_settling(model);
    sc_model_look(model);
    forget_the_settled(model);
    SC_EACH (object, &model->finalizable)
        if (awaits_finalizer(model, *object) && sc_model_has_waited_too_long(model, *object) &&
            !sc_model_is(model, *object, SC_IS_DOOMED))
            sc_push(&overdue, *object);
    SC_EACH (object, &model->doomed)
        if (sc_model_has_waited_too_long(model, *object))
            sc_push(&overdue, *object);

    size_t count = overdue.count;
    bool is_fine = reduce_to_heads(model, &overdue);
    if (!is_fine) {
        sc_object head = overdue.items[0];
        if (sc_model_is(model, head, SC_IS_DOOMED))
            sc_blame(model, SC_MISSED_SWEEP, "sweep.garbage", head, "is unreachable, yet was kept");
        else
            sc_blame(model, SC_FINALIZER_VIOLATION, "finalizer.runs", head,
                     sc_model_at(model, head)->state == SC_WAITING
                         ? "is held only by objects that await finalizers, yet its own has not run"
                         : "is held only by its own finalizer, which has not run");
        model->fault.count = (uint32_t)count;
        model->fault.subgraphs = (uint32_t)overdue.count;
    }
    free(overdue.items);
    return is_fine;
}

/* A conservative collector may keep a little of each program's garbage. But stale words are few,
 * and are written over in time. */
bool sc_judge_leftovers(struct sc_model *model)
{
    enum { MOST_LEFTOVERS = 8 * SC_STALE_WORDS_ALLOWED };
    sc_objects *leftovers = &model->history.leftovers;
    if (!model->doomed.count || model->program.mistakes || *model->program.doubt)
        return true;
    sc_objects heads = heads_of_garbage(model);
    SC_EACH (head, &heads)
        sc_push(leftovers, sc_model_id(model, *head));
    free(heads.items);
    return leftovers->count <= MOST_LEFTOVERS ||
           sc_blame_collector(
               model, SC_MISSED_SWEEP, "sweep.garbage",
               "garbage adds up: the programs so far have left %zu independent subgraphs, which "
               "is more than stale words explain",
               leftovers->count);
}

bool sc_judge_native_memory(struct sc_model *model, bool has_leaked)
{
    return !has_leaked || sc_blame_collector(model, SC_NATIVE_LEAK, "sweep.garbage",
                                             "memory outside the heap was lost");
}
