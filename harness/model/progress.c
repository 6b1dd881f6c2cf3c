/* Verdicts on whether collections get anywhere. */
#include "model/judge.h"

bool sc_judge_cycle_length(struct sc_model *model, uint32_t steps)
{
    uint64_t limit = 1000000 + 100 * (uint64_t)(model->objects.count + model->edges.count);
    return steps < limit || sc_blame_collector(model, SC_HANG, "collect.terminates",
                                               "a cycle did not end in %lu steps", limit);
}

bool sc_judge_refused_majors(struct sc_model *model)
{
    /* With its settings restored and no stack or hold left, it has no reason to refuse. */
    if (!model->program.is_ending || !model->history.has_run_major || model->program.mistakes)
        return sc_doubt(model, "a major collection did not run");
    return sc_blame_collector(
        model, SC_MISSED_SWEEP, "collect.terminates",
        "the collector has stopped collecting: %d majors were asked for, and none ran",
        SC_MOST_REFUSED_MAJORS);
}

static bool has_new_garbage(const struct sc_model *model)
{
    for (sc_object object = model->program.objects_at_collection + 1; object < model->objects.count;
         object++)
        if (!sc_model_at(model, object)->referrers &&
            !sc_model_is(model, object, SC_IS_RECLAIMED) &&
            !(sc_model_shape(model, object)->traits & SC_UNWATCHED))
            return true;
    return false;
}

/* A minor may keep any garbage. But once minors have stopped reclaiming, they can lose nothing, and
 * to get through them proves nothing. */
void sc_model_watch_minor(struct sc_model *model)
{
    enum { MOST_BARREN_MINORS = 64 };
    struct sc_history *history = &model->history;
    bool has_reclaimed = model->reclaimed.count > 0;
    history->has_minor_reclaimed |= has_reclaimed;
    history->barren_minors = has_reclaimed ? 0 : history->barren_minors + has_new_garbage(model);
    if (history->has_minor_reclaimed && history->barren_minors > MOST_BARREN_MINORS)
        sc_doubt(model, "minor collections have stopped reclaiming garbage");
}

void sc_model_watch_step(struct sc_model *model)
{
    const struct sc_cycle *cycle = &model->program.cycle;
    uint32_t phases = sc_offer_count(model->offer, SC_PHASE_NAMES);
    if (phases && cycle->is_on && cycle->steps > phases)
        sc_doubt(model, "a cycle stopped more often than it has phases");
}
