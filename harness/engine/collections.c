/* Asking for collections. */
#include "engine/engine.h"

static void count_request(struct sc_engine *engine, enum sc_request request)
{
    struct sc_tally *tally = &engine->channel->tally;
    tally->minors += request == SC_COLLECT_MINOR;
    tally->steps += request == SC_COLLECT_STEP;
    tally->compactions += request == SC_COLLECT_COMPACT;
}

static enum sc_collection ask(struct sc_engine *engine, enum sc_request request)
{
    count_request(engine, request);
    return sc_collect_on_this_thread(engine, request);
}

enum sc_collection sc_call_collect(struct sc_engine *engine, enum sc_request request)
{
    enum sc_collection ran = ask(engine, request);
    engine->model.history.has_run_major |= ran == SC_RAN_MAJOR;
    if (ran == SC_RAN_MINOR && !engine->overlap.state && !engine->offer.reports_only_at_majors)
        sc_model_watch_minor(&engine->model);
    sc_note_collection(engine, ran);
    if (request == SC_COLLECT_STEP)
        sc_model_watch_step(&engine->model);
    sc_after_call(engine);
    return ran;
}

static enum sc_collection collect(struct sc_engine *engine, enum sc_request request)
{
    enum sc_collection ran = sc_call_collect(engine, request);
    if (sc_collection_is_finished(ran) && !sc_model_hears_of(&engine->model, ran) &&
        !engine->model.program.is_ending && !engine->overlap.state)
        sc_reuse_and_audit(engine);
    return ran;
}

/* A major counts towards a deadline only if finalizers then get to run, since a queued one holds
 * back its object, whether the finalizer is the program's or the adapter's own. Nor does one count
 * while a preempted thread may still have garbage in its hands. */
static enum sc_collection collect_fully(struct sc_engine *engine, enum sc_request request,
                                        bool runs_finalizers)
{
    struct sc_model *model = &engine->model;
    sc_model_look(model);
    model->is_in_major = true;
    enum sc_collection ran = collect(engine, request);
    if (runs_finalizers)
        sc_run_due_finalizers(engine, NULL);
    model->is_in_major = false;
    if (ran == SC_RAN_MAJOR && !engine->overlap.state &&
        (runs_finalizers || !engine->adapter.run_finalizers))
        sc_enforce(engine, sc_judge_major(model));
    return ran;
}

void sc_run_collections(struct sc_engine *engine, const struct sc_op *op)
{
    enum { READ_BACK = 8 }; /* so many at each end of a row */
    enum sc_request request = op->kind == SC_OP_MINOR   ? SC_COLLECT_MINOR
                              : op->kind == SC_OP_MAJOR ? SC_COLLECT_MAJOR
                              : op->kind == SC_OP_STEP  ? SC_COLLECT_STEP
                                                        : SC_COLLECT_COMPACT;
    bool is_put_off = sc_is_putting_off(&engine->overlap);
    bool is_full = request == SC_COLLECT_MAJOR || request == SC_COLLECT_COMPACT;
    for (uint32_t left = request == SC_COLLECT_COMPACT ? 1 : op->times; left > 0; left--) {
        if (is_put_off) {
            count_request(engine, request);
            sc_put_off(engine, (struct sc_call){SC_CALL_COLLECT, .request = request});
            continue;
        }
        /* Reading back after each of thousands of idle minors would take minutes. */
        bool is_idle =
            request == SC_COLLECT_MINOR && left > READ_BACK && op->times - left > READ_BACK;
        enum sc_collection ran = is_idle   ? sc_call_collect(engine, request)
                                 : is_full ? collect_fully(engine, request, false)
                                           : collect(engine, request);
        if (ran == SC_RAN_NOTHING)
            sc_doubt(&engine->model, "a collection did not run");
        else if (request == SC_COLLECT_MINOR && ran != SC_RAN_MINOR)
            sc_doubt(&engine->model, "a minor collection ran as something else");
    }
}

void sc_run_finish_cycle(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    engine->counts.last_cycle_steps = 1;
    while (!sc_collection_is_finished(collect(engine, SC_COLLECT_STEP)))
        sc_enforce(engine,
                   sc_judge_cycle_length(&engine->model, engine->counts.last_cycle_steps++));
}

void sc_run_settle(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    struct sc_model *model = &engine->model;
    uint32_t first = model->majors, refused = 0;
    do {
        refused = collect_fully(engine, SC_COLLECT_MAJOR, true) == SC_RAN_MAJOR ? 0 : refused + 1;
        if (refused == SC_MOST_REFUSED_MAJORS) {
            sc_enforce(engine, sc_judge_refused_majors(model));
            return;
        }
    } while (sc_model_awaits_collection(model) ||
             (model->majors - first < engine->offer.majors_to_settle &&
              (!model->program.is_ending || !sc_declared(engine, SC_RECLAMATION))));
}

void sc_run_collect_inside(struct sc_engine *engine, const struct sc_op *op)
{
    engine->inside = (struct sc_inside){op->name, op->count - 1, op->count ? op->times : 0};
}

/* The call is half done, so what this reclaims is judged when the call returns. The harness's own
 * loads and allocations, as in an audit, have no points. */
void sc_reach_collection_point(struct sc_engine *engine)
{
    struct sc_inside *inside = &engine->inside;
    enum sc_op_kind running = engine->channel->journal[engine->model.now - 1].kind;
    if (sc_op_forms[running].flags & SC_COLLECTS || running == SC_OP_AUDIT || sc_is_in_collect() ||
        engine->overlap.state ||
        !sc_declared(engine, sc_op_forms[sc_kind_of_request(inside->request)].needs))
        return;
    if (inside->points_to_pass) {
        inside->points_to_pass--;
        return;
    }
    inside->times--;
    enum sc_collection ran = ask(engine, inside->request);
    engine->counts.collections_inside += ran != SC_RAN_NOTHING;
    sc_note_collection(engine, ran);
}

bool sc_is_old(struct sc_engine *engine, unsigned reg)
{
    if (engine->adapter.is_old)
        return engine->adapter.is_old(engine->context, reg);
    return sc_model_survivals(&engine->model, sc_in_register(engine, reg), UINT32_MAX) >=
           engine->offer.minors_to_promote;
}

void sc_run_make_old(struct sc_engine *engine, const struct sc_op *op)
{
    if (!sc_declared(engine, SC_GENERATIONS)) {
        collect_fully(engine, SC_COLLECT_MAJOR, false);
        return;
    }
    /* One that is never promoted, as an unprotected one may be, still goes through the minors. */
    for (uint32_t minors = 0; minors < engine->offer.minors_to_promote; minors++)
        if (sc_in_register(engine, op->reg) && !sc_is_old(engine, op->reg))
            collect(engine, SC_COLLECT_MINOR);
    sc_object object = sc_in_register(engine, op->reg);
    if (object && !sc_model_is(&engine->model, object, SC_IS_UNPROTECTED) &&
        !sc_is_old(engine, op->reg))
        sc_doubt(&engine->model, "an object did not become old");
}

void sc_run_expect_young(struct sc_engine *engine, const struct sc_op *op)
{
    if (sc_declared(engine, SC_GENERATIONS) && sc_is_old(engine, op->reg))
        sc_doubt(&engine->model, "an object was old too soon");
}
