#include "supervisor/triage/shrink.h"

#include "base/random.h"
#include "supervisor/process/collector.h"
#include "supervisor/system/options.h"
#include "trace/trace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CONFIRMATIONS = 2, TRIES_FOR_A_RATE = 10 };

/* Waiting out the whole timeout for each candidate of a hang would leave time for none. */
static const double candidate_hang_s = 0.1;

/* Effort is CPU time, so that a busy machine shrinks as far as an idle one. Waiting counts a
 * little, or a worker that sleeps would have no bound. */
static const double share_of_waiting = 0.125;

struct shrinker {
    struct runner *runner;
    struct incident best;
    sc_ops candidate;
    const struct shrink_goal *goal;
    double spent_s;
    bool is_reached;
    bool is_confirming; /* run the trace just as `replay` would */
};

static bool has_time(const struct shrinker *shrinker)
{
    return shrinker->spent_s < shrinker->goal->seconds && !shrinker->is_reached;
}

static void add_ops(sc_ops *ops, const sc_ops *from, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        sc_push(ops, from->items[i]);
}

/* Makes the candidate a copy of the best trace, less a range. */
static sc_ops *propose_without(struct shrinker *shrinker, size_t begin, size_t end)
{
    const sc_ops *ops = &shrinker->best.ops;
    shrinker->candidate.count = 0;
    add_ops(&shrinker->candidate, ops, 0, begin);
    add_ops(&shrinker->candidate, ops, end, ops->count);
    return &shrinker->candidate;
}

static const struct ending *run_candidate(struct shrinker *shrinker)
{
    struct runner *runner = shrinker->runner;
    const struct incident *best = &shrinker->best;
    sc_trace_end(&shrinker->candidate);
    runner_begin_replay(runner, best->collector, &shrinker->candidate);
    sc_set_text(runner->job.source, "%s", best->source);
    /* A lenient worker gives up at a broken obligation, which this bug may need. */
    runner->job.is_lenient = !shrinker->is_confirming && !best->broke;
    if (best->finding.signature.kind == SC_HANG && !shrinker->is_confirming)
        runner->timeout_s = MIN(runner->timeout_s, candidate_hang_s);
    const struct ending *ending = runner_run(runner);
    shrinker->spent_s += MAX(ending->cpu_s, ending->wall_s * share_of_waiting);
    return ending;
}

static bool is_same_bug(const struct shrinker *shrinker, const struct incident *met)
{
    const struct incident *best = &shrinker->best;
    uint32_t kind = met->finding.signature.kind;
    /* A candidate's short timeout may catch a call that is only slow. */
    if (best->hang.place && !met->hang.place)
        return false;
    if (!shrinker->goal->kinds && best->crash.place)
        return incident_shares_stack(met, best);
    if (!shrinker->goal->kinds)
        return sc_finding_is_like(&met->finding, &best->finding) &&
               met->wait_status == best->wait_status;
    return shrinker->goal->kinds >> kind & 1 &&
           (kind != SC_MEMORY_BOUND || strcmp(met->finding.rule, best->finding.rule) == 0);
}

static uint64_t hash_candidate(const struct shrinker *shrinker)
{
    uint64_t hash = (uintptr_t)shrinker->best.collector + shrinker->best.broke;
    SC_EACH (op, &shrinker->candidate) {
        struct sc_op_text line = sc_op_format(&shrinker->best.collector->offer, op);
        hash = sc_mix(hash + words_hash(line.text, strlen(line.text)));
    }
    return hash;
}

/* The passes come round to the same edits, and like finds shrink through the same traces. */
static enum blame blame_candidate(struct shrinker *shrinker)
{
    enum { MOST_HASHED_OPS = 200 };
    if (shrinker->is_confirming || shrinker->candidate.count > MOST_HASHED_OPS)
        return incident_blame(run_candidate(shrinker));
    uint64_t hash = hash_candidate(shrinker);
    uint64_t *slot = &shrinker->runner->harmless[hash % SC_COUNT(shrinker->runner->harmless)];
    enum blame blame = *slot == hash ? BLAME_NOBODY : incident_blame(run_candidate(shrinker));
    *slot = blame == BLAME_NOBODY ? hash : *slot;
    return blame;
}

/* If the candidate meets the same bug, what ran of it becomes the best trace. */
static bool try_candidate(struct shrinker *shrinker)
{
    struct incident *best = &shrinker->best, met;
    size_t count = shrinker->candidate.count;
    if (!count || blame_candidate(shrinker) != BLAME_COLLECTOR)
        return false;
    incident_capture(&met, shrinker->runner);
    bool is_same = is_same_bug(shrinker, &met) && met.ops.count <= count;
    incident_free(is_same ? best : &met);
    if (!is_same)
        return false;
    *best = met;
    const struct shrink_goal *goal = shrinker->goal;
    shrinker->is_reached = goal->is_reached && goal->is_reached(best, goal->context);
    return true;
}

static bool try_without(struct shrinker *shrinker, size_t begin, size_t end)
{
    propose_without(shrinker, begin, end);
    return try_candidate(shrinker);
}

static bool take_out(struct shrinker *shrinker, const struct sc_ingredients *unwanted)
{
    const struct incident *best = &shrinker->best;
    const need_list need = {(struct sc_ingredients *)unwanted, 1, 1};
    size_t swapped = 0;
    for (int swaps = 1; swaps >= 0 && !shrinker->is_reached && needs_are_met(&need, &best->ops);
         swaps--) {
        needs_take_out(&shrinker->candidate, &best->ops, &best->collector->offer, unwanted, swaps);
        if (!swaps && shrinker->candidate.count == swapped)
            break; /* nothing could be swapped, so this is the same candidate */
        swapped = shrinker->candidate.count;
        if (try_candidate(shrinker))
            return true;
    }
    return false;
}

/* An exotic shape, path or operation that plays no part would mislead the reader. */
static bool take_out_ingredients(struct shrinker *shrinker)
{
    need_list needs = {0}, left = {0};
    needs_derive(&needs, &shrinker->best.collector->offer, &shrinker->best.ops, false);
    for (size_t i = needs.count; i-- > 0 && has_time(shrinker);)
        take_out(shrinker, &needs.items[i]);
    needs_derive(&left, &shrinker->best.collector->offer, &shrinker->best.ops, false);
    bool has_shrunk = left.count < needs.count;
    free(needs.items);
    free(left.items);
    return has_shrunk;
}

/* From the end, since later operations depend on earlier ones. */
static bool delete_chunks(struct shrinker *shrinker, size_t size)
{
    bool has_shrunk = false;
    for (size_t end = shrinker->best.ops.count; end > 0 && has_time(shrinker);) {
        size_t begin = end > size ? end - size : 0;
        has_shrunk |= try_without(shrinker, begin, end);
        end = MIN(begin, shrinker->best.ops.count);
    }
    return has_shrunk;
}

static uint32_t *number_of(struct sc_op *op, char letter)
{
    return letter == 't' || letter == '@' ? &op->times : letter == 'a' ? &op->amount : &op->count;
}

/* Tries the least value, which mostly works, and then bisects. */
static bool lower_number(struct shrinker *shrinker, size_t index, char letter)
{
    size_t count = shrinker->best.ops.count;
    uint32_t least = letter == 't', low = least;
    uint32_t high = *number_of(&shrinker->best.ops.items[index], letter), first = high;
    if (high > INT32_MAX) /* a named slot */
        return false;
    while (low < high && shrinker->best.ops.count == count && has_time(shrinker)) {
        uint32_t value = low <= least + 1 ? low : low + (high - low) / 2;
        *number_of(&propose_without(shrinker, 0, 0)->items[index], letter) = value;
        if (try_candidate(shrinker))
            high = value;
        else
            low = value + 1;
    }
    return high < first;
}

static bool lower_numbers(struct shrinker *shrinker)
{
    bool has_shrunk = false;
    for (size_t index = shrinker->best.ops.count; index-- > 0 && has_time(shrinker);)
        for (const char *letter = "t@nba"; *letter; letter++)
            if (index < shrinker->best.ops.count &&
                sc_op_has(&shrinker->best.ops.items[index], *letter))
                has_shrunk |= lower_number(shrinker, index, *letter);
    return has_shrunk;
}

/* Where several operations must agree on a slot, none of them can be lowered alone. */
static bool try_moving_slot(struct shrinker *shrinker, int32_t high, int32_t low)
{
    sc_ops *candidate = propose_without(shrinker, 0, 0);
    SC_EACH (op, candidate)
        if (sc_op_has(op, '@') && op->slot == high)
            op->slot = low;
    return try_candidate(shrinker);
}

static bool lower_shared_slots(struct shrinker *shrinker)
{
    enum { LOW_SLOTS = 3 };
    const sc_ops *ops = &shrinker->best.ops;
    for (size_t index = 0; index < ops->count && has_time(shrinker); index++) {
        int32_t slot = sc_op_has(&ops->items[index], '@') ? ops->items[index].slot : 0;
        for (int32_t low = 0; low < MIN(slot, LOW_SLOTS); low++)
            if (try_moving_slot(shrinker, slot, low))
                return true;
    }
    return false;
}

static bool try_folding(struct shrinker *shrinker, size_t from, size_t into)
{
    uint32_t times = shrinker->best.ops.items[from].times + shrinker->best.ops.items[into].times;
    propose_without(shrinker, from, from + 1)->items[into - (into > from)].times = times;
    return times <= SC_MAX_TIMES && try_candidate(shrinker);
}

/* A bug that needs so many steps keeps each `step`, but not its place: two can become one. */
static bool fold_repeats(struct shrinker *shrinker)
{
    const sc_ops *ops = &shrinker->best.ops;
    bool has_shrunk = false;
    for (size_t later = ops->count; later-- > 0 && has_time(shrinker);) {
        if (later >= ops->count || !sc_op_has(&ops->items[later], 't'))
            continue;
        size_t earlier = later;
        while (earlier-- > 0 && ops->items[earlier].kind != ops->items[later].kind)
            continue;
        if (earlier < later)
            has_shrunk |=
                try_folding(shrinker, later, earlier) || try_folding(shrinker, earlier, later);
    }
    return has_shrunk;
}

static void rename_register(sc_ops *ops, size_t begin, size_t end, uint8_t from, uint8_t to)
{
    for (struct sc_op *op = ops->items + begin; op < ops->items + end; op++) {
        const char *operands = sc_op_forms[op->kind].operands;
        op->reg = op->reg == from && strchr(operands, 'r') ? to : op->reg;
        op->value = op->value == from && strpbrk(operands, "dv") ? to : op->value;
        op->source = op->source == from && strchr(operands, 's') ? to : op->source;
    }
}

/* What fills a register can go if that register and an earlier one become one, under either name.
 */
static bool try_bypassing(struct shrinker *shrinker, size_t index)
{
    const sc_ops *ops = &shrinker->best.ops;
    uint8_t copy = ops->items[index].value;
    uint64_t tried = UINT64_C(1) << copy;
    for (size_t earlier = index; earlier-- > 0 && has_time(shrinker);) {
        uint8_t original = ops->items[earlier].value;
        if (*sc_op_forms[ops->items[earlier].kind].operands != 'd' || tried >> original & 1)
            continue;
        tried |= UINT64_C(1) << original;
        rename_register(propose_without(shrinker, index, index + 1), index, ops->count - 1, copy,
                        original);
        if (try_candidate(shrinker))
            return true;
        rename_register(propose_without(shrinker, index, index + 1), 0, index, original, copy);
        if (try_candidate(shrinker))
            return true;
    }
    return false;
}

/* For one object, where others may need the shape. */
static bool try_first_shape(struct shrinker *shrinker, size_t index)
{
    struct sc_op *op = &propose_without(shrinker, 0, 0)->items[index];
    if (op->name == 0)
        return false;
    op->name = 0;
    op->count = sc_nearest_size(&shrinker->best.collector->offer.shapes[0], op->count);
    op->amount = 0;
    return try_candidate(shrinker);
}

/* Programs that differ only in such things then shrink to the same trace, which is what lets a find
 * be compared with a witness. */
static bool try_plainer_op(struct shrinker *shrinker, size_t index)
{
    /* Each goes towards a major, so that no swap undoes another. */
    static const struct {
        uint8_t kind, plainer, times;
    } swaps[] = {
        {SC_OP_NEW, SC_OP_DROP, 0},          {SC_OP_REVIVER, SC_OP_FINALIZER, 0},
        {SC_OP_MAKE_OLD, SC_OP_MAJOR, 1},    {SC_OP_MAKE_OLD, SC_OP_MINOR, 4},
        {SC_OP_MINOR, SC_OP_MAJOR, 1},       {SC_OP_SETTLE, SC_OP_MAJOR, 1},
        {SC_OP_COMPACT, SC_OP_MAJOR, 1},     {SC_OP_FINISH_CYCLE, SC_OP_MAJOR, 1},
        {SC_OP_STEP, SC_OP_MAJOR, 1},        {SC_OP_STEP, SC_OP_MINOR, 4},
        {SC_OP_STEP, SC_OP_FINISH_CYCLE, 0},
    };
    const struct sc_op op = shrinker->best.ops.items[index];
    for (size_t i = 0; i < SC_COUNT(swaps); i++) {
        if (swaps[i].kind != op.kind)
            continue;
        propose_without(shrinker, 0, 0)->items[index] = (struct sc_op){.kind = swaps[i].plainer,
                                                                       .reg = op.reg,
                                                                       .value = op.value,
                                                                       .times = swaps[i].times,
                                                                       .line = op.line};
        if (try_candidate(shrinker))
            return true;
    }
    return false;
}

/* The first place for a hold, or the first shape that has the same flags. */
static bool try_earlier_name(struct shrinker *shrinker, size_t index)
{
    const struct sc_offer_shape *shapes = shrinker->best.collector->offer.shapes;
    struct sc_op *op = &propose_without(shrinker, 0, 0)->items[index];
    uint32_t wanted = op->kind == SC_OP_NEW ? shapes[op->name].traits &
                                                  (SC_COROUTINE | SC_FINALIZABLE | SC_OWNS_BUFFER)
                                            : 0;
    uint8_t first = 0;
    while (first < op->name && (shapes[first].traits & (wanted | SC_UNREGISTERED_STACK)) != wanted)
        first++;
    if (first == op->name || (op->kind != SC_OP_HOLD && !wanted))
        return false;
    op->name = first;
    op->count = wanted ? sc_nearest_size(&shapes[first], op->count) : 0;
    return try_candidate(shrinker);
}

static bool simplify_op(struct shrinker *shrinker, size_t index)
{
    const struct sc_op op = shrinker->best.ops.items[index];
    bool may_change_signature = shrinker->goal->kinds;
    return (may_change_signature &&
            (try_plainer_op(shrinker, index) || try_earlier_name(shrinker, index))) ||
           (sc_op_allocates(&op) && try_first_shape(shrinker, index)) ||
           ((op.kind == SC_OP_LOAD || op.kind == SC_OP_ALIAS ||
             (op.kind == SC_OP_NEW && may_change_signature)) &&
            try_bypassing(shrinker, index));
}

static bool simplify_ops(struct shrinker *shrinker)
{
    bool has_shrunk = false;
    for (size_t index = shrinker->best.ops.count; index-- > 0 && has_time(shrinker);)
        has_shrunk |= index < shrinker->best.ops.count && simplify_op(shrinker, index);
    return has_shrunk;
}

/* Returns whether it came to an end in time. */
static bool reduce(struct shrinker *shrinker)
{
    if (shrinker->goal->first)
        SC_EACH (need, shrinker->goal->first)
            take_out(shrinker, need);
    if (shrinker->best.ops.items[0].kind == SC_OP_SETTING && has_time(shrinker))
        try_without(shrinker, 0, 1);
    for (size_t size = shrinker->best.ops.count / 2; size > 1 && has_time(shrinker);) {
        delete_chunks(shrinker, size);
        size = MIN(size, shrinker->best.ops.count) / 2;
    }
    do {
        while (delete_chunks(shrinker, 1))
            continue;
    } while (take_out_ingredients(shrinker) || fold_repeats(shrinker) || lower_numbers(shrinker) ||
             lower_shared_slots(shrinker) || simplify_ops(shrinker) || delete_chunks(shrinker, 2));
    return has_time(shrinker);
}

static void measure_rate(struct shrinker *shrinker, struct shrinkage *shrinkage)
{
    unsigned enough = shrinker->best.is_hang_or_limit ? 1 : CONFIRMATIONS;
    unsigned most = shrinker->best.is_hang_or_limit ? 1 : TRIES_FOR_A_RATE;
    shrinker->is_confirming = true;
    shrinkage->repeats = shrinkage->tries = 0;
    while (shrinkage->tries < (shrinkage->repeats == shrinkage->tries ? enough : most)) {
        shrinkage->tries++;
        shrinkage->repeats += try_without(shrinker, 0, 0);
    }
    shrinker->is_confirming = false;
}

static void start_from(struct shrinker *shrinker, const struct incident *incident)
{
    incident_free(&shrinker->best);
    incident_copy(&shrinker->best, incident);
    shrinker->is_reached = false;
}

struct shrinkage shrink(struct runner *runner, struct incident *incident,
                        const struct shrink_goal *goal)
{
    struct shrinkage shrinkage = {.original_count = incident->ops.count};
    struct shrinker shrinker = {.runner = runner, .goal = goal};
    start_from(&shrinker, incident);
    size_t first = incident->ops.items[0].kind == SC_OP_SETTING;
    bool repeats = (incident->program_start > first &&
                    try_without(&shrinker, first, incident->program_start)) ||
                   try_without(&shrinker, 0, 0);
    if (!repeats)
        measure_rate(&shrinker, &shrinkage);
    if (repeats || shrinkage.repeats) {
        shrinkage.is_minimal = reduce(&shrinker);
        if (goal->seconds == 0 && repeats && !shrinker.is_reached)
            shrinkage.repeats = shrinkage.tries = 1; /* each try may take seconds */
        else
            measure_rate(&shrinker, &shrinkage);
        if (!shrinkage.repeats) { /* luck led it astray */
            shrinkage.is_minimal = false;
            start_from(&shrinker, incident);
            measure_rate(&shrinker, &shrinkage);
        }
    }
    shrinkage.spent_s = shrinker.spent_s;
    incident_free(incident);
    *incident = shrinker.best;
    free(shrinker.candidate.items);
    return shrinkage;
}

bool shrink_goes_further(struct runner *runner, const struct incident *incident)
{
    struct incident shrunk;
    incident_copy(&shrunk, incident);
    shrink(runner, &shrunk, &(struct shrink_goal){.seconds = 2});
    struct amounts left = amounts_of(&shrunk), whole = amounts_of(incident);
    incident_free(&shrunk);
    return amounts_are_reduced(&left, &whole);
}
