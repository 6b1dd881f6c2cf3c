#include "cli/controls.h"

#include "cli/process.h"
#include "cli/words.h"

#include <pthread.h>
#include <stdlib.h>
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

/* The first control that the trial depends on and that did not bite; else one that did. */
static struct showing weakest_control(const struct trial *trial, struct runner *runner)
{
    const struct collector *collector = trial->collector;
    const struct sc_case_entry *entry = trial->definition;
    uint32_t abilities = collector->offer.abilities;
    struct showing showing = show(collector, "sweep", runner);
    if (showing.state == SEEN && entry && abilities & SC_GENERATIONS &&
        strcmp(entry->rule, "barrier.old-to-young") == 0) {
        showing = show(collector, "old-to-young", runner);
        if (showing.state == NOT_OFFERED)
            showing = show(collector, "young-only", runner);
    }
    if (showing.state == SEEN && entry && trial->tally.steps && abilities & SC_NEEDS_BARRIER)
        showing = show_marking(collector, runner);
    if (showing.state == SEEN && entry && entry->needs & (SC_MOVING | SC_COMPACTION) &&
        trial->tally.compactions)
        showing = show(collector, "compaction", runner);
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

void controls_review(struct trial *trial, struct runner *runner)
{
    if (trial->outcome != OUTCOME_PASS)
        return;
    struct showing showing = weakest_control(trial, runner);
    if (showing.state != SEEN) {
        trial->lacks_control = showing.state == NOT_OFFERED;
        trial_end(trial, OUTCOME_INCONCLUSIVE, tell(&showing).text);
    } else if (trial->definition && trial->definition->needs & (SC_MOVING | SC_COMPACTION) &&
               !trial->tally.moves) {
        trial->lacks_control = !(trial->collector->offer.abilities & SC_LOCATIONS);
        trial_end(trial, OUTCOME_INCONCLUSIVE,
                  trial->lacks_control ? "without the adapter's location(), no move can be seen"
                                       : "no object moved");
    }
}

struct sc_error controls_doubt_sweep(const struct collector *collector)
{
    struct runner *runner = runner_new();
    struct showing showing = show(collector, "sweep", runner);
    runner_free(runner);
    return tell(&showing);
}
