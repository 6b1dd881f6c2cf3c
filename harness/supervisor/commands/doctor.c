/* sweepcheck doctor: tests the adapter before the collector is blamed. */
#include "supervisor/commands/doctor.h"

#include "supervisor/commands/commands.h"
#include "supervisor/doctor/checks.h"
#include "supervisor/process/pool.h"
#include "supervisor/system/process.h"
#include "supervisor/system/terminal.h"
#include "supervisor/trials/controls.h"
#include "supervisor/trials/trial.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CHECKS = 1000, EXTRA_MAJORS = 8, LABEL_WIDTH = 9, TEXT_WIDTH = 90 };

static const struct subject_kind {
    enum sc_name_kind names;
    const char *word;
} subject_kinds[] = {
    [EACH_SHAPE] = {SC_SHAPE_NAMES, "shape"},
    [EACH_PATH] = {SC_PATH_NAMES, "path"},
    [EACH_PLACE] = {SC_PLACE_NAMES, "place"},
    [EACH_MODE] = {SC_MODE_NAMES, "mode"},
};

/* One check on one collector. */
struct exam {
    const struct check *check;
    struct runner *runner;
    struct trial trial; /* its reason is what the first mistake showed */
    unsigned checked, mistakes;
    bool is_blocked;
    char wrong[400], known[400], incomplete[400]; /* subjects */
    char doubt[128];                              /* why a program that went right showed nothing */
    const char *replay;
};

static const struct sc_offer *offer_of(const struct exam *exam)
{
    return &exam->trial.collector->offer;
}

static unsigned count_subjects(const struct exam *exam)
{
    enum subjects subjects = exam->check->subjects;
    if ((offer_of(exam)->abilities & exam->check->needs) != exam->check->needs)
        return 0;
    return subjects == ONCE ? 1 : sc_offer_count(offer_of(exam), subject_kinds[subjects].names);
}

/* Replays the programs for a range of subjects in one worker. Returns how many have one. */
static unsigned replay(struct exam *exam, probe_writer *write, unsigned first, unsigned end)
{
    struct probe probe = {.offer = offer_of(exam), .text = exam->check->text};
    unsigned count = 0;
    for (probe.subject = first; probe.subject < end; probe.subject++) {
        size_t before = probe.ops.count;
        write(&probe);
        count += probe.ops.count > before;
    }
    if (count) {
        runner_begin_replay(exam->runner, exam->trial.collector, &probe.ops);
        exam->runner->job.is_lenient = true;
        exam->runner->job.extra_majors = exam->check->flags & PATIENT ? EXTRA_MAJORS : 0;
        runner_run_or_exit(exam->runner);
        exam->runner->ops = NULL;
        struct sc_tally tally = runner_tally(exam->runner);
        if (!tally.conclusive && *tally.inconclusive_because)
            sc_set_text(exam->doubt, "%s", tally.inconclusive_because);
    }
    free(probe.ops.items);
    return count;
}

static bool passed_over_any(const struct runner *runner)
{
    for (uint32_t i = 0; i < runner->ending.progress.started; i++)
        if (*(const uint8_t *)&runner->channel->journal[i].skipped)
            return true;
    return false;
}

/* After the program's own mistake, the worker's death is a loss like any other. */
static bool met_violation(const struct exam *exam)
{
    enum blame blame = incident_blame(&exam->runner->ending);
    return blame != BLAME_NOBODY && (blame == BLAME_COLLECTOR || exam->check->expects != A_LOSS);
}

static bool went_right(const struct exam *exam)
{
    struct sc_tally tally = runner_tally(exam->runner);
    const struct sc_progress *progress = &exam->runner->ending.progress;
    /* How well a collector paces itself is for the cases to say. */
    if (exam->check->expects == A_TRIGGER && progress->finding.signature.kind == SC_MEMORY_BOUND)
        return tally.collections;
    if (met_violation(exam))
        return false;
    switch (exam->check->expects) {
    case CONCLUSIVE:
        return tally.conclusive;
    case RIGHT_TIERS:
        return !*tally.wrong_tier;
    case A_SWEEP:
        return tally.reclaimed_by_steps;
    case A_LOSS:
        return tally.controls_seen || exam->runner->ending.kind != ENDED_DONE;
    case A_REFUSAL:
        return passed_over_any(exam->runner);
    default:
        return !tally.controls_seen && progress->started == progress->written;
    }
}

/* NULL stands for all of them together. */
static void add_subject(const struct exam *exam, char *list, const unsigned *subject)
{
    const struct subject_kind *kind = &subject_kinds[exam->check->subjects];
    if (subject && kind->word)
        sc_append_text(list, sizeof exam->wrong, "%s %s", *list ? "," : kind->word,
                       sc_offer_name(offer_of(exam), kind->names, *subject));
}

static bool is_leftover(const struct runner *runner)
{
    const struct sc_progress *progress = &runner->ending.progress;
    return runner->ending.kind == ENDED_VIOLATION && progress->started &&
           progress->finding.signature.kind == SC_MISSED_SWEEP &&
           runner->channel->journal[progress->started - 1].kind == SC_OP_RESET;
}

/* Returns the bug, or NULL if the worker only fell short of the expectation. */
static const struct bug *record(struct exam *exam)
{
    struct sc_tally tally = runner_tally(exam->runner);
    if (!met_violation(exam)) {
        if (!exam->mistakes)
            trial_end(&exam->trial,
                      exam->check->flags & ADVISORY ? OUTCOME_INCONCLUSIVE : OUTCOME_FAIL,
                      *tally.wrong_tier ? tally.wrong_tier : tally.inconclusive_because);
        return NULL;
    }
    struct incident incident;
    incident_capture(&incident, exam->runner);
    if (!exam->mistakes)
        trial_end(&exam->trial, OUTCOME_FAIL, incident.finding.message);
    exam->is_blocked |= incident.is_hang_or_limit;
    return ledger_record(exam->runner, &incident, &exam->trial.origin);
}

static const char *replay_command(const struct bug *bug)
{
    return json_string_value(json_object_get(bug->sightings.items[0].json, "replay"));
}

static void note_failure(struct exam *exam, const unsigned *subject)
{
    const struct bug *bug = record(exam);
    if (bug && bug->known) {
        exam->trial.has_known = true;
        add_subject(exam, exam->known, subject);
        return;
    }
    add_subject(exam, exam->wrong, subject);
    if (exam->mistakes++ == 0 && bug)
        exam->replay = replay_command(bug);
}

/* One worker does for all subjects, unless something goes wrong and has to be pinned down. */
static void examine(struct exam *exam)
{
    const struct check *check = exam->check;
    unsigned subjects = count_subjects(exam);
    if (check->baseline && !(replay(exam, check->baseline, 0, subjects) && went_right(exam)))
        return;
    if (check->expects <= RIGHT_TIERS && subjects > 1) {
        exam->checked = replay(exam, check->write, 0, subjects);
        if (!exam->checked || (went_right(exam) && !passed_over_any(exam->runner)))
            return;
    }
    bool failed_together = exam->checked && !went_right(exam);
    bool has_leftovers = false;
    exam->checked = 0;
    for (unsigned subject = 0; subject < subjects && !exam->is_blocked; subject++) {
        if (!replay(exam, check->write, subject, subject + 1))
            continue;
        exam->checked++;
        has_leftovers |= !exam->mistakes && is_leftover(exam->runner);
        if (!went_right(exam))
            note_failure(exam, &subject);
        else if (check->expects == NO_LOSS && passed_over_any(exam->runner))
            add_subject(exam, exam->incomplete, &subject);
    }
    if (failed_together && !exam->trial.outcome && replay(exam, check->write, 0, subjects) &&
        !went_right(exam))
        note_failure(exam, NULL);
    if (has_leftovers && exam->mistakes)
        exam->check = &doctor_leftovers;
}

static void print_wrapped(const char *label, const char *text)
{
    for (; *text; label = "", text += strspn(text, " ")) {
        size_t length = strlen(text);
        const char *space = length > TEXT_WIDTH ? memrchr(text, ' ', TEXT_WIDTH + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        terminal_print(DIM, "%*s ", LABEL_WIDTH - 1, label);
        printf("%.*s\n", (int)length, text);
        text += length;
    }
}

static void print_verdict(enum colour colour, const char *verdict, const char *text)
{
    terminal_print(colour, "%-*s", LABEL_WIDTH, verdict);
    printf("%s\n", text);
}

static void print_mistake(const struct exam *exam)
{
    bool is_note = exam->trial.outcome == OUTCOME_INCONCLUSIVE;
    print_verdict(is_note ? YELLOW : RED, is_note ? "note" : "MISTAKE", exam->check->mistake);
    print_wrapped("in", exam->wrong);
    print_wrapped("seen", exam->trial.reason);
    print_wrapped("fix", exam->check->fix);
    if (exam->replay) {
        terminal_print(DIM, "%*s ", LABEL_WIDTH - 1, "repeat");
        puts(exam->replay);
    }
}

static void print_exam(const struct exam *exam)
{
    const struct check *check = exam->check;
    char claim[200];
    sc_set_text(claim, "%s", check->claim ? check->claim : "");
    if (check->subjects != ONCE)
        sc_add_text(claim, " (%u %s%s)", exam->checked, subject_kinds[check->subjects].word,
                    sc_plural(exam->checked));
    if (exam->mistakes)
        print_mistake(exam);
    else if (exam->trial.has_known)
        print_verdict(YELLOW, "known", check->mistake);
    else if (exam->checked && *exam->doubt)
        print_verdict(YELLOW, "unsure", claim);
    else if (exam->checked)
        print_verdict(GREEN, "ok", claim);
    else if (check->otherwise && count_subjects(exam))
        print_verdict(DIM, "note", check->otherwise);
    print_wrapped("because", exam->mistakes ? "" : exam->doubt);
    print_wrapped("known in", exam->known);
    print_wrapped("in part", exam->incomplete);
}

static struct exam begin_exam(struct runner *runner, const struct collector *collector, size_t task,
                              const struct check *check)
{
    /* In the results, after any cases. */
    size_t order = SIZE_MAX / 2 + task * MOST_CHECKS +
                   (check == &doctor_controls ? MOST_CHECKS - 1 : (size_t)(check - doctor_checks));
    return (struct exam){.check = check,
                         .runner = runner,
                         .trial = {.collector = collector,
                                   .origin = {.name = check->name, .is_case = true},
                                   .order = order}};
}

/* The checks take a collection at its word. The controls look at what it did. */
static bool check_controls(struct runner *runner, const struct collector *collector, size_t task)
{
    struct exam exam = begin_exam(runner, collector, task, &doctor_controls);
    struct sc_error doubt = controls_doubt(collector, collector->offer.abilities & SC_GENERATIONS);
    exam.trial.tally = (struct sc_tally){.variants = exam.checked = 1, .is_complete = true};
    exam.mistakes = *doubt.text != '\0';
    trial_end(&exam.trial, exam.mistakes ? OUTCOME_FAIL : OUTCOME_PASS, doubt.text);
    print_exam(&exam);
    return !exam.mistakes;
}

static bool is_written(const struct sc_offer *offer, unsigned shape, int32_t label)
{
    for (uint32_t path = 0; path < sc_offer_count(offer, SC_PATH_NAMES); path++)
        if (sc_path_writes(&offer->paths[path], shape, label))
            return true;
    return false;
}

/* That may be meant, but nothing tests such a slot. An ephemeron's value is written with its key.
 */
static void note_unwritten_slots(const struct sc_offer *offer)
{
    for (unsigned shape = 0; shape < sc_offer_count(offer, SC_SHAPE_NAMES); shape++) {
        for (uint32_t index = 0; index < offer->shapes[shape].named_count; index++) {
            const struct sc_offer_slot *slot = &offer->shapes[shape].named[index];
            if (slot->strength == SC_EPHEMERON_VALUE || is_written(offer, shape, slot->label))
                continue;
            char note[200];
            sc_set_text(note, "No store path writes the slot '%s' of '%s', so it is not tested",
                        sc_slot_kind(offer, slot->label),
                        sc_offer_name(offer, SC_SHAPE_NAMES, shape));
            print_verdict(YELLOW, "note", note);
        }
    }
}

/* Returns the number of mistakes. */
static unsigned check_fully(struct runner *runner, const struct collector *collector, size_t task)
{
    unsigned mistakes = 0;
    terminal_print(BOLD, "%s", collector->spec);
    printf(" (%s %s)\n", collector->offer.collector, collector->offer.version);
    if (*collector->offer.left_out)
        printf("%-*sLeft out: %s\n", LABEL_WIDTH, "note", collector->offer.left_out);
    note_unwritten_slots(&collector->offer);
    for (const struct check *check = doctor_checks; check->name; check++) {
        struct exam exam = begin_exam(runner, collector, task, check);
        examine(&exam);
        exam.trial.tally = (struct sc_tally){.variants = exam.checked, .is_complete = true};
        if (exam.checked && !exam.trial.outcome)
            trial_end(&exam.trial, *exam.doubt ? OUTCOME_INCONCLUSIVE : OUTCOME_PASS, exam.doubt);
        print_exam(&exam);
        if (!exam.mistakes || exam.trial.outcome != OUTCOME_FAIL)
            continue;
        mistakes++;
        if (exam.check->flags & GATE || options.fails_fast) {
            print_verdict(DIM, "note", "The remaining checks wait until that is fixed");
            break;
        }
    }
    mistakes += !mistakes && !check_controls(runner, collector, task);
    putchar('\n');
    return mistakes;
}

static const struct usage usage = {
    .help = "Tests each adapter, and tells each mistake in it with its fix; without -c, all that "
            "are installed.",
    .shared = FOR_JUDGING,
};

int command_doctor(int argc, char **argv)
{
    options_parse(&usage, argc, argv);
    options.shrinks = false;
    const collectors *used = collector_chosen();
    ledger_open(used);
    struct runner *runner = runner_new();
    unsigned mistakes = 0;
    for (size_t i = 0; i < used->count; i++)
        mistakes += check_fully(runner, used->items[i], i);
    runner_free(runner);
    int status = mistakes ? STATUS_UNEXPECTED : STATUS_OK;
    results_close(true, status);
    if (mistakes)
        terminal_print(RED, "%u mistake%s.\n", mistakes, sc_plural(mistakes));
    else
        terminal_print(GREEN, "No mistakes.\n");
    return status;
}

/* A fault in one shape or path of many may be the collector's, so only the plainest ones count. */
static void exit_if_unusable(const struct exam *failed)
{
    struct exam exam = *failed;
    exam.runner = runner_spare(failed->runner);
    replay(&exam, write_plainest_store, 0, 1);
    if (went_right(&exam) || runner_tally(exam.runner).collections)
        return;
    struct incident incident;
    incident_capture(&incident, exam.runner);
    if (incident.finding.signature.kind != SC_PREMATURE_SWEEP)
        process_cannot_test("%s: %s (%s). %s", exam.trial.collector->spec, exam.check->mistake,
                            incident.finding.message, exam.check->fix);
    incident_free(&incident);
}

static void check_quickly(struct runner *runner, size_t task, void *context)
{
    const struct collector *collector = ((const collectors *)context)->items[task];
    for (const struct check *check = doctor_checks; check->name; check++) {
        struct exam exam = begin_exam(runner, collector, task, check);
        if (!(check->flags & QUICK) || !replay(&exam, check->write, 0, count_subjects(&exam)) ||
            !met_violation(&exam))
            continue;
        if (check->flags & NO_COLLECTION)
            exit_if_unusable(&exam);
        note_failure(&exam, NULL);
        process_lock();
        if (exam.mistakes)
            printf("%s: %s. 'sweepcheck doctor' tells what to look for.\n\n", collector->spec,
                   check->mistake);
        process_unlock();
        return;
    }
}

void doctor_check_quickly(const collectors *used)
{
    pool_run(&(struct pool){used->count, check_quickly, NULL, (void *)used});
}
