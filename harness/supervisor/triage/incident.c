#include "supervisor/triage/incident.h"

#include "supervisor/process/collector.h"
#include "supervisor/system/limits.h"
#include "supervisor/system/options.h"
#include "supervisor/system/words.h"

#include <stdlib.h>
#include <string.h>

enum { TOLD_OPS = 6, TOLD_OUTPUT_LINES = 8, TOLD_REPORT_LINES = 24 };

enum blame incident_blame(const struct ending *ending)
{
    bool died = ending->kind == ENDED_CRASH || ending->kind == ENDED_HANG ||
                ending->kind == ENDED_OVER_LIMIT;
    if (!died && ending->kind != ENDED_VIOLATION)
        return BLAME_NOBODY;
    if (ending->progress.broke)
        return died && ending->progress.is_exposed ? BLAME_PROGRAM : BLAME_COLLECTOR;
    bool follows_mistake = ending->progress.broke_earlier && ending->progress.program_start;
    return follows_mistake ? BLAME_UNCLEAR : BLAME_COLLECTOR;
}

/* False if the journal was overwritten; the operations before that place are kept. */
static bool copy_journal(struct incident *incident, const struct runner *runner)
{
    const struct sc_progress *progress = &runner->ending.progress;
    for (uint32_t i = 0; i < progress->started; i++) {
        const struct sc_op *op = &runner->channel->journal[i];
        uint8_t skipped = *(const uint8_t *)&op->skipped;
        if (i == progress->program_start)
            incident->program_start = incident->ops.count;
        if (skipped > 1 || !sc_op_is_well_formed(&incident->collector->offer, op))
            return false;
        if (!skipped)
            sc_push(&incident->ops, *op);
    }
    return true;
}

static void tell_last_ops(struct incident *incident)
{
    const sc_ops *ops = &incident->ops;
    size_t first = ops->count > TOLD_OPS ? ops->count - TOLD_OPS : 0;
    for (size_t i = first; i < ops->count; i++) {
        const struct sc_op *op = &ops->items[i];
        sc_add_text(incident->finding.story, "%s\t%s", i == first ? "last operations" : "",
                    sc_op_format(&incident->collector->offer, op).text);
        if (op->line && *incident->source)
            sc_add_text(incident->finding.story, "  (%.200s:%u)", incident->source, op->line);
        sc_add_text(incident->finding.story, "\n");
    }
}

static void tell_lines(struct sc_finding *finding, const char *label, const char *text, int most)
{
    for (int line = 0; line < most && *(text += strspn(text, "\n ")); line++) {
        size_t length = strcspn(text, "\n");
        sc_add_text(finding->story, "%s\t%.*s\n", line ? "" : label,
                    length < 400 ? (int)length : 400, text);
        text += length;
    }
    words_clean(finding->story, sizeof finding->story, "\n\t");
}

static void tell_death(struct incident *incident, const struct runner *runner, bool is_whole)
{
    const struct ending *ending = &runner->ending;
    const struct sc_offer *offer = &incident->collector->offer;
    const sc_ops *ops = &incident->ops;
    const struct sc_op *last = is_whole && ops->count ? &ops->items[ops->count - 1] : NULL;
    struct sc_finding *finding = &incident->finding;
    enum sc_violation kind = ending->kind == ENDED_HANG         ? SC_HANG
                             : ending->kind == ENDED_OVER_LIMIT ? SC_MEMORY_BOUND
                                                                : SC_CRASH;
    finding->signature = sc_signature_of_death(kind, offer, last);
    sc_set_text(finding->message, "the worker %s", runner_tell_death(runner).text);
    if (last)
        sc_add_text(finding->message, " during '%s'", sc_op_format(offer, last).text);
    if (!is_whole || ending->is_overwritten)
        sc_add_text(finding->story, "overwritten\tthe harness's own memory was written over\n");
    tell_last_ops(incident);
    if (*limits_tell().text)
        sc_add_text(finding->story, "limits\tit ran%s\n", limits_tell().text);
    if (!*ending->output.report && !runner->job.narrates)
        tell_lines(finding, "worker said", ending->output.head, TOLD_OUTPUT_LINES);
    if (ending->kind == ENDED_HANG) {
        incident->hang = ending->hang;
        sc_add_text(finding->story, "waited\t%s%g s\n",
                    ending->hang.is_early ? "briefly, since another worker had stood there for "
                                          : "",
                    options.timeout_s);
    }
    if (ending->kind == ENDED_CRASH)
        crash_examine(&incident->crash, ending);
    incident->wait_status = ending->wait_status;
    incident->is_hang_or_limit = ending->kind != ENDED_CRASH;
}

static void drop_ending(sc_ops *ops)
{
    const struct sc_op *end = ops->items + ops->count;
    if (ops->count > 2 && end[-1].kind == SC_OP_RESET && end[-2].kind == SC_OP_AUDIT)
        ops->count -= 2;
    else if (ops->count > 1 && end[-1].kind == SC_OP_AUDIT)
        ops->count--;
}

void incident_capture(struct incident *incident, const struct runner *runner)
{
    const struct ending *ending = &runner->ending;
    *incident = (struct incident){.collector = runner->collector, .broke = ending->progress.broke};
    sc_set_text(incident->source, "%s", runner->job.source);
    incident->has_asan = ending->progress.has_asan;
    bool is_whole = copy_journal(incident, runner);
    if (ending->kind == ENDED_VIOLATION)
        incident->finding = ending->progress.finding;
    else
        tell_death(incident, runner, is_whole);
    tell_lines(&incident->finding, "sanitizer", ending->output.report, TOLD_REPORT_LINES);
    incident->collections = runner_tally(runner).collections;
    incident->refusals = runner_tally(runner).refusals;
    if (!incident->ops.count) /* a trace cannot be empty */
        sc_push(&incident->ops, (struct sc_op){.kind = SC_OP_AUDIT});
    drop_ending(&incident->ops);
    if (incident->program_start >= incident->ops.count)
        incident->program_start = 0;
}

bool incident_shares_stack(const struct incident *one, const struct incident *other)
{
    return one->crash.place && one->crash.place == other->crash.place &&
           one->finding.signature.kind == other->finding.signature.kind;
}

void incident_copy(struct incident *copy, const struct incident *incident)
{
    *copy = *incident;
    copy->ops = (sc_ops){0};
    SC_EACH (op, &incident->ops)
        sc_push(&copy->ops, *op);
}

void incident_free(struct incident *incident)
{
    free(incident->ops.items);
    incident->ops = (sc_ops){0};
}
