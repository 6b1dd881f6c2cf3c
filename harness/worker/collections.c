/* Asking for collections, and counting those that ran. */
#include "worker/worker.h"

static struct sc_model *const model = &sc_worker.model;
static struct sc_program *const program = &sc_worker.program;
static const struct sc_adapter *const adapter = &sc_worker.adapter;

static bool is_finished(enum sc_collection collection)
{
    return collection == SC_RAN_MINOR || collection == SC_RAN_MAJOR ||
           collection == SC_RAN_CYCLE_END;
}

void sc_note_collection(enum sc_collection collection)
{
    sc_worker.collection = program->last_collection = collection;
    program->collected_at = model->now;
    program->objects_at_collection = (uint32_t)model->objects.count - 1;
    program->unannounced.holder = 0;
    sc_worker.announced.count = 0;
    if (is_finished(collection)) {
        sc_push(&sc_worker.collection_times, model->now);
        sc_worker.channel->tally.collections++;
    }
}

void sc_run_due_finalizers(void)
{
    if (adapter->run_finalizers) {
        adapter->run_finalizers(sc_worker.context);
        sc_after_call();
    }
}

static bool has_new_garbage(void)
{
    for (sc_object object = program->objects_at_collection + 1; object < model->objects.count;
         object++)
        if (!sc_model_at(model, object)->referrers &&
            !sc_model_is(model, object, SC_IS_RECLAIMED) &&
            !(sc_model_shape(model, object)->traits & SC_UNWATCHED))
            return true;
    return false;
}

/* A minor may keep any garbage. But once minors have stopped reclaiming, they can lose nothing, and
 * to get through them proves nothing. */
static void watch_minor(bool had_new_garbage, bool has_reclaimed)
{
    enum { MOST_BARREN_MINORS = 64 };
    sc_worker.has_minor_reclaimed |= has_reclaimed;
    sc_worker.barren_minors = has_reclaimed ? 0 : sc_worker.barren_minors + had_new_garbage;
    if (sc_worker.has_minor_reclaimed && sc_worker.barren_minors > MOST_BARREN_MINORS)
        sc_set_inconclusive("minor collections have stopped reclaiming garbage");
}

static enum sc_collection call_collect(enum sc_request request)
{
    sc_worker.channel->tally.minors += request == SC_COLLECT_MINOR;
    sc_worker.channel->tally.steps += request == SC_COLLECT_STEP;
    sc_worker.channel->tally.compactions += request == SC_COLLECT_COMPACT;
    bool had_new_garbage = request == SC_COLLECT_MINOR && has_new_garbage();
    sc_worker.is_collecting = true;
    enum sc_collection ran = adapter->collect(sc_worker.context, request);
    sc_worker.is_collecting = false;
    sc_worker.has_run_major |= ran == SC_RAN_MAJOR;
    if (ran == SC_RAN_MINOR)
        watch_minor(had_new_garbage, sc_worker.reclaimed.count);
    sc_note_collection(ran);
    sc_after_call();
    return ran;
}

static enum sc_collection collect(enum sc_request request)
{
    enum sc_collection ran = call_collect(request);
    if (is_finished(ran) && !sc_declared(SC_RECLAMATION) && !sc_worker.is_ending)
        sc_reuse_and_audit();
    return ran;
}

/* Where no reclamation is reported, a loss shows only if freed memory is used again. It is, if RSS
 * levels off while garbage is made and collected. */
void sc_run_check_reuse(enum sc_request request)
{
    enum { ROUNDS = 8, ROUND_BYTES = 1 << 20, MOST_BYTES = SC_JUDGED_GARBAGE / 2 };
    struct sc_allocation filler = {SC_SCRATCH, SC_FILLER_ID, 0,
                                   sc_nearest_size(&sc_worker.offer.shapes[0], 8), 0};
    for (size_t bytes = 0; bytes < MOST_BYTES; bytes += ROUNDS * ROUND_BYTES) {
        uint64_t before = sc_present_rss();
        for (int round = 0; round < ROUNDS; round++) {
            for (size_t made = 0; made < ROUND_BYTES;
                 made += (1 + filler.elements) * sizeof(void *))
                if (!adapter->allocate(sc_worker.context, &filler))
                    bytes = MOST_BYTES;
            sc_drop_register(SC_SCRATCH);
            call_collect(request);
        }
        if (bytes < MOST_BYTES && sc_present_rss() < before + ROUNDS * ROUND_BYTES / 4)
            return;
    }
    sc_set_inconclusive("the memory of garbage was never used again");
}

/* A major counts towards a deadline only if finalizers then get to run, since a queued one holds
 * back its object, whether the finalizer is the program's or the adapter's own. */
static void collect_fully(enum sc_request request, bool runs_finalizers)
{
    struct sc_fault fault;
    sc_model_look(model);
    model->is_in_major = true;
    bool counts = collect(request) == SC_RAN_MAJOR && (runs_finalizers || !adapter->run_finalizers);
    if (runs_finalizers)
        sc_run_due_finalizers();
    model->is_in_major = false;
    if (counts && !sc_judge_major(model, &fault))
        sc_handle_fault(&fault);
}

void sc_run_collections(enum sc_request request, uint32_t times)
{
    for (uint32_t time = 0; time < times; time++) {
        bool is_other = false;
        if (request == SC_COLLECT_MAJOR || request == SC_COLLECT_COMPACT)
            collect_fully(request, false);
        else
            is_other = collect(request) != SC_RAN_MINOR && request == SC_COLLECT_MINOR;
        if (program->last_collection == SC_RAN_NOTHING)
            sc_set_inconclusive("a collection did not run");
        else if (is_other)
            sc_set_inconclusive("a minor collection ran as something else");
    }
}

void sc_run_finish_cycle(void)
{
    uint64_t limit = 1000000 + 100 * (uint64_t)(model->objects.count + model->edges.count);
    program->last_cycle_steps = 1;
    while (!is_finished(collect(SC_COLLECT_STEP)))
        if (program->last_cycle_steps++ == limit)
            sc_report(SC_HANG, "collect.terminates", "a cycle did not end in %lu steps", limit);
}

void sc_run_settle(void)
{
    enum { MAJORS_REFUSED_AT_MOST = 16 };
    uint32_t first = model->majors;
    uint32_t refused = 0;
    do {
        uint32_t before = model->majors;
        collect_fully(SC_COLLECT_MAJOR, true);
        refused = model->majors == before ? refused + 1 : 0;
        if (refused == MAJORS_REFUSED_AT_MOST) {
            /* With its settings restored and no stack or hold left, it has no reason to refuse. */
            if (sc_worker.is_ending && sc_worker.has_run_major &&
                !sc_worker.channel->progress.broke)
                sc_report(
                    SC_MISSED_SWEEP, "collect.terminates",
                    "the collector has stopped collecting: %d majors were asked for, and none ran",
                    MAJORS_REFUSED_AT_MOST);
            sc_set_inconclusive("a major collection did not run");
            return;
        }
    } while (sc_model_awaits_collection(model) ||
             (model->majors - first < sc_worker.offer.majors_to_settle &&
              (!sc_worker.is_ending || !sc_declared(SC_RECLAMATION))));
}

bool sc_is_old(unsigned reg)
{
    if (adapter->is_old)
        return adapter->is_old(sc_worker.context, reg);
    return sc_collections_survived(sc_in_register(reg), UINT32_MAX) >=
           sc_worker.offer.minors_to_promote;
}

static uint32_t collections_before(uint32_t time)
{
    size_t low = 0, high = sc_worker.collection_times.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (sc_worker.collection_times.items[middle] < time)
            low = middle + 1;
        else
            high = middle;
    }
    return (uint32_t)low;
}

uint32_t sc_collections_survived(sc_object object, uint32_t time)
{
    uint32_t born_at = sc_model_at(model, object)->born_at;
    return time > born_at ? collections_before(time) - collections_before(born_at + 1) : 0;
}

void sc_run_make_old(unsigned reg)
{
    if (!sc_declared(SC_GENERATIONS)) {
        collect_fully(SC_COLLECT_MAJOR, false);
        return;
    }
    /* One that is never promoted, as an unprotected one may be, still goes through the minors. */
    for (uint32_t minors = 0; minors < sc_worker.offer.minors_to_promote; minors++)
        if (sc_in_register(reg) && !sc_is_old(reg))
            collect(SC_COLLECT_MINOR);
    sc_object object = sc_in_register(reg);
    if (object && !sc_model_is(model, object, SC_IS_UNPROTECTED) && !sc_is_old(reg))
        sc_set_inconclusive("an object did not become old");
}

void sc_run_expect_young(unsigned reg)
{
    if (sc_declared(SC_GENERATIONS) && sc_is_old(reg))
        sc_set_inconclusive("an object was old too soon");
}

void sc_run_mode(unsigned mode)
{
    const uint32_t modal = SC_GENERATIONS | SC_STEPS;
    program->mode = mode;
    program->declares =
        (program->declares & ~modal) | (sc_worker.offer.mode_declares[mode] & modal);
    adapter->set_mode(sc_worker.context, mode);
}
