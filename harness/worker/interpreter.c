/* Runs the journal. A hold or a coroutine runs the operations that follow from inside the adapter's
 * own frames, by calling sc_continue again. */
#include "explore/explore.h"
#include "worker/worker.h"

#include "workloads/benchmark.h"
#include <sys/param.h>

void sc_emit(struct sc_op op)
{
    struct sc_channel *channel = sc_worker.channel;
    if (channel->progress.written == channel->job.capacity)
        sc_fatal("a program is limited to %u operations", channel->job.capacity);
    channel->journal[channel->progress.written++] = op;
}

void sc_emit_program_end(void)
{
    sc_emit((struct sc_op){.kind = SC_OP_AUDIT});
    sc_emit((struct sc_op){.kind = SC_OP_RESET});
}

void sc_retire_if_due(void)
{
    const struct sc_channel *channel = sc_worker.channel;
    if (channel->progress.written >= MIN(SC_RETIREMENT_OPS, channel->job.capacity / 4) &&
        !sc_worker.is_alone)
        sc_exit_worker(SC_WORKER_RETIRED);
}

static void run_setting(const struct sc_op *op)
{
    switch (op->kind) {
    case SC_OP_AUTOMATIC:
        sc_run_automatic(op->count);
        break;
    case SC_OP_MODE:
        sc_run_mode(op->name);
        break;
    case SC_OP_LIMIT:
        sc_worker.program.heap_limit = op->count;
        sc_worker.adapter.set_heap_limit(sc_worker.context, op->count);
        break;
    case SC_OP_FAIL_ALLOCATION:
        sc_worker.program.is_failure_injected = op->count != 0;
        sc_worker.adapter.fail_allocation(sc_worker.context, op->count);
        break;
    default:
        sc_run_verifying(op->count);
    }
    sc_after_call();
}

/* Not inlined, so that its frame is made afresh on a scrubbed stack. */
__attribute__((noinline)) static int run(const struct sc_op *op)
{
    /* clang-format off */
    switch ((enum sc_op_kind)op->kind) {
    case SC_OP_STORE ... SC_OP_PAIR: sc_run_store(op); break;
    case SC_OP_NEW: sc_allocate(op->value, op->name, op->count, op->amount); break;
    case SC_OP_GARBAGE: sc_run_garbage(op); break;
    case SC_OP_LOAD: sc_run_load(op); break;
    case SC_OP_ALIAS: sc_load_register(op->value, op->reg); break;
    case SC_OP_DROP: sc_drop_register(op->value); break;
    case SC_OP_IDENTITY: sc_run_identity(op); break;
    case SC_OP_AUDIT: sc_audit_heap(); break;
    case SC_OP_ANNOUNCE: sc_run_announce(op); break;
    case SC_OP_UNPROTECT: sc_run_unprotect(op->reg); break;
    case SC_OP_VERIFY: sc_run_verify(); break;
    case SC_OP_MINOR: sc_run_collections(SC_COLLECT_MINOR, op->times); break;
    case SC_OP_MAJOR: sc_run_collections(SC_COLLECT_MAJOR, op->times); break;
    case SC_OP_STEP: sc_run_collections(SC_COLLECT_STEP, op->times); break;
    case SC_OP_COMPACT: sc_run_collections(SC_COLLECT_COMPACT, 1); break;
    case SC_OP_FINISH_CYCLE: sc_run_finish_cycle(); break;
    case SC_OP_SETTLE: sc_run_settle(); break;
    case SC_OP_MAKE_OLD: sc_run_make_old(op->reg); break;
    case SC_OP_EXPECT_YOUNG: sc_run_expect_young(op->reg); break;
    case SC_OP_HOLD: case SC_OP_HIDE: sc_run_hold(op); break;
    case SC_OP_RELEASE: return sc_run_release(op->value);
    case SC_OP_RESUME: sc_run_resume(op->reg); break;
    case SC_OP_YIELD: return sc_run_suspend(false);
    case SC_OP_RETURN: return sc_run_suspend(true);
    case SC_OP_FINALIZER: sc_run_finalizer(op->reg, false); break;
    case SC_OP_REVIVER: sc_run_finalizer(op->reg, true); break;
    case SC_OP_RUN_FINALIZERS: sc_run_due_finalizers(); break;
    case SC_OP_TAKE_REVIVED: sc_run_take_revived(op->value); break;
    case SC_OP_ATTACH: sc_run_attach(op); break;
    case SC_OP_CHECK_TOTAL: sc_check_external_total(); break;
    case SC_OP_CHECK_PEAK: sc_check_memory(true); break;
    case SC_OP_CHECK_RETURNED: sc_check_memory(false); break;
    case SC_OP_CHECK_REUSE: sc_run_check_reuse(SC_COLLECT_MAJOR); break;
    case SC_OP_CHECK_MINOR_REUSE: sc_run_check_reuse(SC_COLLECT_MINOR); break;
    case SC_OP_RESET: sc_see_hidden_losses(); sc_worker.is_ending = true; break;
    default: run_setting(op);
    }
    /* clang-format on */
    return SC_STAY;
}

static bool applies(struct sc_op *op)
{
    const char *problem = sc_op_problem(op);
    if (sc_worker.channel->job.kind == SC_JOB_FUZZ &&
        sc_op_uses(op, &sc_worker.channel->job.avoided))
        problem = sc_not_offered;
    op->skipped = problem != NULL;
    if (!problem || sc_worker.channel->job.is_lenient ||
        (sc_worker.program.has_diverged && problem != sc_not_offered))
        return !problem;
    struct sc_error error;
    sc_refuse(&error, "cannot run '%s': %s", sc_op_format(&sc_worker.offer, op).text, problem);
    if (sc_worker.channel->job.kind != SC_JOB_CASE || problem == sc_empty_register)
        sc_fatal("%s:%u: %s", sc_worker.channel->job.source, op->line, error.text);
    sc_abandon_variant(error.text);
    return false;
}

static inline void scrub(void)
{
    if (sc_declared(SC_CONSERVATIVE))
        sc_scrub_stack();
}

static inline bool is_nested(void)
{
    return sc_model_stack(&sc_worker.model) || sc_model_top_hold(&sc_worker.model);
}

static bool only_reads(const struct sc_op *op)
{
    return op->kind == SC_OP_LOAD || op->kind == SC_OP_ALIAS || op->kind == SC_OP_DROP ||
           op->kind == SC_OP_AUDIT;
}

static inline int run_next(void)
{
    struct sc_channel *channel = sc_worker.channel;
    struct sc_op *op = &channel->journal[channel->progress.started++];
    sc_worker.model.now = channel->progress.started;
    sc_worker.collection = SC_RAN_NOTHING;
    if (!applies(op))
        return SC_STAY;
    channel->tally.operations++;
    channel->progress.harness_bytes = sc_harness_bytes();
    if (channel->job.narrates)
        sc_narrate_op(op);
    if (sc_op_forms[op->kind].collects || sc_worker.program.heap_limit)
        scrub();
    if (channel->progress.broke && !only_reads(op))
        channel->progress.is_exposed = true;
    int command = run(op);
    if (channel->job.narrates)
        sc_narrate_result(op);
    return command;
}

int sc_continue(void)
{
    const struct sc_progress *progress = &sc_worker.channel->progress;
    int command = SC_STAY;
    if (sc_benchmark.on_continue)
        return sc_benchmark.on_continue();
    sc_after_call();
    while (command == SC_STAY) {
        if (sc_worker.is_ending && is_nested()) {
            command = sc_unwind();
        } else if (sc_worker.is_ending) {
            scrub();
            sc_run_reset();
        } else if (progress->started < progress->written) {
            command = run_next();
        } else if (!sc_worker.refill()) {
            if (is_nested())
                sc_exit_worker(SC_WORKER_DONE);
            command = SC_FINISH;
        }
    }
    return command;
}

void sc_run_programs(bool (*refill)(void))
{
    sc_worker.refill = refill;
    sc_scrub_stack();
    sc_continue();
}
