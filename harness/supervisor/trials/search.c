#include "supervisor/trials/search.h"

#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/triage/mistakes.h"
#include "supervisor/trials/controls.h"

static void publish(const struct search *search)
{
    results_set_count(search->entry, "programs", search->programs);
    results_set_count(search->entry, "conclusive", search->conclusive);
    results_set_count(search->entry, "expected_losses", search->expected_losses);
    results_set_count(search->entry, "failed_programs", search->failures);
    results_set_count(search->entry, "operations", search->operations);
    results_set_count(search->entry, "collections", search->collections);
    results_set(search->entry, "cpu_s", json_real(search->cpu_s));
    results_set(search->entry, "wall_s", json_real(sc_now() - search->began_at));
    if (search->first_find_s > 0)
        results_set(search->entry, "first_find_s", json_real(search->first_find_s));
}

void search_open(struct search *search, const struct collector *collector, const char *name)
{
    static size_t opened;
    *search = (struct search){.collector = collector,
                              .origin = {.name = name, .violations = json_array()},
                              .entry = json_object(),
                              .began_at = sc_now()};
    results_set_text(search->entry, "collector", collector->spec);
    results_set_text(search->entry, "search", name);
    publish(search);
    results_set(search->entry, "violations", search->origin.violations);
    results_add(SECTION_SEARCHES, opened++, search->entry);
}

/* Returns the failures so far. */
static uint64_t account(struct search *search, const struct runner *runner,
                        const struct sc_tally *before, enum blame blame, double searched_s)
{
    struct sc_tally after = runner_tally(runner);
    process_lock();
    search->programs += after.variants - before->variants;
    search->conclusive += after.conclusive - before->conclusive;
    search->expected_losses +=
        after.expected_losses - before->expected_losses + (blame == BLAME_PROGRAM);
    search->operations += after.operations - before->operations;
    search->collections += after.collections - before->collections;
    search->ran_minors |= after.minors > 0;
    search->cpu_s += runner->ending.cpu_s;
    search->searched_s += runner->ending.wall_s;
    if (blame == BLAME_COLLECTOR && search->failures++ == 0)
        search->first_find_s = searched_s;
    uint64_t failures = search->failures;
    publish(search);
    process_unlock();
    return failures;
}

/* Each find of a known defect has to be shrunk. When that takes over, the search goes round them.
 */
static struct sc_ingredients ingredients_to_avoid(const struct search *search)
{
    process_lock();
    bool is_swamped = search->triage_s > search->searched_s / 3;
    process_unlock();
    return is_swamped ? ledger_ingredients_to_avoid(search->collector, true)
                      : (struct sc_ingredients){0};
}

/* Returns how long it took, if the defect was known. */
static double record(struct search *search, struct runner *runner, struct incident *incident)
{
    double began = sc_now();
    if (!ledger_record(runner, incident, &search->origin)->known)
        return 0;
    double spent_s = sc_now() - began;
    process_lock();
    search->known_failures++;
    search->triage_s += spent_s;
    process_unlock();
    return spent_s;
}

bool search_run(struct search *search, struct runner *runner, double *searched_s, double most_s,
                uint64_t most_failures)
{
    while (*searched_s < most_s && !pool_is_stopping()) {
        struct sc_tally before = runner_tally(runner);
        runner->job.deadline_s = sc_now() + most_s - *searched_s;
        runner->job.avoided = ingredients_to_avoid(search);
        const struct ending *ending = runner_run_or_exit(runner);
        *searched_s += ending->wall_s;
        struct incident incident;
        enum blame blame = mistakes_assign_blame(runner, &incident);
        if (account(search, runner, &before, blame, *searched_s) >= most_failures)
            pool_stop();
        /* Half of it counts, so that a defect which cannot be gone round still lets a search end.
         */
        if (blame == BLAME_COLLECTOR)
            *searched_s += record(search, runner, &incident) / 2;
        struct sc_tally after = runner_tally(runner);
        if (*after.inconclusive_because || *after.wrong_tier) {
            process_lock();
            sc_set_text(search->doubt, "%s",
                        *after.wrong_tier ? after.wrong_tier : after.inconclusive_because);
            search->has_wrong_tier |= *after.wrong_tier;
            process_unlock();
        }
        if (after.is_complete || ending->kind == ENDED_DONE || after.variants == before.variants)
            return after.is_complete;
    }
    return false;
}

void search_tell_progress(const struct search *search, char *line, size_t size)
{
    size_t found = json_array_size(search->origin.violations);
    sc_append_text(line, size, "%s: %lu programs, %lu operations, %zu distinct violation%s",
                   search->collector->spec, search->programs, search->operations, found,
                   sc_plural(found));
}

static void review(const struct search *search)
{
    const char *name = search->collector->spec;
    if (!search->programs)
        return;
    ledger_note_judged(search->collector, NULL);
    if (search->failures > search->known_failures)
        return;
    struct sc_error doubt = controls_doubt(search->collector, search->ran_minors);
    if (search->conclusive * TRIAL_PROGRAMS_PER_VERDICT < search->programs)
        ledger_note_untested("only %lu of %lu programs were conclusive on %s: %s",
                             search->conclusive, search->programs, name,
                             *search->doubt ? search->doubt : "the others met known failures");
    else if (search->has_wrong_tier)
        ledger_note_untested("%s: a call did not show that it ran in its tier (last doubt: %s)",
                             name, search->doubt);
    else if (*doubt.text)
        ledger_note_untested("%s: %s", name, doubt.text);
}

void search_close(struct search *search, const char *coverage)
{
    char line[512] = "";
    process_lock();
    results_set_text(search->entry, "coverage", coverage);
    publish(search);
    process_unlock();
    search_tell_progress(search, line, sizeof line);
    terminal_print(BOLD, "%s", line);
    printf("\n  %lu conclusive; %lu collections in %.1f s of CPU; %s\n", search->conclusive,
           search->collections, search->cpu_s, coverage);
    review(search);
}
