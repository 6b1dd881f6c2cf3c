#include "supervisor/trials/trial.h"

#include "base/random.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/mistakes.h"

#include <string.h>
#include <sys/param.h>

/* A case that has failed so often has told what it can. */
enum { MAX_UNEXPECTED_VARIANTS = 32 };

static const char *const outcome_names[] = {"none", "pass", "fail", "skip", "inconclusive"};

/* What the workers that died could not count for themselves. */
struct deaths {
    uint32_t expected, controls, unexpected;
};

/* Adds the trial to the results, or brings its entry up to date. */
static void publish(struct trial *trial)
{
    const struct sc_tally *tally = &trial->tally;
    if (trial->definition && trial->definition->is_control && trial->outcome != OUTCOME_FAIL)
        return;
    process_lock();
    if (!trial->entry) {
        trial->entry = json_object();
        trial->origin.violations = json_array();
        results_add(SECTION_CASES, trial->order, trial->entry);
    }
    json_t *entry = trial->entry;
    results_set_text(entry, "collector", trial->collector->spec);
    results_set_text(entry, "case", trial->origin.name);
    results_set_text(entry, "outcome", outcome_names[trial->outcome]);
    results_set_text(entry, "reason", trial->reason);
    results_set_text(entry, "summary", trial->definition ? trial->definition->summary : NULL);
    results_set_text(entry, "rule", trial->origin.rule);
    results_set_count(entry, "variants", tally->variants);
    results_set_count(entry, "conclusive", tally->conclusive);
    results_set(entry, "sampled", json_boolean(tally->variants && !tally->is_complete));
    results_set_count(entry, "expected_losses", tally->expected_losses);
    results_set_count(entry, "operations", tally->operations);
    results_set_count(entry, "collections", tally->collections);
    results_set_count(entry, "peak_rss_bytes", trial->peak_rss_bytes);
    results_set(entry, "cpu_s", json_real(trial->cpu_s));
    results_set_text(entry, "evidence",
                     trial->collector->offer.abilities & SC_RECLAMATION ? "reclamation events"
                                                                        : "read-back");
    if (!json_object_get(entry, "violations"))
        results_set(entry, "violations", trial->origin.violations);
    process_unlock();
}

void trial_end(struct trial *trial, enum outcome outcome, const char *reason)
{
    trial->outcome = outcome;
    sc_set_text(trial->reason, "%s", reason);
    publish(trial);
}

static void record_violation(struct trial *trial, struct runner *runner, struct incident *incident,
                             struct deaths *deaths)
{
    trial->origin.is_beside_the_point =
        trial->is_sought && !trial->is_sought(trial, runner, incident);
    if (trial->origin.is_beside_the_point)
        ledger_note_untested("%s met another violation than the one that it was saved for",
                             trial->origin.name);
    /* Published at once, so that an interrupt while shrinking loses nothing. */
    if (trial->outcome != OUTCOME_FAIL) {
        trial->outcome = OUTCOME_FAIL;
        trial->tally = runner_tally(runner);
        publish(trial);
    }
    bool is_policy = sc_finding_is_policy(&incident->finding);
    bool is_known = ledger_record(runner, incident, &trial->origin)->known;
    trial->has_defect |= !is_known && !is_policy;
    trial->has_known |= is_known;
    trial->has_unexpected |= !is_known;
    deaths->unexpected += !is_known;
}

/* Runs one worker, and returns whether the job needs another. */
static bool run_worker(struct trial *trial, struct runner *runner, struct deaths *deaths)
{
    const struct ending *ending = runner_run_or_exit(runner);
    trial->peak_rss_bytes = MAX(trial->peak_rss_bytes, ending->peak_rss_bytes);
    trial->cpu_s += ending->cpu_s;
    struct incident incident;
    enum blame blame = mistakes_assign_blame(runner, &incident);
    /* The variant comes first in the next worker, where it is clear whose fault it is. */
    runner->job.repeat = blame == BLAME_UNCLEAR && trial->definition;
    if (runner->job.repeat)
        return true;
    if (blame == BLAME_PROGRAM) {
        deaths->expected++;
        deaths->controls |= ending->progress.broke;
    } else if (blame == BLAME_UNCLEAR) {
        sc_set_text(trial->reason, "it went wrong after an earlier program's own mistake");
    } else if (blame != BLAME_NOBODY) {
        record_violation(trial, runner, &incident, deaths);
    }
    return trial->definition && ending->kind != ENDED_DONE && ending->kind != ENDED_HANG &&
           ending->kind != ENDED_OVER_LIMIT && ending->progress.started > 0 &&
           !(runner->job.needs_one_verdict && (deaths->expected || deaths->unexpected)) &&
           deaths->unexpected < MAX_UNEXPECTED_VARIANTS &&
           !(trial->has_unexpected && options.fails_fast);
}

static void explain_unseen_control(struct trial *trial, uint32_t unseen)
{
    static const char *const mistakes[] = {"a store without its barrier", "an unregistered stack",
                                           "unreported external memory"};
    unsigned control = (unsigned)__builtin_ctz(unseen);
    if (control < SC_MAX_PLACES)
        sc_set_text(trial->reason, "a pointer hidden from the place '%s' never lost its object",
                    sc_offer_name(&trial->collector->offer, SC_PLACE_NAMES, control));
    else
        sc_set_text(trial->reason, "%s never showed as a loss",
                    control - SC_MAX_PLACES < SC_COUNT(mistakes) ? mistakes[control - SC_MAX_PLACES]
                                                                 : "the program's own mistake");
}

static enum outcome decide(struct trial *trial)
{
    const struct sc_tally *tally = &trial->tally;
    uint32_t unseen = tally->controls_run & ~tally->controls_seen;
    if (trial->outcome == OUTCOME_FAIL)
        return OUTCOME_FAIL;
    if (!*trial->reason)
        sc_set_text(trial->reason, "%s", tally->wrong_tier);
    if (*trial->reason)
        return OUTCOME_INCONCLUSIVE;
    if (!tally->variants) {
        sc_set_text(trial->reason, "%s",
                    *tally->skipped_because ? tally->skipped_because : "no variant applies");
        return OUTCOME_SKIP;
    }
    uint64_t weight =
        trial->definition && trial->definition->is_random ? TRIAL_PROGRAMS_PER_VERDICT - 1 : 1;
    if (tally->conclusive && weight * tally->conclusive >= tally->inconclusive && !unseen)
        return OUTCOME_PASS;
    if (unseen)
        explain_unseen_control(trial, unseen);
    else if (tally->conclusive)
        sc_set_text(trial->reason, "%u of its programs were inconclusive, and only %u were not: %s",
                    tally->inconclusive, tally->conclusive, tally->inconclusive_because);
    else
        sc_set_text(trial->reason, "%s",
                    *tally->inconclusive_because ? tally->inconclusive_because
                                                 : "no variant came to a verdict");
    return OUTCOME_INCONCLUSIVE;
}

static void finish(struct trial *trial, const struct runner *runner, const struct deaths *deaths)
{
    trial->tally = runner_tally(runner);
    trial->tally.is_complete |= !trial->definition;
    trial->tally.expected_losses += deaths->expected;
    trial->tally.conclusive += deaths->expected;
    trial->tally.controls_run |= deaths->controls;
    trial->tally.controls_seen |= deaths->controls;
    trial->outcome = decide(trial);
    publish(trial);
}

void trial_run(struct trial *trial, struct runner *runner)
{
    struct deaths deaths = {0};
    while (run_worker(trial, runner, &deaths))
        continue;
    finish(trial, runner, &deaths);
}

/* Runs the case from its first variant, and adds to the tally. */
static void run_under(struct trial *trial, struct runner *runner, struct deaths *deaths,
                      uint32_t setting, uint32_t budget)
{
    runner_restart_choices(runner);
    runner->job.setting = setting;
    runner->job.budget = budget;
    while (run_worker(trial, runner, deaths))
        continue;
}

/* A case that passes with the default goes on, with a share of its variants, under one other
 * setting. That differs from case to case, so a run tries them all. */
static void run_under_settings(struct trial *trial, struct runner *runner, struct deaths *deaths,
                               uint32_t budget)
{
    enum { SHARE = 4 };
    const struct sc_offer *offer = &trial->collector->offer;
    const struct sc_case_entry *entry = trial->definition;
    uint32_t others = offer->limited_settings;
    if (!(entry->needs & SC_FIXED_LIMIT)) {
        run_under(trial, runner, deaths, 0, budget);
        struct sc_tally tally = runner_tally(runner);
        others = entry->is_control || trial->outcome == OUTCOME_FAIL || !tally.conclusive ||
                         tally.conclusive < tally.inconclusive
                     ? 0
                     : sc_other_settings(offer);
        others &= entry->needs & SC_AUTOMATIC ? UINT32_MAX : ~offer->automatic_settings;
        if (others && budget != UINT32_MAX) {
            uint64_t luck = sc_mix(words_hash(entry->name, strlen(entry->name)));
            budget = (uint32_t)((tally.variants + luck % SHARE) / SHARE);
            others = budget ? 1U << sc_bit_in_turn(others, luck / SHARE) : 0;
        }
    }
    bool is_complete = runner_tally(runner).is_complete || entry->needs & SC_FIXED_LIMIT;
    uint32_t inconclusive = runner_tally(runner).inconclusive;
    for (; others; others &= others - 1)
        run_under(trial, runner, deaths, sc_bit_in_turn(others, 0), budget);
    if (!(entry->needs & SC_FIXED_LIMIT)) /* only a violation there takes the pass away */
        runner->channel->tally.inconclusive = inconclusive;
    runner->channel->tally.is_complete = is_complete;
}

/* Each variant ends in a major. Controls stop at their first verdict, so they keep theirs. */
static uint32_t usual_budget(const struct sc_case_entry *entry, const struct sc_offer *offer)
{
    enum { SLOW_MICROSECONDS = 1000, FEWEST_VARIANTS = 16 };
    uint64_t budget = entry->budget ? entry->budget : SC_DEFAULT_BUDGET;
    if (offer->major_microseconds < SLOW_MICROSECONDS || budget >= SC_EVERY_VARIANT ||
        entry->is_control)
        return (uint32_t)budget;
    return (uint32_t)MAX(budget * SLOW_MICROSECONDS / 2 / offer->major_microseconds,
                         MIN(budget, FEWEST_VARIANTS));
}

void trial_run_case(struct trial *trial, struct runner *runner, uint32_t budget)
{
    const struct sc_case_entry *entry = trial->definition;
    uint32_t lacking = sc_lowest_bit(entry->needs & ~trial->collector->offer.abilities);
    if (lacking) {
        struct sc_error reason;
        sc_refuse(&reason, "needs %s",
                  sc_ability_name(lacking) ? sc_ability_name(lacking) : "more");
        trial_end(trial, OUTCOME_SKIP, reason.text);
        return;
    }
    runner_begin(runner, trial->collector, SC_JOB_CASE);
    runner->job.case_index = entry->index;
    if (entry->is_random) /* or each known defect would be met, and shrunk, over and over */
        runner->job.avoided = ledger_ingredients_to_avoid(trial->collector, false);
    runner->job.needs_one_verdict = entry->is_control;
    sc_set_text(runner->job.source, "%s", entry->file);
    struct deaths deaths = {0};
    run_under_settings(trial, runner, &deaths,
                       budget ? budget : usual_budget(entry, &trial->collector->offer));
    finish(trial, runner, &deaths);
}

void trial_close(const struct trial *trial)
{
    if (trial->outcome == OUTCOME_PASS || trial->outcome == OUTCOME_FAIL)
        ledger_note_judged(trial->collector, trial->origin.name);
    if (trial->outcome == OUTCOME_INCONCLUSIVE &&
        (options.is_strict || (process_is_bisecting() && !trial->definition)))
        ledger_note_untested("%s was inconclusive on %s: %s", trial->origin.name,
                             trial->collector->spec, trial->reason);
}

void trial_print(const struct trial *trial)
{
    static const enum colour colours[] = {DIM, GREEN, RED, DIM, YELLOW};
    bool is_known = trial->has_known && !trial->has_unexpected;
    terminal_print(is_known ? YELLOW : colours[trial->outcome], "%-13s",
                   is_known                                      ? "fail (known)"
                   : trial->has_unexpected && !trial->has_defect ? "fail (bound)"
                                                                 : outcome_names[trial->outcome]);
    printf("%s on %s", trial->origin.name, trial->collector->spec);
    if (trial->definition && trial->tally.variants)
        printf(", %u variant%s%s", trial->tally.variants, sc_plural(trial->tally.variants),
               trial->tally.is_complete ? "" : " of more");
    if (trial->tally.expected_losses)
        printf(", %u expected loss%s", trial->tally.expected_losses,
               trial->tally.expected_losses == 1 ? "" : "es");
    printf("%s%s\n", *trial->reason ? ": " : "", trial->reason);
}
