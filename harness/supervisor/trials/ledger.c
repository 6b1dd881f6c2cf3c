#include "supervisor/trials/ledger.h"

#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/triage.h"
#include "supervisor/trials/story.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thoroughly broken collector shows hundreds of bugs. Once it has had its share of shrinking,
 * each further one gets little. */
static const double bug_shrinking_s = 5, collector_shrinking_s = 20, least_shrinking_s = 0.5;

/* A find like one that has so often been new is counted with it, without a look at the list. */
enum { OFTEN = 32, MOST_KEPT_OPS = 1 << 16 };
enum { MAX_ATTEMPTS = 4 }; /* to shrink one bug, each from another incident */

struct account {
    const struct collector *collector;
    known_list known;
    double shrinking_s;
    bool was_judged;
};

static SC_ARRAY(struct account) accounts;
static bug_list bugs;
static strings untested;

static struct account *account_of(const struct collector *collector)
{
    struct account *account = accounts.items;
    while (account->collector != collector)
        account++;
    return account;
}

static bool fits_some_collector(const struct known_entry *misfit)
{
    SC_EACH (account, &accounts)
        SC_EACH (entry, &account->known)
            if (!entry->misfit && entry->line == misfit->line && !strcmp(entry->file, misfit->file))
                return true;
    return false;
}

static void review_entries(const struct account *account)
{
    const struct known_entry *first = NULL;
    unsigned too_wide = 0;
    SC_EACH (entry, &account->known) {
        if (entry->misfit && !fits_some_collector(entry))
            process_fail("%s:%u: %s", entry->file, entry->line, entry->misfit);
        if (!entry->misfit && known_is_too_wide(entry) && too_wide++ == 0)
            first = entry;
    }
    if (first)
        terminal_print(
            YELLOW,
            "%s:%u: this entry has neither a witness nor a case, so it excuses nothing (%u such in "
            "all). The report of a violation ends with an entry that does.\n",
            first->file, first->line, too_wide);
}

void ledger_open(const collectors *used)
{
    SC_EACH (collector, used) {
        struct account account = {.collector = *collector};
        struct sc_error error;
        char *own = words_format("%s.known-failures", (*collector)->path);
        const char *path = options.known_failures ? options.known_failures : own;
        if ((path != own || access(own, F_OK) == 0) &&
            !known_read(&account.known, path, *collector, &error))
            process_fail("%s", error.text);
        free(own);
        sc_push(&accounts, account);
    }
    SC_EACH (account, &accounts)
        review_entries(account);
    results_open(used);
}

static bool is_like(const struct incident *incident, const struct bug *bug)
{
    if (incident->crash.place || bug->incident.crash.place)
        return incident_shares_stack(incident, &bug->incident);
    return sc_finding_is_like(&incident->finding, &bug->finding) &&
           incident->hang.place == bug->incident.hang.place;
}

static struct bug *find_bug(const struct incident *incident, const struct known_entry *known,
                            const struct origin *origin)
{
    const struct sc_signature *signature = &incident->finding.signature;
    bool is_apart = origin->stands_alone || (sc_signature_is_bare(signature) &&
                                             !incident->hang.place && !incident->crash.place);
    if (is_apart && !json_array_size(origin->violations))
        return NULL; /* saves a search for each of thousands of failing traces */
    SC_EACH (bug, &bugs)
        if ((*bug)->collector == incident->collector && (*bug)->known == known &&
            is_like(incident, *bug) &&
            (!is_apart || (*bug)->origin.violations == origin->violations))
            return *bug;
    return NULL;
}

static void publish(const struct bug *bug, const struct sighting *sighting)
{
    json_object_clear(sighting->json);
    story_to_json(bug, sighting->json);
    json_object_set_new(sighting->json, "count", json_integer((json_int_t)sighting->count));
}

static void add_sighting(struct bug *bug, const struct origin *origin)
{
    SC_EACH (sighting, &bug->sightings) {
        if (sighting->violations != origin->violations)
            continue;
        json_integer_set(json_object_get(sighting->json, "count"), (json_int_t)++sighting->count);
        return;
    }
    struct sighting sighting = {origin->name, origin->violations, json_object(), 1};
    json_array_append_new(origin->violations, sighting.json);
    sc_push(&bug->sightings, sighting);
    publish(bug, &sighting);
}

/* Makes this incident the one that stands for the bug. */
static void adopt(struct bug *bug, const struct incident *incident)
{
    bug->finding = incident->finding;
    if (!*bug->finding.rule && bug->origin.rule)
        sc_set_text(bug->finding.rule, "%s", bug->origin.rule);
    stack_tell(&incident->hang.stack, &bug->finding);
    stack_tell(&incident->crash.stack, &bug->finding);
    bug->op_count = incident->ops.count;
    incident_free(&bug->incident);
    incident_copy(&bug->incident, incident);
    if (bug->op_count > MOST_KEPT_OPS)
        incident_free(&bug->incident);
    const char *kind = sc_violation_name(bug->finding.signature.kind);
    char *comment = words_format("%s: %s%s", kind, bug->finding.message,
                                 bug->shrinkage.is_minimal ? LEDGER_MINIMAL_MARK : "");
    char *replaced = bug->trace;
    bug->trace =
        results_save_trace(bug->collector, kind, comment, incident->source, &incident->ops);
    if (replaced)
        results_release_trace(replaced);
    free(replaced);
    free(comment);
    SC_EACH (sighting, &bug->sightings)
        publish(bug, sighting);
}

/* How long the new bug may be shrunk for; 0 for not at all. */
static double shrinking_allowed(const struct bug *bug, const struct incident *incident)
{
    if (!options.shrinks || (bug->known && bug->shrinkage.tries))
        return 0;
    if (bug->known && bug->origin.is_case && !incident->hang.place)
        return 0;
    /* Only to confirm that a worker fills the memory takes seconds, so one of a kind has to do. */
    SC_EACH (other, &bugs)
        if (incident->is_hang_or_limit && !incident->hang.place && *other != bug &&
            (*other)->collector == bug->collector &&
            sc_signature_equals(&(*other)->finding.signature, &bug->finding.signature))
            return 0;
    bool is_spent = account_of(bug->collector)->shrinking_s > collector_shrinking_s;
    return is_spent ? least_shrinking_s : bug_shrinking_s;
}

/* A later incident can be a far better start than the first. */
static bool promises_more(const struct bug *bug, const struct incident *incident)
{
    return 2 * (incident->ops.count - incident->program_start) <= bug->op_count &&
           (!incident->is_hang_or_limit || incident->hang.place);
}

static bool is_better(const struct bug *bug, const struct incident *incident,
                      const struct shrinkage *shrinkage)
{
    if (bug->shrinkage.tries && !bug->shrinkage.repeats != !shrinkage->repeats)
        return shrinkage->repeats;
    return !bug->shrinkage.tries || incident->ops.count < bug->op_count;
}

/* The unshrunk trace has been saved already, so that an interrupt loses no find. */
static void shrink_bug(struct runner *runner, struct bug *bug, struct incident *incident,
                       const struct origin *origin, double seconds)
{
    struct shrinkage shrinkage =
        shrink(runner_spare(runner), incident, &(struct shrink_goal){.seconds = seconds});
    process_lock();
    account_of(bug->collector)->shrinking_s += shrinkage.spent_s;
    if (is_better(bug, incident, &shrinkage)) {
        bug->shrinkage = shrinkage;
        bug->origin = *origin;
        adopt(bug, incident);
    }
    process_unlock();
}

static bool is_often_new(const struct incident *incident, const struct origin *origin)
{
    uint64_t count = 0;
    process_lock();
    const struct bug *bug = find_bug(incident, NULL, origin);
    /* An entry may be for just one of the cases or signatures that share a stack. */
    if (bug && !sc_signature_equals(&incident->finding.signature, &bug->finding.signature))
        bug = NULL;
    for (size_t i = 0; bug && i < bug->sightings.count; i++)
        if (!incident->crash.place || bug->sightings.items[i].violations == origin->violations)
            count += bug->sightings.items[i].count;
    process_unlock();
    return count >= OFTEN;
}

/* What triage has shrunk stands for the find, since the whole may also hold a known defect. */
static struct triage look_up(struct runner *runner, struct incident *incident,
                             const struct origin *origin)
{
    known_list *list = &account_of(incident->collector)->known;
    if (!list->count || is_often_new(incident, origin))
        return (struct triage){0};
    struct incident shrunk;
    incident_copy(&shrunk, incident);
    struct triage triage =
        triage_find(list, runner_spare(runner), &shrunk, origin->is_case ? origin->name : NULL);
    incident_free(options.shrinks ? incident : &shrunk);
    if (options.shrinks)
        *incident = shrunk;
    if (!options.shrinks || !triage.known)
        triage.shrinkage = (struct shrinkage){0};
    return triage;
}

const struct bug *ledger_record(struct runner *runner, struct incident *incident,
                                const struct origin *origin)
{
    double seconds = 0;
    struct triage triage = look_up(runner, incident, origin);
    const struct known_entry *known = triage.known;
    process_lock();
    struct bug *bug = find_bug(incident, known, origin);
    if (!bug) {
        bug = words_allocate(1, sizeof *bug);
        *bug = (struct bug){.collector = incident->collector,
                            .known = known,
                            .origin = *origin,
                            .shrinkage = triage.shrinkage,
                            .near_miss = triage.near_miss};
        sc_push(&bugs, bug);
        adopt(bug, incident);
        seconds = shrinking_allowed(bug, incident);
    } else if (bug->attempts < MAX_ATTEMPTS && promises_more(bug, incident)) {
        seconds = shrinking_allowed(bug, incident);
    }
    bug->attempts += seconds > 0;
    add_sighting(bug, origin);
    process_unlock();
    if (!known && options.fails_fast)
        pool_stop();
    if (seconds > 0)
        shrink_bug(runner, bug, incident, origin, seconds);
    incident_free(incident);
    return bug;
}

void ledger_note_judged(const struct collector *collector, const char *name)
{
    process_lock();
    struct account *account = account_of(collector);
    account->was_judged = true;
    SC_EACH (entry, &account->known)
        entry->was_tested |= name && entry->case_name && strcmp(entry->case_name, name) == 0;
    process_unlock();
}

void ledger_try_witnesses(const struct collector *collector)
{
    struct runner *runner = runner_new();
    SC_EACH (entry, &account_of(collector)->known)
        if (entry->witness.ops.count && entry->is_confirmed && !entry->misfit)
            witness_holds(&entry->witness, runner, collector, entry->kinds);
    runner_free(runner);
}

struct sc_ingredients ledger_ingredients_to_avoid(const struct collector *collector,
                                                  bool only_shown)
{
    return triage_ingredients_to_avoid(&account_of(collector)->known, only_shown);
}

void ledger_add_untested(char *message)
{
    process_lock();
    sc_push(&untested, message);
    process_unlock();
}

/* NULL if the entry is not stale. */
static char *why_stale(const struct known_entry *entry, const char *collector)
{
    const struct witness *witness = &entry->witness;
    if (entry->misfit || !entry->is_confirmed)
        return NULL;
    if (*witness->problem)
        return words_format("on %s the witness %s", collector, witness->problem);
    if (!witness->ops.count && entry->was_tested && !entry->was_shown)
        return words_format("%s passed %s without showing it", collector, entry->case_name);
    return NULL;
}

static json_t *find_stale_entries(void)
{
    json_t *stale = json_array();
    SC_EACH (account, &accounts) {
        SC_EACH (entry, &account->known) {
            char *why = why_stale(entry, account->collector->spec);
            if (!why)
                continue;
            char *message = words_format("%s:%u: %s", entry->file, entry->line, why);
            json_array_append_new(stale, json_pack("{s:o, s:o, s:i, s:o}", "collector",
                                                   results_string(account->collector->spec), "file",
                                                   results_string(entry->file), "line", entry->line,
                                                   "message", results_string(message)));
            free(message);
            free(why);
        }
    }
    return stale;
}

/* Without -c, a case may well suit only some of the collectors. A shard leaves it to the merge. */
static void note_unjudged_collectors(void)
{
    json_t *shard = json_object_get(results_document(), "shard"), *unjudged = json_array();
    bool any_was_judged = false,
         is_each_asked_for = options.collectors.count || strcmp(options.command, "run") != 0;
    SC_EACH (account, &accounts)
        any_was_judged |= account->was_judged;
    SC_EACH (account, &accounts) {
        if (account->was_judged ||
            (any_was_judged && !is_each_asked_for && !process_is_bisecting()))
            continue;
        if (!shard)
            ledger_note_untested("nothing was judged on %s", account->collector->spec);
        else if (is_each_asked_for)
            json_array_append_new(unjudged, results_string(account->collector->spec));
    }
    if (shard)
        json_object_set(shard, "unjudged", unjudged);
    json_decref(unjudged);
}

static int exit_status(bool has_stale_entries)
{
    SC_EACH (bug, &bugs)
        if (!(*bug)->known && !(*bug)->origin.is_beside_the_point)
            return STATUS_UNEXPECTED;
    /* To a bisection, a bug that is not there is no regression. */
    if (process_is_bisecting())
        return untested.count ? STATUS_CANNOT_TEST : STATUS_OK;
    return untested.count || has_stale_entries ? STATUS_UNEXPECTED : STATUS_OK;
}

static void print_problems(const char *label, const json_t *problems, const char *advice)
{
    enum { TOLD = 10 };
    size_t count = json_array_size(problems);
    for (size_t i = 0; i < count && (i < TOLD || options.is_verbose); i++) {
        terminal_print(RED, "%s%s: ", i ? "" : "\n", label);
        printf("%s%s\n", json_string_value(json_object_get(json_array_get(problems, i), "message")),
               advice);
    }
    if (count > TOLD && !options.is_verbose)
        printf("and %zu more; --verbose tells them all\n", count - TOLD);
}

int ledger_close(bool is_complete)
{
    process_lock();
    if (is_complete)
        note_unjudged_collectors();
    json_t *stale = find_stale_entries(), *gaps = json_array();
    SC_EACH (message, &untested)
        json_array_append_new(gaps, json_pack("{s:o}", "message", results_string(*message)));
    int status = exit_status(json_array_size(stale) > 0);
    json_object_set_new(results_document(), "stale", stale);
    json_object_set_new(results_document(), "untested", gaps);
    process_unlock();
    results_close(is_complete, status);

    story_print_all(&bugs);
    print_problems("stale entry", stale, "; remove the entry, or narrow its versions");
    print_problems("untested", gaps, "");
    print_problems("also in this folder", json_object_get(results_document(), "displaced"),
                   "; 'report --check' fails until it has passed");
    terminal_print(status == STATUS_OK ? GREEN : RED, "\n%s",
                   status == STATUS_OK ? "All as expected." : "FAILED.");
    printf(" %sResults are in %s/results.json\n", is_complete ? "" : "The run stopped early. ",
           options.out);
    return status;
}
