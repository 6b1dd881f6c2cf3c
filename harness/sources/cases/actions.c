/* case.h: collections, stacks, finalizers and memory. */
#include "sources/cases/mutator.h"

#include <sys/param.h>

static void act_times(struct sc_mutator *m, enum sc_op_kind kind, uint32_t times)
{
    if (times)
        sc_submit(m, (struct sc_op){.kind = kind, .times = times});
}

static struct sc_root receive(struct sc_mutator *m, enum sc_op_kind kind)
{
    struct sc_root root = sc_take_register(m, SC_UNKNOWN_SHAPE);
    sc_submit(m, (struct sc_op){.kind = kind, .value = (uint8_t)root.reg});
    return root;
}

/* The calls that are one operation each. */
/* clang-format off */
void sc_audit(struct sc_mutator *m) { SC_SUBMIT(m, AUDIT); }
void sc_verify(struct sc_mutator *m) { SC_SUBMIT(m, VERIFY); }
void sc_compact(struct sc_mutator *m) { SC_SUBMIT(m, COMPACT); }
void sc_settle(struct sc_mutator *m) { SC_SUBMIT(m, SETTLE); }
void sc_finish_cycle(struct sc_mutator *m) { SC_SUBMIT(m, FINISH_CYCLE); }
void sc_yield(struct sc_mutator *m) { SC_SUBMIT(m, YIELD); }
void sc_return(struct sc_mutator *m) { SC_SUBMIT(m, RETURN); }
void sc_run_finalizers(struct sc_mutator *m) { SC_SUBMIT(m, RUN_FINALIZERS); }
void sc_check_buffer_total(struct sc_mutator *m) { SC_SUBMIT(m, CHECK_TOTAL); }
void sc_check_peak_memory(struct sc_mutator *m) { SC_SUBMIT(m, CHECK_PEAK); }
void sc_check_memory_returned(struct sc_mutator *m) { SC_SUBMIT(m, CHECK_RETURNED); }

void sc_check_reuse(struct sc_mutator *m) { SC_SUBMIT(m, CHECK_REUSE); }
void sc_check_minor_reuse(struct sc_mutator *m) { SC_SUBMIT(m, CHECK_MINOR_REUSE); }
void sc_unprotect(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, UNPROTECT, .reg = object.reg); }
void sc_make_old(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, MAKE_OLD, .reg = object.reg); }
void sc_expect_young(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, EXPECT_YOUNG, .reg = object.reg); }
void sc_resume(struct sc_mutator *m, struct sc_root coroutine) { SC_SUBMIT(m, RESUME, .reg = coroutine.reg); }
void sc_add_finalizer(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, FINALIZER, .reg = object.reg); }
void sc_add_reviving_finalizer(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, REVIVER, .reg = object.reg); }
void sc_check_identity(struct sc_mutator *m, struct sc_root object) { SC_SUBMIT(m, IDENTITY, .reg = object.reg); }

void sc_collect_minor(struct sc_mutator *m, uint32_t times) { act_times(m, SC_OP_MINOR, times); }
void sc_collect_major(struct sc_mutator *m, uint32_t times) { act_times(m, SC_OP_MAJOR, times); }
void sc_step(struct sc_mutator *m, uint32_t times) { act_times(m, SC_OP_STEP, times); }

void sc_start_verifying(struct sc_mutator *m) { SC_SUBMIT(m, VERIFYING, .count = true); }
void sc_set_automatic(struct sc_mutator *m, bool on) { SC_SUBMIT(m, AUTOMATIC, .count = on); }
void sc_limit_heap(struct sc_mutator *m, uint32_t bytes) { SC_SUBMIT(m, LIMIT, .count = bytes); }
void sc_fail_allocation(struct sc_mutator *m, uint32_t nth) { SC_SUBMIT(m, FAIL_ALLOCATION, .count = nth); }

struct sc_root sc_release(struct sc_mutator *m) { return receive(m, SC_OP_RELEASE); }
struct sc_root sc_take_revived(struct sc_mutator *m) { return receive(m, SC_OP_TAKE_REVIVED); }
/* clang-format on */

void sc_attach(struct sc_mutator *m, struct sc_root owner, uint32_t bytes, uint32_t reported)
{
    SC_SUBMIT(m, ATTACH, .reg = owner.reg, .count = bytes, .amount = reported);
}

void sc_pin(struct sc_mutator *m, struct sc_root object, uint32_t pin)
{
    SC_SUBMIT(m, PIN, .reg = object.reg, .count = pin);
}

struct sc_root sc_unpin(struct sc_mutator *m, uint32_t pin)
{
    struct sc_root root = sc_take_register(m, SC_UNKNOWN_SHAPE);
    SC_SUBMIT(m, UNPIN, .value = root.reg, .count = pin);
    return root;
}

void sc_collect_each_way(struct sc_mutator *m)
{
    static const struct sc_op ways[] = {
        {.kind = SC_OP_MINOR, .times = 1}, {.kind = SC_OP_MINOR, .times = 2},
        {.kind = SC_OP_MAJOR, .times = 1}, {.kind = SC_OP_FINISH_CYCLE},
        {.kind = SC_OP_COMPACT},
    };
    uint32_t offered[SC_COUNT(ways)];
    uint32_t count = 0;
    for (uint32_t way = 0; way < SC_COUNT(ways); way++)
        if (sc_model_declares(m->model, sc_op_forms[ways[way].kind].needs))
            offered[count++] = way;
    sc_submit(m, ways[sc_each_listed(m, offered, count)]);
}

void sc_collect_inside_each_way(struct sc_mutator *m)
{
    enum { FIRST_POINTS = 6, ALL_POINTS = 64, ALL_SLOW_POINTS = 8 };
    uint32_t offered[SC_COLLECT_COMPACT + 1], count = 0;
    for (enum sc_request request = 0; request <= SC_COLLECT_COMPACT; request++)
        if (sc_model_declares(m->model, sc_op_forms[sc_kind_of_request(request)].needs))
            offered[count++] = request;
    uint32_t request = sc_each_listed(m, offered, count);
    bool is_at_all = sc_each_flag(m);
    bool is_slow = request != SC_COLLECT_MINOR && sc_model_declares(m->model, SC_SLOW_MAJORS);
    SC_SUBMIT(m, COLLECT_INSIDE, .name = request,
              .times = !is_at_all ? 1
                       : is_slow  ? ALL_SLOW_POINTS
                                  : ALL_POINTS,
              .count = is_at_all ? 1 : sc_each_between(m, 1, FIRST_POINTS));
}

void sc_stop_collecting_inside(struct sc_mutator *m)
{
    SC_SUBMIT(m, COLLECT_INSIDE, .times = 1);
    sc_wait(m);
    if (!m->engine->counts.collections_inside)
        sc_skip(m, "has no point inside such a call at which it could collect");
}

uint32_t sc_heap_limit(struct sc_mutator *m)
{
    sc_wait(m);
    return m->model->program.heap_limit;
}

uint32_t sc_minors_to_promote(struct sc_mutator *m)
{
    return m->offer->minors_to_promote;
}

uint32_t sc_age_each_way(struct sc_mutator *m)
{
    bool has_ages = sc_model_declares(m->model, SC_GENERATIONS);
    uint32_t age = sc_each_between(m, 0, has_ages ? sc_minors_to_promote(m) + 1 : 1);
    act_times(m, has_ages ? SC_OP_MINOR : SC_OP_MAJOR, age);
    return age;
}

enum sc_collection sc_last_collection(struct sc_mutator *m)
{
    sc_wait(m);
    return m->model->program.last_collection;
}

bool sc_check_growth(struct sc_mutator *m)
{
    SC_SUBMIT(m, CHECK_GROWTH);
    sc_wait(m);
    return m->model->program.growth.has_levelled_off;
}

uint32_t sc_count_reclaimed(struct sc_mutator *m)
{
    sc_wait(m);
    return m->engine->counts.reclaimed;
}

uint32_t sc_count_moves(struct sc_mutator *m)
{
    if (!m->engine->watches_moves)
        sc_skip(m, "needs object locations");
    sc_wait(m);
    return m->engine->counts.moved;
}

uint32_t sc_steps_inside_cycle(struct sc_mutator *m)
{
    enum sc_collection last = sc_last_collection(m);
    if (last == SC_RAN_MARKING || last == SC_RAN_SWEEPING)
        sc_finish_cycle(m);
    if (sc_has_phases(m)) {
        sc_collect_minor(m, sc_offers(m, SC_GENERATIONS) ? sc_minors_to_promote(m) : 0);
        return sc_offer_count(m->offer, SC_PHASE_NAMES);
    }
    sc_finish_cycle(m);
    sc_wait(m);
    if (m->engine->counts.last_cycle_steps == 1)
        sc_inconclusive(m, "one step ran the whole cycle");
    return m->engine->counts.last_cycle_steps - 1;
}

uint32_t sc_each_step_count(struct sc_mutator *m)
{
    enum { MOST_COUNTS = 4096 };
    uint64_t inside = sc_steps_inside_cycle(m);
    uint32_t counts = (uint32_t)MIN(inside, MOST_COUNTS);
    return (uint32_t)(1 + sc_each_between(m, 0, counts - 1) * inside / counts);
}

static void hold(struct sc_mutator *m, enum sc_op_kind kind, struct sc_root object, unsigned place)
{
    sc_submit(m, (struct sc_op){.kind = kind, .reg = (uint8_t)object.reg, .name = (uint8_t)place});
    m->taken_registers &= ~(1U << object.reg);
}

void sc_hold(struct sc_mutator *m, struct sc_root object)
{
    hold(m, SC_OP_HOLD, object, 0);
}

void sc_hold_each_way(struct sc_mutator *m, struct sc_root object)
{
    uint32_t places = sc_offer_count(m->offer, SC_PLACE_NAMES);
    uint32_t way = sc_pick(m, sc_model_declares(m->model, SC_HIDDEN_HOLDS) ? 2 * places : places,
                           "needs holds");
    hold(m, way < places ? SC_OP_HOLD : SC_OP_HIDE, object, way < places ? way : way - places);
}

void sc_change_mode(struct sc_mutator *m)
{
    uint32_t modes = sc_offer_count(m->offer, SC_MODE_NAMES);
    uint32_t other = sc_pick(m, modes ? modes - 1 : 0, "needs mode changes");
    other += other >= m->model->program.mode;
    SC_SUBMIT(m, MODE, .name = other);
    sc_wait(m); /* what is on offer depends on the mode */
}

void sc_perform(struct sc_mutator *m, const char *operation)
{
    struct sc_op_text line;
    struct sc_error error;
    struct sc_op op;
    sc_set_text(line.text, "%s", operation);
    if (!sc_op_parse(m->offer, line.text, &op, &error)) {
        /* Another collector may have that shape or path. Any other mistake is the case's. */
        if (strstr(error.text, "unknown ") == error.text &&
            !strstr(error.text, "unknown operation"))
            sc_skip(m, error.text);
        sc_fatal("%s:%u: %s", m->definition->file, m->line, error.text);
    }
    sc_submit(m, op);
    if (op.kind == SC_OP_MODE || op.kind == SC_OP_RESET)
        sc_wait(m);
}
