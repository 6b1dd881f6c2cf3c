/* Runs a case's variants.
 *
 * Some operations run deep inside the adapter, such as on a coroutine's stack. So that a case can
 * still be a straight list of steps, it runs on a stack of its own, which never has a heap pointer
 * on it, and only queues operations for the engine. */
#include "base/asan.h"
#include "sources/cases/mutator.h"
#include "sources/generator/generator.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { CASE_STACK_BYTES = 1 << 20 };

/* Mapped, since a saved register on a stack or in static data could be taken for a root. */
struct variants {
    struct sc_mutator mutator; /* first, so that it leads to the rest */
    struct sc_channel *channel;
    struct sc_choice_tree *choices;
    bool is_in_variant;
    uint64_t attempts;
    struct sc_generator *generator; /* NULL until a variant is a random program */
    ucontext_t case_side, engine_side;
    struct sc_extent engine_stack; /* which may be a coroutine's */
    char stack[CASE_STACK_BYTES];
};

void sc_wait(struct sc_mutator *m)
{
    struct variants *variants = (struct variants *)m;
    if (variants->channel->progress.started >= variants->channel->progress.written)
        return;
    sc_asan_depart(variants->engine_stack);
    swapcontext(&variants->case_side, &variants->engine_side);
    sc_asan_arrive(&variants->engine_stack);
}

__attribute__((noreturn)) static void leave_case(struct sc_mutator *m)
{
    struct variants *variants = (struct variants *)m;
    variants->is_in_variant = false;
    sc_asan_depart(variants->engine_stack);
    setcontext(&variants->engine_side);
    __builtin_unreachable();
}

static void abandon(void *state, const char *reason)
{
    struct variants *variants = state;
    struct sc_channel *channel = variants->channel;
    sc_set_text(channel->tally.skipped_because, "%s", reason);
    variants->is_in_variant = false;
    channel->progress.written = channel->progress.started;
    if (channel->progress.program_start == channel->progress.started) {
        channel->tally.variants--;
        return;
    }
    variants->mutator.engine->counts.is_skipped = true;
    sc_emit(variants->mutator.engine, (struct sc_op){.kind = SC_OP_RESET});
}

void sc_skip(struct sc_mutator *m, const char *reason)
{
    abandon(m, reason);
    leave_case(m);
}

void sc_inconclusive(struct sc_mutator *m, const char *reason)
{
    sc_doubt(m->model, reason);
    sc_emit_program_end(m->engine);
    leave_case(m);
}

void sc_play_random_program(struct sc_mutator *m, uint32_t number, uint32_t work)
{
    struct variants *variants = (struct variants *)m;
    if (!variants->generator)
        variants->generator = sc_generator_new(m->engine);
    struct sc_choices choices = {.random_state = sc_mix(sc_mix(m->offer->setting) + number)};
    sc_generator_start(
        variants->generator, choices,
        (struct sc_plan){.theme = work ? SC_COUNTS : SC_SMALL_PROGRAM, .work = work});
    leave_case(m);
}

struct sc_mutator *sc_at(struct sc_mutator *m, const char *file, unsigned line)
{
    if (file == m->definition->file || strcmp(file, m->definition->file) == 0)
        m->line = line;
    return m;
}

void sc_submit(struct sc_mutator *m, struct sc_op op)
{
    if (m->preempts_next) {
        sc_submit_preempted(m, op);
        return;
    }
    uint32_t lacking = sc_op_forms[op.kind].needs & ~m->model->program.declares;
    if (lacking) {
        struct sc_phrase reason;
        sc_set_text(reason.text, "needs %s", sc_ability_name(sc_lowest_bit(lacking)));
        sc_skip(m, reason.text);
    }
    op.line = m->line;
    if (!sc_op_is_well_formed(m->offer, &op))
        sc_fatal("%s:%u: '%s' is out of range", m->definition->file, m->line,
                 sc_op_format(m->offer, &op).text);
    sc_emit(m->engine, op);
}

uint32_t sc_pick(struct sc_mutator *m, uint32_t count, const char *if_none)
{
    if (count == 0)
        sc_skip(m, if_none);
    return sc_choose(((struct variants *)m)->choices, count);
}

void sc_limit_last_choice(struct sc_mutator *m, uint32_t count)
{
    sc_choices_limit(((struct variants *)m)->choices, count);
}

static void enter_case(struct variants *variants)
{
    sc_asan_arrive(&variants->engine_stack);
    variants->mutator.definition->run(&variants->mutator);
    sc_emit_program_end(variants->mutator.engine);
    leave_case(&variants->mutator);
}

/* Counted rather than timed, so that the sample is the same on every machine. */
static bool is_budget_spent(const struct variants *variants, uint64_t budget)
{
    enum { SKIPS_PER_VARIANT = 16, SLOW_STEPS_PER_VARIANT = 2, FEWEST_VARIANTS = 16 };
    enum { INSTRUCTIONS_PER_VARIANT = 32 };
    const struct sc_tally *tally = &variants->channel->tally;
    const struct sc_job *job = &variants->channel->job;
    uint64_t run = tally->variants - job->variants_before;
    if (variants->mutator.offer->abilities & SC_SLOW_STEPS && run >= FEWEST_VARIANTS &&
        tally->steps - job->steps_before >= budget * SLOW_STEPS_PER_VARIANT)
        return true;
    if (variants->mutator.offer->has_long_calls && run >= FEWEST_VARIANTS &&
        tally->stepped - job->stepped_before >= budget * INSTRUCTIONS_PER_VARIANT)
        return true;
    return run >= budget || variants->attempts >= budget * SKIPS_PER_VARIANT + SC_DEFAULT_BUDGET;
}

static bool choose_next_variant(struct variants *variants)
{
    const struct sc_job *job = &variants->channel->job;
    struct sc_tally *tally = &variants->channel->tally;
    if (job->repeat && variants->attempts == 0) {
        sc_choices_rewind(variants->choices);
        return true;
    }
    sc_retire_if_due(variants->mutator.engine);
    tally->is_complete = !sc_choices_advance(variants->choices);
    if (tally->is_complete || (job->needs_one_verdict && tally->conclusive) ||
        is_budget_spent(variants, job->budget))
        return false;
    tally->variants++;
    return true;
}

static bool refill(void *state)
{
    struct variants *variants = state;
    struct sc_mutator *m = &variants->mutator;
    if (variants->generator && variants->generator->is_in_program) {
        sc_generate(variants->generator);
        return true;
    }
    if (!variants->is_in_variant) {
        if (!choose_next_variant(variants))
            return false;
        variants->attempts++;
        variants->is_in_variant = true;
        *m = (struct sc_mutator){m->engine, m->offer, m->model, .definition = m->definition};
        variants->case_side.uc_stack =
            (stack_t){.ss_sp = variants->stack, .ss_size = CASE_STACK_BYTES};
        /* On 64-bit Linux, glibc passes a whole pointer. */
        makecontext(&variants->case_side, (void (*)(void))enter_case, 1, variants);
    }
    sc_asan_depart((struct sc_extent){variants->stack, CASE_STACK_BYTES});
    swapcontext(&variants->engine_side, &variants->case_side);
    sc_asan_arrive(NULL);
    return true;
}

/* On its own, since the compiler takes getcontext to return twice. */
__attribute__((noinline)) static void prepare_context(ucontext_t *context)
{
    getcontext(context);
}

void sc_run_case(struct sc_engine *engine, uint32_t index)
{
    struct variants *variants =
        mmap(NULL, sizeof *variants, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (variants == MAP_FAILED)
        sc_fatal("cannot make a stack for the case");
    prepare_context(&variants->case_side);
    const struct sc_case *definition = sc_case_at(index);
    variants->mutator =
        (struct sc_mutator){engine, &engine->offer, &engine->model, .definition = definition};
    variants->channel = engine->channel;
    variants->choices = sc_channel_choices(engine->channel, engine->channel->job.capacity);
    engine->watches_moves =
        engine->adapter.location && definition->needs & (SC_MOVING | SC_COMPACTION);
    sc_run_programs(engine, (struct sc_source){refill, abandon, variants});
    sc_asan_forget_frames((struct sc_extent){variants->stack, CASE_STACK_BYTES});
    free(variants->generator);
    engine->channel->job.is_lenient = false;
    munmap(variants, sizeof *variants);
}
