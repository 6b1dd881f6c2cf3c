#include "supervisor/trials/controls.h"

#include <pthread.h>
#include <string.h>

/* Later states are better. */
enum state { NOT_OFFERED, UNSEEN, SEEN };

struct showing {
    const struct collector *collector;
    const char *name;
    enum state state;
    char reason[200];
};

static struct showing run_control(const struct collector *collector, const char *name,
                                  struct runner *runner)
{
    struct showing showing = {collector, name, UNSEEN, "the worker does not have it"};
    SC_EACH (entry, &collector->controls) {
        if (strcmp(basename(entry->name), name) != 0)
            continue;
        struct trial trial = {.collector = collector,
                              .definition = entry,
                              .origin = {.name = entry->name, .rule = entry->rule},
                              .order = SIZE_MAX / 4 + entry->index};
        trial_run_case(&trial, runner, 0);
        showing.state = trial.tally.conclusive          ? SEEN
                        : trial.outcome == OUTCOME_SKIP ? NOT_OFFERED
                                                        : UNSEEN;
        sc_set_text(showing.reason, "%s",
                    trial.outcome == OUTCOME_FAIL ? "it met a violation" : trial.reason);
    }
    static const char *const words[] = {"not offered", "unseen", "seen"};
    results_note_control(collector, name, words[showing.state]);
    return showing;
}

static struct showing show(const struct collector *collector, const char *name,
                           struct runner *runner)
{
    static SC_ARRAY(struct showing) showings;
    static pthread_mutex_t showing_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&showing_lock);
    size_t index = 0;
    while (index < showings.count && (showings.items[index].collector != collector ||
                                      strcmp(showings.items[index].name, name) != 0))
        index++;
    if (index == showings.count)
        sc_push(&showings, run_control(collector, name, runner));
    struct showing showing = showings.items[index];
    pthread_mutex_unlock(&showing_lock);
    return showing;
}

/* A collector may rely on either barrier, or be safe with just one of the two. */
static struct showing show_marking(const struct collector *collector, struct runner *runner)
{
    struct showing insertion = show(collector, "insertion", runner);
    struct showing deletion = show(collector, "deletion", runner);
    struct showing better = deletion.state > insertion.state ? deletion : insertion;
    if (better.state == SEEN)
        return better;
    struct showing both = show(collector, "insertion-and-deletion", runner);
    return both.state >= better.state ? both : better;
}

static struct showing show_minors(const struct collector *collector, struct runner *runner)
{
    struct showing showing = show(collector, "old-to-young", runner);
    return showing.state == NOT_OFFERED ? show(collector, "young-only", runner) : showing;
}

/* The first control that the trial depends on and that did not bite; else one that did. */
static struct showing weakest_control(const struct trial *trial, struct runner *runner)
{
    const struct collector *collector = trial->collector;
    const struct sc_case_entry *entry = trial->definition;
    uint32_t abilities = collector->offer.abilities;
    struct showing showing = show(collector, "sweep", runner);
    if (showing.state == SEEN &&
        (entry ? abilities & SC_GENERATIONS && strcmp(entry->rule, "barrier.old-to-young") == 0
               : trial->tally.minors > 0))
        showing = show_minors(collector, runner);
    if (showing.state == SEEN && entry && trial->tally.steps && abilities & SC_NEEDS_BARRIER)
        showing = show_marking(collector, runner);
    if (showing.state == SEEN && entry && entry->needs & (SC_MOVING | SC_COMPACTION) &&
        trial->tally.compactions)
        showing = show(collector, "compaction", runner);
    /* A runtime that keeps references on stacks of its own has no stack that it does not know. */
    if (showing.state == SEEN && entry && entry->needs & SC_THREADS && abilities & SC_HIDDEN_HOLDS)
        showing = show(collector, "unregistered-thread", runner);
    return showing;
}

static struct sc_error tell(const struct showing *showing)
{
    struct sc_error told = {""};
    if (showing->state != SEEN)
        sc_set_text(told.text, "the control '%s' %s: %s", showing->name,
                    showing->state == UNSEEN ? "showed nothing" : "cannot run", showing->reason);
    return told;
}

/* What a case is about, and the adapter gave it no way to see; or NULL. */
static const char *blind_spot(const struct trial *trial)
{
    const struct sc_case_entry *entry = trial->definition;
    uint32_t abilities = trial->collector->offer.abilities;
    if (entry->needs & (SC_MOVING | SC_COMPACTION) && !(abilities & SC_LOCATIONS))
        return "without the adapter's location(), no move can be seen";
    if (strcmp(entry->rule, "heap.intact") == 0 && trial->tally.unread)
        return "without the adapter's payload_intact(), no damage to a payload can be seen";
    if (strcmp(entry->rule, "sweep.garbage") == 0 && abilities & SC_RECLAMATION &&
        !trial->tally.watched)
        return "all of its objects are SC_UNWATCHED, so no leak can be seen";
    return NULL;
}

void controls_review(struct trial *trial, struct runner *runner)
{
    const struct sc_case_entry *entry = trial->definition;
    if (trial->outcome != OUTCOME_PASS)
        return;
    struct showing showing = weakest_control(trial, runner);
    if (showing.state != SEEN) {
        trial->lacks_control = showing.state == NOT_OFFERED;
        trial_end(trial, OUTCOME_INCONCLUSIVE, tell(&showing).text);
    } else if (entry && blind_spot(trial)) {
        trial->lacks_control = true;
        trial_end(trial, OUTCOME_INCONCLUSIVE, blind_spot(trial));
    } else if (entry && entry->needs & (SC_MOVING | SC_COMPACTION) && !trial->tally.moves) {
        trial_end(trial, OUTCOME_INCONCLUSIVE, "no object moved");
    }
}

struct sc_error controls_doubt(const struct collector *collector, bool ran_minors)
{
    struct runner *runner = runner_new();
    struct showing showing = weakest_control(
        &(struct trial){.collector = collector, .tally.minors = ran_minors}, runner);
    runner_free(runner);
    return tell(&showing);
}
