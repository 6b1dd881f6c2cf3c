/* Runs a case's variants.
 *
 * A case reads as one flat story, although its operations run inside holds and on coroutines. So it
 * is told on a stack of its own, which never has a heap pointer on it, and only queues operations
 * for the interpreter. */
#include "common/asan.h"
#include "explore/mutator.h"

#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { STORY_STACK_BYTES = 1 << 20 };

/* Mapped, since a saved register in static data could be taken for a root. */
static struct {
    char stack[STORY_STACK_BYTES];
    ucontext_t story, interpreter;
    struct sc_extent interpreter_stack; /* which may be a coroutine's */
} * sides;

static struct sc_mutator mutator;
static bool is_in_variant;
static uint64_t attempts;

static struct sc_channel *channel(void)
{
    return sc_worker.channel;
}

void sc_wait(void)
{
    if (channel()->progress.started >= channel()->progress.written)
        return;
    sc_asan_depart(sides->interpreter_stack);
    swapcontext(&sides->story, &sides->interpreter);
    sc_asan_arrive(&sides->interpreter_stack);
}

__attribute__((noreturn)) static void leave_story(void)
{
    is_in_variant = false;
    sc_asan_depart(sides->interpreter_stack);
    setcontext(&sides->interpreter);
    __builtin_unreachable();
}

__attribute__((noreturn)) static void end_variant(void)
{
    sc_emit_program_end();
    leave_story();
}

void sc_abandon_variant(const char *reason)
{
    struct sc_progress *progress = &channel()->progress;
    sc_set_text(channel()->tally.skipped_because, "%s", reason);
    is_in_variant = false;
    progress->written = progress->started;
    if (progress->program_start == progress->started) {
        channel()->tally.variants--;
        return;
    }
    sc_worker.program.is_skipped = true;
    sc_emit((struct sc_op){.kind = SC_OP_RESET});
}

void sc_skip(struct sc_mutator *m, const char *reason)
{
    (void)m;
    sc_abandon_variant(reason);
    leave_story();
}

void sc_inconclusive(struct sc_mutator *m, const char *reason)
{
    (void)m;
    sc_set_inconclusive(reason);
    end_variant();
}

struct sc_mutator *sc_at(struct sc_mutator *m, const char *file, unsigned line)
{
    if (file == m->definition->file || strcmp(file, m->definition->file) == 0)
        m->line = line;
    return m;
}

void sc_submit(struct sc_mutator *m, struct sc_op op)
{
    uint32_t lacking = sc_op_forms[op.kind].needs & ~sc_worker.program.declares;
    if (lacking) {
        struct sc_phrase reason;
        sc_set_text(reason.text, "needs %s", sc_ability_name(sc_lowest_bit(lacking)));
        sc_skip(m, reason.text);
    }
    op.line = m->line;
    if (!sc_op_is_well_formed(&sc_worker.offer, &op))
        sc_fatal("%s:%u: '%s' is out of range", m->definition->file, m->line,
                 sc_op_format(&sc_worker.offer, &op).text);
    sc_emit(op);
}

uint32_t sc_pick(struct sc_mutator *m, uint32_t count, const char *if_none)
{
    if (count == 0)
        sc_skip(m, if_none);
    return sc_choose(sc_choices(), count);
}

static void tell_story(void)
{
    sc_asan_arrive(&sides->interpreter_stack);
    mutator.definition->run(&mutator);
    end_variant();
}

/* Counted rather than timed, so that the sample is the same on every machine. */
static bool is_budget_spent(const struct sc_tally *tally, uint64_t budget)
{
    enum { SKIPS_PER_VARIANT = 16, SLOW_STEPS_PER_VARIANT = 2, FEWEST_VARIANTS = 16 };
    if (sc_worker.offer.abilities & SC_SLOW_STEPS && tally->variants >= FEWEST_VARIANTS &&
        tally->steps >= budget * SLOW_STEPS_PER_VARIANT)
        return true;
    return tally->variants >= budget || attempts >= budget * SKIPS_PER_VARIANT + SC_DEFAULT_BUDGET;
}

static bool choose_next_variant(void)
{
    struct sc_tally *tally = &channel()->tally;
    if (channel()->job.repeat && attempts == 0) {
        sc_choices_rewind(sc_choices());
        return true;
    }
    sc_retire_if_due();
    tally->is_complete = !sc_choices_advance(sc_choices());
    if (tally->is_complete || (channel()->job.needs_one_verdict && tally->conclusive) ||
        is_budget_spent(tally, channel()->job.budget))
        return false;
    tally->variants++;
    return true;
}

static bool refill(void)
{
    if (!is_in_variant) {
        if (!choose_next_variant())
            return false;
        attempts++;
        is_in_variant = true;
        mutator = (struct sc_mutator){.definition = mutator.definition};
        sides->story.uc_stack = (stack_t){.ss_sp = sides->stack, .ss_size = sizeof sides->stack};
        makecontext(&sides->story, tell_story, 0);
    }
    sc_asan_depart((struct sc_extent){sides->stack, sizeof sides->stack});
    swapcontext(&sides->interpreter, &sides->story);
    sc_asan_arrive(NULL);
    return true;
}

void sc_run_case(uint32_t index)
{
    if (!sides)
        sides =
            mmap(NULL, sizeof *sides, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sides == MAP_FAILED || getcontext(&sides->story) != 0)
        sc_fatal("cannot make a stack for the case");
    mutator.definition = sc_case_at(index);
    sc_worker.watches_moves =
        sc_worker.adapter.location && mutator.definition->needs & (SC_MOVING | SC_COMPACTION);
    attempts = 0;
    sc_run_programs(refill);
}
