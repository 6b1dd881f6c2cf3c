#include "supervisor/output/results.h"

#include "base/random.h"
#include "supervisor/output/displaced.h"
#include "supervisor/output/machine.h"
#include "supervisor/process/environment.h"
#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"
#include "trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { RESULTS_FORMAT = 1, LONGEST_UNSAVED_S = 30 };

struct entry {
    size_t order;
    json_t *json;
};

static json_t *document;
static const collectors *opened;
static json_t *made_traces;     /* for each that this run made, how many violations use it */
static strings released_traces; /* which the saved results may still name */
static char *path, *earlier_path;
static double began_at, next_save_at;
static SC_ARRAY(struct entry) sections[SECTIONS];

json_t *results_string(const char *text)
{
    char *copy = words_format("%s", text);
    words_clean(copy, strlen(copy) + 1, "\n\t");
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

void results_set(json_t *object, const char *key, json_t *value)
{
    process_lock();
    json_object_set_new(object, key, value);
    process_unlock();
}

void results_set_text(json_t *object, const char *key, const char *text)
{
    if (text && *text)
        results_set(object, key, results_string(text));
}

void results_set_count(json_t *object, const char *key, uint64_t count)
{
    results_set(object, key, json_integer((json_int_t)MIN(count, INT64_MAX)));
}

json_t *results_document(void)
{
    return document;
}

void results_add(enum section section, size_t order, json_t *entry)
{
    process_lock();
    sc_push(&sections[section], (struct entry){order, entry});
    process_unlock();
}

static int by_order(const void *left, const void *right)
{
    size_t first = ((const struct entry *)left)->order;
    size_t second = ((const struct entry *)right)->order;
    return (first > second) - (first < second);
}

static void gather_sections(void)
{
    static const char *const keys[SECTIONS] = {"cases", "searches", "benchmarks", "experiments"};
    for (int section = 0; section < SECTIONS; section++) {
        json_t *entries = json_array();
        if (sections[section].count)
            qsort(sections[section].items, sections[section].count, sizeof(struct entry), by_order);
        SC_EACH (entry, &sections[section])
            json_array_append(entries, entry->json);
        json_object_set_new(document, keys[section], entries);
    }
}

static void delete_released_traces(void)
{
    SC_EACH (name, &released_traces) {
        char *file = words_format("%s/%s", options.out, *name);
        if (json_integer_value(json_object_get(made_traces, *name)) == 0)
            unlink(file);
        free(file);
        free(*name);
    }
    released_traces.count = 0;
}

/* `aside` is where the file that is there goes, or NULL. */
static void write_document(const char *aside)
{
    double now = sc_now();
    json_object_set_new(document, "wall_s", json_real(now - began_at));
    gather_sections();
    struct draft draft;
    draft_open(&draft);
    if (json_dumpf(document, draft.file, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) != 0)
        process_fail("out of memory");
    fputc('\n', draft.file);
    draft_close(&draft);
    files_supersede(path, aside, draft.text, draft.size);
    free(draft.text);
    delete_released_traces();
    /* Large results are saved less often, so that saving stays a small share of the run. */
    next_save_at = now + MIN(20 * (sc_now() - now), LONGEST_UNSAVED_S);
}

static void checkpoint(const char *error)
{
    results_set_text(document, "error", error);
    if (!error && sc_now() < next_save_at)
        return;
    process_keep_saving(NULL); /* a failure to save must not try again on its way out */
    write_document(NULL);
    process_keep_saving(checkpoint);
}

enum earlier_run { NO_RUN, RUN_CUT_SHORT, RUN_ENDED };

/* Exits if the file is someone else's. */
static enum earlier_run earlier_run_in(const char *name)
{
    struct stat file;
    if (lstat(name, &file) != 0)
        return NO_RUN;
    json_t *old = S_ISREG(file.st_mode) ? json_load_file(name, 0, NULL) : NULL;
    const char *tool = json_string_value(json_object_get(old, "tool"));
    if (!tool || strcmp(tool, "sweepcheck") != 0)
        process_fail("%s was not written by sweepcheck; move it, or give another --out", name);
    bool has_ended = json_object_get(old, "exit_status") || json_object_get(old, "sources");
    json_decref(old);
    return has_ended ? RUN_ENDED : RUN_CUT_SHORT;
}

/* The lock lasts as long as the process. Some file systems have none. */
static void wait_for_folder(void)
{
    int folder = open(options.out, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (flock(folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
        return;
    fprintf(stderr, "sweepcheck: waiting for another command to finish with %s\n", options.out);
    flock(folder, LOCK_EX);
}

/* The earlier results give up their name at once, or they could be taken for this run's. They stay
 * until it ends, and a run that was cut short never displaces one that was not. */
static void claim_folder(void)
{
    path = words_format("%s/results.json", options.out);
    earlier_path = words_format("%s/earlier-results.json", options.out);
    files_make_folder(options.out);
    wait_for_folder();
    enum earlier_run last = earlier_run_in(path), before = earlier_run_in(earlier_path);

    char date[32];
    strftime(date, sizeof date, "%FT%TZ", gmtime(&(time_t){time(NULL)}));
    json_t *arguments = json_array();
    SC_EACH (word, &options.arguments)
        json_array_append_new(arguments, results_string(*word));
    document = json_pack("{s:s, s:i, s:s, s:s, s:o, s:s, s:b, s:i, s:o, s:[]}", "tool",
                         "sweepcheck", "format", RESULTS_FORMAT, "version", SWEEPCHECK_VERSION,
                         "command", options.command, "arguments", arguments, "started", date,
                         "complete", false, "jobs", 1, "machine", machine_describe(), "collectors");
    made_traces = json_object();
    began_at = sc_now();
    process_lock();
    displaced_keep(document, path);
    write_document(last >= before ? earlier_path : NULL);
    process_keep_saving(checkpoint);
    process_unlock();
}

void results_claim_early(void)
{
    char *name = words_format("%s/results.json", options.out);
    if (access(name, F_OK) == 0)
        claim_folder();
    free(name);
}

static json_t *describe_environment(const struct collector *collector)
{
    json_t *environment = json_object();
    strings settings = environment_of(collector);
    SC_EACH (setting, &settings) {
        const char *value = strchr(*setting, '=');
        json_object_setn_new(environment, *setting, (size_t)(value - *setting),
                             results_string(value + 1));
    }
    free(settings.items);
    return environment;
}

static json_t *describe_collector(const struct collector *collector)
{
    json_t *abilities = json_array();
    for (uint32_t bit = 1; bit; bit <<= 1)
        if (collector->offer.abilities & bit && sc_ability_name(bit))
            json_array_append_new(abilities, json_string(sc_ability_name(bit)));
    json_t *tiers = NULL;
    for (unsigned tier = 0; tier < sc_offer_count(&collector->offer, SC_TIER_NAMES); tier++) {
        tiers = tiers ? tiers : json_array();
        json_array_append_new(
            tiers, results_string(sc_offer_name(&collector->offer, SC_TIER_NAMES, tier)));
    }
    return json_pack("{s:o, s:s, s:s, s:o, s:o, s:o*, s:o, s:{}}", "collector",
                     results_string(collector->spec), "name", collector->offer.collector, "version",
                     collector->offer.version, "build", json_sprintf("%016lx", collector->build),
                     "abilities", abilities, "tiers", tiers, "environment",
                     describe_environment(collector), "controls");
}

/* With the collectors and the versions, `work` is all that decides what each shard does. */
static json_t *describe_shard(const collectors *used)
{
    uint64_t cases = 0;
    SC_EACH (collector, used)
        SC_EACH (entry, &(*collector)->cases)
            cases = sc_mix(cases + words_hash(entry->name, strlen(entry->name)));
    struct draft work;
    draft_open(&work);
    SC_EACH (word, &options.own)
        fprintf(work.file, "%s ", *word);
    SC_EACH (word, &options.words)
        fprintf(work.file, "%s ", *word);
    fprintf(work.file, "%s(corpus %08x)", options.is_strict ? "--strict " : "", (unsigned)cases);
    draft_close(&work);
    json_t *shard = json_pack("{s:i, s:i, s:o}", "index", options.shard_index + 1, "count",
                              options.shard_count, "work", results_string(work.text));
    free(work.text);
    return shard;
}

void results_open(const collectors *used)
{
    if (!document)
        claim_folder();
    process_lock();
    json_integer_set(json_object_get(document, "jobs"), (json_int_t)options.jobs);
    SC_EACH (collector, used)
        json_array_append_new(json_object_get(document, "collectors"),
                              describe_collector(*collector));
    if (options.shard_count > 1)
        json_object_set_new(document, "shard", describe_shard(used));
    opened = used;
    write_document(NULL);
    process_unlock();
}

json_t *results_collector(const struct collector *collector)
{
    for (size_t i = 0; i < opened->count; i++)
        if (opened->items[i] == collector)
            return json_array_get(json_object_get(document, "collectors"), i);
    return NULL;
}

void results_note_control(const struct collector *collector, const char *name, const char *state)
{
    process_lock();
    results_set_text(json_object_get(results_collector(collector), "controls"), name, state);
    process_unlock();
}

void results_close(bool is_complete, int status)
{
    process_lock();
    process_keep_saving(NULL);
    json_object_set_new(document, "complete", json_boolean(is_complete));
    json_object_set_new(document, "exit_status", json_integer(status));
    gather_sections();
    strings answered = displaced_take_answered(document);
    write_document(NULL);
    SC_EACH (file, &answered) {
        unlink(*file);
        free(*file);
    }
    free(answered.items);
    unlink(earlier_path);
    process_unlock();
}

static json_int_t change_uses(const char *name, int change)
{
    json_t *uses = json_object_get(made_traces, name);
    return json_integer_set(uses, json_integer_value(uses) + change) ? -1
                                                                     : json_integer_value(uses);
}

static bool save_as(const char *name, const struct draft *draft)
{
    char *file = words_format("%s/%s", options.out, name);
    if (access(file, F_OK) != 0)
        json_object_set_new(made_traces, name, json_integer(0));
    bool is_saved = files_create(file, draft->text, draft->size);
    change_uses(name, is_saved);
    free(file);
    return is_saved;
}

void results_release_trace(const char *name)
{
    if (change_uses(name, -1) == 0)
        words_add(&released_traces, "%s", name);
}

char *results_save_trace(const struct collector *collector, const char *kind, const char *comment,
                         const char *source, const sc_ops *ops)
{
    struct draft draft;
    draft_open(&draft);
    sc_trace_write(draft.file, &collector->offer, collector->spec, comment, source, ops);
    draft_close(&draft);
    char *folder = words_format("%s/traces", options.out);
    files_make_folder(folder);
    free(folder);

    /* Someone may have edited the trace of that name. */
    for (uint64_t sum = words_hash(draft.text, draft.size);; sum = sc_mix(sum + 1)) {
        char *name = words_format("traces/%s-%010llx.trace", kind, (unsigned long long)(sum >> 24));
        if (save_as(name, &draft)) {
            free(draft.text);
            return name;
        }
        free(name);
    }
}
