#include "supervisor/triage/witness.h"

#include "supervisor/output/results.h"
#include "supervisor/process/collector.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/shrink.h"
#include "trace/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { TRIES = 5, MOST_INLINE_OPS = 40 };
static const double making_s = 2;

bool witness_parse(struct witness *witness, const struct sc_offer *offer, char *text,
                   struct sc_error *error)
{
    while (text && text[strspn(text, " \t")]) {
        struct sc_op op;
        if (!sc_op_parse(offer, strsep(&text, ";"), &op, error))
            return false;
        op.line = (uint32_t)witness->ops.count + 1;
        sc_push(&witness->ops, op);
    }
    sc_trace_end(&witness->ops);
    return witness->ops.count > SC_ENDING_OPS || sc_refuse(error, "the witness has no operations");
}

bool witness_read(struct witness *witness, const struct sc_offer *offer, const char *path,
                  const char *list, struct sc_error *error)
{
    int folder = *path == '/' ? 0 : (int)(basename(list) - list);
    char *whole = words_format("%.*s%s", folder, list, path);
    struct sc_trace trace;
    bool is_read =
        sc_trace_open(&trace, whole, error) && sc_trace_read(&trace, offer, &witness->ops, error);
    sc_trace_close(&trace);
    free(whole);
    return is_read;
}

/* A shrunk trace may store an object into itself only to save an allocation. */
static bool needs_self_store(const struct witness *witness, struct runner *runner,
                             const struct collector *collector)
{
    sc_ops twin = {0};
    SC_EACH (original, &witness->ops) {
        struct sc_op op = *original;
        if (op.kind == SC_OP_STORE && op.value == op.reg) {
            op.value = SC_LAST_REGISTER;
            sc_push(&twin, (struct sc_op){.kind = SC_OP_NEW,
                                          .value = op.value,
                                          .count = collector->offer.shapes[0].min_elements});
        }
        sc_push(&twin, op);
    }
    runner_begin_replay(runner, collector, &twin);
    bool passes = incident_blame(runner_run(runner)) != BLAME_COLLECTOR;
    free(twin.items);
    return passes;
}

static void try_once(struct witness *witness, struct runner *runner,
                     const struct collector *collector, uint32_t kinds)
{
    runner_begin_replay(runner, collector, &witness->ops);
    sc_set_text(runner->job.source, "operation");
    const struct ending *ending = runner_run(runner);
    witness->is_tried = true;
    if (incident_blame(ending) != BLAME_COLLECTOR) {
        sc_set_text(witness->problem, "%s%s", *ending->progress.error.text ? "stops at " : "passes",
                    ending->progress.error.text);
        return;
    }
    struct incident met;
    incident_capture(&met, runner);
    witness->signature = met.finding.signature;
    sc_set_text(witness->rule, "%s", met.finding.rule);
    witness->amounts = amounts_of(&met);
    witness->hang_place = met.hang.place;
    witness->wait_status = met.wait_status;
    /* One that fails before its last operation has met some other, simpler defect. */
    bool is_at_end = ending->progress.started + SC_ENDING_OPS >= witness->ops.count;
    witness->problem[0] = '\0';
    if (!is_at_end || !(kinds >> met.finding.signature.kind & 1))
        sc_set_text(witness->problem, "fails %s: %s",
                    is_at_end ? "in another way" : "before its end", met.finding.message);
    else if (witness->must_be_minimal && witness->ops.count <= MOST_INLINE_OPS &&
             !met.is_hang_or_limit && met.finding.signature.kind != SC_MEMORY_BOUND &&
             shrink_goes_further(runner, &met))
        sc_set_text(witness->problem, "can be made simpler");
    if (witness->must_be_minimal && witness->amounts.has_self_store && !met.is_hang_or_limit)
        witness->amounts.has_self_store = needs_self_store(witness, runner, collector);
    incident_free(&met);
}

bool witness_holds(struct witness *witness, struct runner *runner,
                   const struct collector *collector, uint32_t kinds)
{
    static pthread_mutex_t trying = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&trying);
    for (int tries = 0; tries ? tries < TRIES && *witness->problem : !witness->is_tried; tries++)
        try_once(witness, runner, collector, kinds);
    pthread_mutex_unlock(&trying);
    return !*witness->problem;
}

static void write_file_name(FILE *file, const struct incident *witness)
{
    process_lock();
    char *name = results_save_trace(witness->collector, "witness",
                                    "a witness for a list of known failures", "", &witness->ops);
    process_unlock();
    char *path = words_format("%s/%s", options.out, name), *whole = realpath(path, NULL);
    fputs(whole ? whole : path, file);
    free(whole);
    free(path);
    free(name);
}

char *witness_make(struct runner *runner, const struct incident *incident)
{
    const struct sc_offer *offer = &incident->collector->offer;
    uint32_t kind = incident->finding.signature.kind;
    struct incident witness;
    need_list needs = {0};
    incident_copy(&witness, incident);
    needs_derive(&needs, offer, &witness.ops, kind == SC_MEMORY_BOUND);
    struct shrink_goal goal = {sc_finding_is_slow(&witness.finding) ? 0 : making_s,
                               .kinds = 1U << kind, .first = &needs};
    bool repeats = shrink(runner, &witness, &goal).repeats;
    free(needs.items);

    struct draft field;
    draft_open(&field);
    fputs("witness=\"", field.file);
    if (repeats && witness.ops.count > MOST_INLINE_OPS)
        write_file_name(field.file, &witness);
    for (size_t i = 0; i < witness.ops.count && witness.ops.count <= MOST_INLINE_OPS; i++)
        fprintf(field.file, "%s%s", i ? "; " : "", sc_op_format(offer, &witness.ops.items[i]).text);
    fputc('"', field.file);
    draft_close(&field);
    incident_free(&witness);
    if (repeats)
        return field.text;
    free(field.text);
    return NULL;
}
