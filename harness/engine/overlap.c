/* Calls that overlap. Their operations run on the model first, one by one, and the calls are put
 * off. The threads then make them at once, and what they returned is judged at the end. */
#include "engine/engine.h"

#include <sched.h>

bool sc_put_off(struct sc_engine *engine, struct sc_call call)
{
    sc_push(&engine->threads[engine->overlap.author].calls, call);
    if (call.kind == SC_CALL_WEAK_LOAD)
        engine->overlap.unknown_registers |= UINT64_C(1) << call.load.to;
    return true;
}

void sc_begin_overlap(struct sc_engine *engine, int state)
{
    engine->overlap.state = state;
    engine->overlap.author = engine->model.threads.current;
    engine->overlap.unknown_registers = 0;
    engine->overlap.began_at = engine->model.now;
    sc_model_forget_claims(&engine->model);
}

void sc_run_together(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    sc_begin_overlap(engine, SC_TOGETHER);
}

/* It cannot overlap, so the overlap has ended by now. */
void sc_run_join(struct sc_engine *engine, const struct sc_op *op)
{
    (void)engine, (void)op;
}

bool sc_awaits_weak_load(const struct sc_overlap *overlap, const struct sc_op *op)
{
    uint64_t unknown = overlap->unknown_registers;
    return (sc_op_has(op, 'r') && unknown >> op->reg & 1) ||
           (sc_op_has(op, 'v') && unknown >> op->value & 1) ||
           (sc_op_has(op, 's') && unknown >> op->source & 1);
}

bool sc_can_overlap(struct sc_engine *engine, const struct sc_op *op)
{
    const sc_kinds one_call = (SC_KIND(PAIR) * 2 - 1) | SC_KIND(NEW) | SC_KIND(LOAD);
    const sc_kinds calls = one_call | SC_KIND(GARBAGE) | SC_KIND(ALIAS) | SC_KIND(DROP) |
                           SC_KIND(MINOR) | SC_KIND(MAJOR) | SC_KIND(STEP) | SC_KIND(COMPACT);
    const sc_kinds kinds[] = {
        [SC_TOGETHER] = calls | SC_KIND(SWITCH),
        [SC_ABOUT_TO_PREEMPT] = one_call,
        [SC_PREEMPTED] = calls | SC_KIND(FINISH_CYCLE),
    };
    const struct sc_overlap *overlap = &engine->overlap;
    bool is_preempted = overlap->state == SC_PREEMPTED;
    if (sc_op_is_store(op) && engine->offer.paths[op->name].is_tiered)
        return false; /* sc_ran_in() does not say which call it means */
    if (!(kinds[overlap->state] >> op->kind & 1) || (is_preempted && overlap->is_under_way) ||
        !sc_model_claim(&engine->model, op, is_preempted ? overlap->preemptor : overlap->author))
        return false;
    engine->counts.overlapped +=
        op->kind != SC_OP_SWITCH && overlap->author != engine->model.threads.current;
    return true;
}

/* ---- On each thread ---- */

static inline uint32_t make_call(struct sc_engine *engine, const struct sc_call *call)
{
    switch (call->kind) {
    case SC_CALL_ALLOCATE:
        return engine->adapter.allocate(engine->context, &call->allocation);
    case SC_CALL_STORE:
        return engine->adapter.store(engine->context, &call->store);
    case SC_CALL_DROP:
        engine->adapter.drop(engine->context, call->reg);
        return true;
    case SC_CALL_COLLECT:
        __atomic_fetch_add(&engine->channel->progress.heartbeat, 1, __ATOMIC_RELAXED);
        return sc_collect_on_this_thread(engine, call->request);
    default:
        return engine->adapter.load(engine->context, &call->load);
    }
}

/* After a wrong result, the next call might follow an empty register or a dangling pointer. */
static bool is_as_expected(const struct sc_model *model, const struct sc_call *call)
{
    return call->kind == SC_CALL_LOAD ? call->result == sc_model_id(model, call->expected)
                                      : call->result || call->kind > SC_CALL_LOAD;
}

/* As little as possible, since each instruction here is one to stop at. */
void sc_make_only_call(void *thread)
{
    struct sc_thread *self = thread;
    self->calls.items->result = make_call(self->engine, self->calls.items);
}

static void make_calls(struct sc_thread *self)
{
    SC_EACH (call, &self->calls) {
        call->result = make_call(self->engine, call);
        if (!is_as_expected(&self->engine->model, call)) {
            self->calls.count = (size_t)(call + 1 - self->calls.items);
            return;
        }
    }
}

/* Waking a thread takes longer than most stretches do, so all start at a line. */
void sc_make_calls_together(struct sc_thread *self)
{
    enum { SPINS_BEFORE_YIELDING = 1 << 14 };
    struct sc_engine *engine = self->engine;
    engine->overlap.unready--;
    for (unsigned spins = 0; engine->overlap.unready; spins++) {
        if (spins < SPINS_BEFORE_YIELDING)
            continue;
        if (engine->adapter.poll)
            engine->adapter.poll(engine->context);
        sched_yield();
    }
    make_calls(self);
}

/* ---- At the end ---- */

static void run_together(struct sc_engine *engine, struct sc_thread *self)
{
    struct sc_thread *others[SC_MAX_THREADS];
    unsigned count = 0;
    for (struct sc_thread *other = engine->threads; other < engine->threads + SC_MAX_THREADS;
         other++)
        if (other != self && other->calls.count)
            others[count++] = other;
    engine->overlap.unready = count + 1;
    sc_give_up_turn();
    for (unsigned i = 0; i < count; i++) {
        others[i]->has_calls_due = true;
        sem_post(&others[i]->bell);
    }
    sc_make_calls_together(self);
    for (unsigned i = 0; i < count; i++)
        sc_await(self, &engine->overlap.returned, SC_BLOCKED);
    sc_take_turn(self);
}

static void judge_call(struct sc_engine *engine, const struct sc_call *call)
{
    struct sc_model *model = &engine->model;
    if (call->kind == SC_CALL_WEAK_LOAD) {
        sc_object holder = sc_in_register(engine, call->load.holder);
        uint32_t index = sc_store_index(sc_model_shape(model, holder), call->load.slot);
        sc_enforce(engine, sc_judge_load(model, holder, index, call->result, call->load.to));
    } else if (call->kind == SC_CALL_LOAD) {
        sc_enforce(engine, sc_judge_register(model, call->expected, call->result));
    } else if (!is_as_expected(model, call)) {
        sc_handle_refusal(engine, 0, 0);
        /* Only a limit on the process excuses that, and the model has gone on without it. */
        sc_fatal("an allocation failed while calls overlapped");
    }
}

/* Of two collections at once, one may well give way to the other. */
static void note_collections(struct sc_engine *engine)
{
    bool was_asked = false, has_run = false;
    for (unsigned thread = 0; thread < SC_MAX_THREADS; thread++) {
        SC_EACH (call, &engine->threads[thread].calls) {
            if (call->kind != SC_CALL_COLLECT)
                continue;
            sc_note_collection(engine, call->result);
            was_asked = true;
            has_run |= call->result != SC_RAN_NOTHING;
        }
    }
    if (was_asked && !has_run)
        sc_doubt(&engine->model, "a collection did not run");
}

void sc_end_overlap(struct sc_engine *engine)
{
    struct sc_overlap *overlap = &engine->overlap;
    struct sc_thread *self = &engine->threads[engine->model.threads.current];
    sc_narrate_end_of_overlap(engine);
    if (overlap->state == SC_TOGETHER) {
        run_together(engine, self);
    } else if (overlap->state == SC_PREEMPTED) {
        sem_post(&overlap->release);
        sc_await(self, &overlap->returned, SC_BLOCKED);
        sem_trywait(&overlap->release);
        engine->channel->tally.stepped += overlap->stepping.taken;
    }
    overlap->state = SC_APART;
    note_collections(engine);
    sc_after_call(engine);
    for (unsigned thread = 0; thread < SC_MAX_THREADS; thread++) {
        SC_EACH (call, &engine->threads[thread].calls)
            judge_call(engine, call);
        engine->threads[thread].calls.count = 0;
    }
    if (!sc_model_hears_of(&engine->model, SC_RAN_MINOR) &&
        engine->model.program.collected_at >= overlap->began_at)
        sc_reuse_and_audit(engine);
}
