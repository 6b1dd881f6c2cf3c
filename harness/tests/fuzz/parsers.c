#include "tests/fuzz/parsers.h"

#include "supervisor/system/files.h"
#include "supervisor/system/words.h"
#include "supervisor/triage/known.h"
#include "trace/trace.h"

#include <err.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

static void require(bool is_kept, const char *promise)
{
    if (is_kept)
        return;
    warnx("broken: %s", promise);
    abort();
}

static void require_text(const char *text)
{
    json_t *string = json_string(text);
    require(string && !strchr(text, '\033'), "what is shown is UTF-8, without escapes");
    json_decref(string);
}

static const char *as_file(const void *data, size_t size)
{
    static char path[32];
    static int file;
    if (!file)
        sc_set_text(path, "/proc/self/fd/%d", file = memfd_create("input", MFD_CLOEXEC));
    require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size, "a file");
    return path;
}

static const struct collector *refgc(void)
{
    static const struct collector *collector;
    options.timeout_s = OPTIONS_TIMEOUT_S;
    options.memory_limit_bytes = UINT64_MAX;
    if (!collector)
        collector = collector_open(REFGC);
    return collector;
}

static bool read_trace(const void *data, size_t size, const struct sc_offer *offer, sc_ops *ops)
{
    struct sc_trace trace;
    struct sc_error error = {""};
    bool is_read = sc_trace_open(&trace, as_file(data, size), &error) &&
                   sc_trace_read(&trace, offer, ops, &error);
    sc_trace_close(&trace);
    require(is_read || words_after(error.text, "/proc/self/fd/"), "a refusal names its file");
    return is_read;
}

static void require_round_trip(const sc_ops *ops, const char *comment)
{
    const struct sc_offer *offer = &refgc()->offer;
    struct draft draft;
    sc_ops again = {0};
    draft_open(&draft);
    sc_trace_write(draft.file, offer, "refgc", comment, comment, ops);
    draft_close(&draft);
    require(read_trace(draft.text, draft.size, offer, &again) && again.count == ops->count + 2,
            "a trace that was written can be read");
    for (size_t i = 0; i < ops->count; i++)
        require(sc_op_is_well_formed(offer, &again.items[i]) &&
                    !strcmp(sc_op_format(offer, &ops->items[i]).text,
                            sc_op_format(offer, &again.items[i]).text),
                "an operation reads back as it was written");
    free(again.items);
    free(draft.text);
}

static bool feed_trace(const uint8_t *data, size_t size)
{
    sc_ops ops = {0};
    bool is_read = read_trace(data, size, &refgc()->offer, &ops);
    if (is_read)
        require_round_trip(&ops, "");
    free(ops.items);
    return is_read;
}

static bool read_known(const void *data, size_t size, const struct collector *collector)
{
    known_list list = {0};
    struct sc_error error = {""};
    bool is_read = known_read(&list, as_file(data, size), collector, &error);
    require(is_read || words_after(error.text, "/proc/self/fd/"), "a refusal names its file");
    SC_EACH (entry, &list) {
        require_text(entry->reason);
        require(entry->kinds, "an entry has a kind");
        SC_EACH (op, &entry->witness.ops)
            require(sc_op_is_well_formed(&collector->offer, op), "a witness is well formed");
    }
    known_free(&list);
    return is_read;
}

static bool feed_known(const uint8_t *data, size_t size)
{
    return read_known(data, size, refgc());
}

/* The options after a collector's name, as the supervisor reads them and then as the worker does.
 */
static bool feed_options(const uint8_t *data, size_t size)
{
    static struct runner *runner;
    static struct collector collector;
    runner = runner ? runner : runner_new();
    collector = *refgc();
    collector.options = strndup((const char *)data, size);
    free(collector_option(&collector, "through"));
    runner_begin(runner, &collector, SC_JOB_REPLAY);
    const struct ending *ending = runner_run(runner);
    require(ending->kind == ENDED_DONE || ending->kind == ENDED_ERROR, "the worker lives");
    require_text(ending->progress.error.text);
    free(collector.options);
    return ending->kind == ENDED_DONE;
}

/* Each five bytes of the input write a run of one byte: three say where, and one how long. */
static void patch(void *memory, size_t extent, const uint8_t *data, size_t size)
{
    for (; size >= 5; data += 5, size -= 5) {
        size_t at = (data[0] | data[1] << 8 | (size_t)data[2] << 16) % extent;
        size_t length = data[3] < 240 ? data[3] % 4U + 1 : 8U << (data[3] - 240);
        memset((char *)memory + at, data[4], MIN(length, extent - at));
    }
}

static void use_offer(const struct collector *collector)
{
    sc_ops ops = {0};
    read_trace(parsers[0].sample, strlen(parsers[0].sample), &collector->offer, &ops);
    SC_EACH (op, &ops)
        require_text(sc_op_format(&collector->offer, op).text);
    free(ops.items);
    read_known(parsers[1].sample, strlen(parsers[1].sample), collector);
    require_text(collector->offer.version);
    for (unsigned kind = 0; kind < SC_NAME_KINDS; kind++)
        for (uint32_t i = 0; i < sc_offer_count(&collector->offer, kind); i++)
            require_text(sc_offer_name(&collector->offer, kind, i));
    SC_EACH (setting, &collector->settings)
        require_text(setting->words);
    SC_EACH (entry, &collector->cases)
        require_text(entry->name);
}

static bool feed_description(const uint8_t *data, size_t size)
{
    enum { CASES = 4 };
    static struct sc_description description;
    static struct collector collector;
    description.offer = refgc()->offer;
    description.case_count = CASES;
    strncpy(description.options, "mode\tplain\tThe default\n", sizeof description.options);
    memcpy(description.cases, refgc()->cases.items, CASES * sizeof *description.cases);
    patch(&description, offsetof(struct sc_description, cases[CASES]), data, size);
    collector = (struct collector){.spec = "forged", .name = "forged", .options = ""};
    collector_take_description(&collector, &description);
    use_offer(&collector);
    free(collector.settings.items);
    free(collector.settings_text);
    free(collector.cases.items);
    free(collector.controls.items);
    free(collector.environment_patterns);
    return true;
}

static void use_incident(const struct runner *runner)
{
    struct incident incident;
    incident_capture(&incident, runner);
    require_text(incident.finding.message);
    require_text(incident.finding.story);
    require_text(sc_signature_format(&incident.finding.signature).text);
    if (incident.ops.count < 1000)
        require_round_trip(&incident.ops, incident.finding.message);
    incident_free(&incident);
}

/* What a worker leaves behind: its progress, its tally and the start of its journal. */
static bool feed_channel(const uint8_t *data, size_t size)
{
    enum { OPS = 8 };
    static struct runner *runner;
    static struct collector forger;
    runner = runner ? runner : runner_new();
    forger = *refgc();
    forger.path = FORGER;
    runner_begin(runner, &forger, SC_JOB_CASE);
    struct {
        struct sc_op journal[OPS];
        struct sc_tally tally;
        struct sc_progress progress;
    } left = {.progress = {.status = SC_WORKER_VIOLATION, .written = OPS, .started = OPS}};
    left.progress.finding.signature.kind = SC_PREMATURE_SWEEP;
    /* Half goes to the front, where the counts are. */
    patch(&left, offsetof(__typeof__(left), progress.error), data, size / 10 * 5);
    patch(&left, sizeof left, data + size / 10 * 5, size - size / 10 * 5);
    /* A journal of millions takes a second to read, and shows nothing more. */
    left.progress.started &= left.progress.started > SC_MAX_OPS ? UINT32_MAX : UINT8_MAX;
    memcpy(runner->channel->journal, left.journal, sizeof left.journal);
    memcpy(&runner->channel->tally, &left.tally, sizeof left.tally);
    memcpy(&runner->channel->description, &left.progress, sizeof left.progress);
    const struct ending *ending = runner_run(runner);
    require_text(ending->progress.error.text);
    require_text(runner_tally(runner).skipped_because);
    if (incident_blame(ending) == BLAME_COLLECTOR)
        use_incident(runner);
    return !ending->is_overwritten;
}

const struct parser parsers[PARSERS] = {
    {"trace", feed_trace,
     "\xEF\xBB\xBFsweepcheck-trace 1\r\ncollector refgc\n# note\nnew r0 plain 2 0\nminor\n"
     "pair r3 key r1 nil via ephemeron-set # why\n\tcopy r0 1 2 r31 0 via copy\nautomatic on\n"
     "step 3\nattach r0 1073741824 5\nload r1 r0 value"},
    {"known-failures", feed_known,
     "weak shape=plain slot=element path=store after=fill versions=0.1..9 -- a reason #7\n"
     "# note\ncrash case=reclaim/deep-list with=through=native collector=refgc versions=.. -- b\n"
     "crash,weak needs=path:fill|step witness=\"new r0 plain 2; step 1\" confirmed=0.1 -- c"},
    {"options", feed_options, "through=registers, "},
    {"description", feed_description, "\x50\x01\x01\xF5\xFF\x30\x02\x01\x03\x41"},
    {"channel", feed_channel, "\x01\x01\x01\x01\x01\x30\x02\x01\xF4\xE8"},
};
