#include "supervisor/process/collector.h"

#include "supervisor/process/runner.h"
#include "supervisor/system/files.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static collectors opened;

static char *worker_path(const char *name)
{
    return words_format("%s/libexec/sweepcheck/%s", files_prefix(), name);
}

static bool is_on_request(const char *name)
{
    char *file = words_format("%s.on-request", name), *path = worker_path(file);
    bool is_there = access(path, F_OK) == 0;
    free(path);
    free(file);
    return is_there;
}

/* The file at `path` names the packages that it lacks. */
static char *remedy_for(const char *name, const char *path)
{
    struct sc_error error;
    struct sc_lines lines = {.file = fopen(path, "re")};
    const char *line = lines.file ? sc_next_line(&lines, &error) : NULL;
    const char *packages = line ? line : "its development package";
    char *remedy = is_on_request(name)
                       ? words_format("'scripts/run run -c %s' sets it up in the source tree; or "
                                      "install %s and build with -DSWEEPCHECK_EXTRA_ADAPTERS=%s",
                                      name, packages, name)
                       : words_format("install %s and build again", packages);
    if (lines.file)
        fclose(lines.file);
    return remedy;
}

static void consider_file(bundled_list *list, const char *file)
{
    char *path = worker_path(file);
    if (words_end_with(file, ".absent")) {
        char *name = words_format("%.*s", (int)(strlen(file) - strlen(".absent")), file);
        sc_push(list, (struct bundled){name, remedy_for(name, path), is_on_request(name)});
    } else if (!strchr(file, '.') && !files_is_folder(path) && access(path, X_OK) == 0) {
        sc_push(list, (struct bundled){words_format("%s", file), NULL, is_on_request(file)});
    }
    free(path);
}

const bundled_list *collector_bundled(void)
{
    static bundled_list list;
    if (list.count)
        return &list;
    struct dirent **files = NULL;
    char *folder = worker_path("");
    int count = scandir(folder, &files, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        consider_file(&list, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    free(folder);
    return &list;
}

static char *find_worker(const char *name)
{
    if (strchr(name, '/'))
        return words_format("%s", name);
    struct sc_nearest nearest = {.word = name};
    SC_EACH (bundled, collector_bundled()) {
        if (!sc_consider(&nearest, bundled->name))
            continue;
        if (bundled->remedy)
            process_cannot_test("the collector '%s' is absent: %s", name, bundled->remedy);
        return worker_path(name);
    }
    if (files_is_folder(name) || access(name, X_OK) != 0)
        process_unknown("collector", &nearest);
    return words_format("./%s", name);
}

/* A colon starts the options, unless it is part of a path. */
static char *name_in(const char *spec)
{
    const char *file = strrchr(spec, '/');
    const char *colon = access(spec, F_OK) == 0 ? NULL : strchr(file ? file : spec, ':');
    return words_format("%.*s", (int)(colon ? (size_t)(colon - spec) : strlen(spec)), spec);
}

bool collector_is_surely_a_worker(const char *spec)
{
    SC_EACH (collector, &opened)
        if (strcmp((*collector)->spec, spec) == 0)
            return true;
    char *name = name_in(spec), *path = find_worker(name);
    struct stat status;
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    size_t size = fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    bool is_worker =
        bytes != MAP_FAILED && memmem(bytes, size, SC_WORKER_MARK, strlen(SC_WORKER_MARK));
    munmap(bytes, size);
    close(file);
    free(path);
    free(name);
    return is_worker;
}

static struct collector *resolve(const char *spec)
{
    struct collector *collector = words_allocate(1, sizeof *collector);
    collector->spec = words_format("%s", spec);
    collector->name = name_in(spec);
    const char *colon = spec + strlen(collector->name);
    collector->options = words_format("%s", *colon ? colon + 1 : "");
    sc_push(&opened, collector);
    if (strlen(collector->options) >= sizeof((struct sc_job){0}).options)
        process_fail("%s: the options are longer than the limit of %zu bytes", collector->name,
                     sizeof((struct sc_job){0}).options - 1);
    collector->path = find_worker(collector->name);
    return collector;
}

static void copy_offer(struct sc_offer *offer, const struct sc_offer *given)
{
    static const uint32_t limits[SC_NAME_KINDS] = {SC_MAX_SHAPES, SC_MAX_PATHS, SC_MAX_SLOT_NAMES,
                                                   SC_MAX_PLACES, SC_MAX_MODES, SC_MAX_SETTINGS,
                                                   SC_MAX_TIERS,  SC_MAX_PHASES};
    *offer = *given;
    words_clean_line(offer->collector);
    words_clean_line(offer->version);
    words_clean_line(offer->left_out);
    for (int kind = 0; kind < SC_NAME_KINDS; kind++) {
        struct sc_names *names = &offer->names[kind];
        names->count = MIN(names->count, limits[kind]);
        for (uint32_t i = 0; i < names->count; i++)
            words_clean_line(names->items[i]);
    }
    for (int i = 0; i < SC_MAX_SHAPES; i++)
        offer->shapes[i].named_count = MIN(offer->shapes[i].named_count, SC_MAX_NAMED_SLOTS);
}

static void copy_settings(struct collector *collector, const struct sc_description *description)
{
    char *rest = words_format("%.*s", (int)sizeof description->options, description->options);
    collector->settings_text = rest;
    words_clean(rest, strlen(rest) + 1, "\n\t");
    while (rest) {
        char *line = strsep(&rest, "\n");
        const char *key = strsep(&line, "\t");
        const char *value = strsep(&line, "\t");
        if (line)
            sc_push(&collector->settings, (struct setting){key, value, line});
    }
}

static void copy_cases(struct collector *collector, const struct sc_description *description)
{
    for (uint32_t i = 0; i < MIN(description->case_count, SC_MAX_CASES); i++) {
        struct sc_case_entry entry = description->cases[i];
        words_clean_line(entry.name);
        words_clean_line(entry.file);
        words_clean_line(entry.summary);
        words_clean_line(entry.rule);
        if (entry.is_control)
            sc_push(&collector->controls, entry);
        else
            sc_push(&collector->cases, entry);
    }
}

void collector_take_description(struct collector *collector, const struct sc_description *given)
{
    copy_offer(&collector->offer, &given->offer);
    copy_settings(collector, given);
    copy_cases(collector, given);
    collector->build = given->build;
    collector->environment_patterns =
        words_format("%.*s", (int)sizeof given->environment, given->environment);
}

/* A refusal that goes away without the options is the user's mistake, not the worker's. */
static void blame_options(struct runner *runner, const struct sc_error *error)
{
    runner->job.options[0] = '\0';
    if (runner_run(runner)->kind == ENDED_DONE)
        process_fail("%s", error->text);
}

static bool describe(struct collector *collector, struct sc_error *error)
{
    struct runner *runner = runner_new();
    runner_begin(runner, collector, SC_JOB_DESCRIBE);
    const struct ending *ending = runner_run(runner);
    bool is_described = ending->kind == ENDED_DONE;
    if (is_described) {
        collector_take_description(collector, &runner->channel->description);
    } else if (ending->kind == ENDED_ERROR || ending->kind == ENDED_UNSTARTED) {
        sc_refuse(error, "%s: %s", collector->spec, ending->progress.error.text);
    } else {
        sc_refuse(error, "%s: at start-up the worker %s", collector->spec,
                  runner_tell_death(runner).text);
    }
    if (ending->kind == ENDED_ERROR && *collector->options && process_is_bisecting())
        blame_options(runner, error);
    runner_free(runner);
    return is_described;
}

struct collector *collector_try(const char *spec, struct sc_error *error)
{
    SC_EACH (other, &opened)
        if (strcmp((*other)->spec, spec) == 0 && (*other)->settings_text)
            return *other;
    struct collector *collector = resolve(spec);
    return describe(collector, error) ? collector : NULL;
}

struct collector *collector_open(const char *spec)
{
    struct sc_error error;
    struct collector *collector = collector_try(spec, &error);
    if (!collector)
        process_cannot_test("%s", error.text);
    return collector;
}

static const char *default_value(const struct collector *collector, const char *key)
{
    SC_EACH (setting, &collector->settings)
        if (strcmp(setting->key, key) == 0)
            return setting->value;
    return NULL;
}

char *collector_option(const struct collector *collector, const char *key)
{
    for (const char *pair = collector->options; *pair; pair += strspn(pair, ", ")) {
        const char *value = words_after(pair, key);
        if (value && *value++ == '=')
            return words_format("%.*s", (int)strcspn(value, ", "), value);
        pair += strcspn(pair, ", ");
    }
    const char *value = default_value(collector, key);
    return value ? words_format("%s", value) : NULL;
}

bool collector_check_option(const struct collector *collector, const char *key, const char *value,
                            struct sc_error *error)
{
    struct sc_nearest keys = {.word = key}, values = {.word = value};
    SC_EACH (setting, &collector->settings) {
        if (!sc_consider(&keys, setting->key))
            continue;
        if (strcmp(setting->words, SC_ANY_NUMBER) == 0)
            return !value[strspn(value, "+-0123456789")] ||
                   sc_refuse(error, "option '%s' takes a number, not '%.100s'", key, value);
        if (sc_consider(&values, setting->value))
            return true;
    }
    return values.best ? sc_refuse_unknown(error, key, &values)
                       : sc_refuse_unknown(error, "option", &keys);
}

static bool plants_faults(const struct collector *collector)
{
    return default_value(collector, "fault") != NULL;
}

static void choose_each_mode(collectors *chosen, struct collector *plain)
{
    sc_push(chosen, plain);
    SC_EACH (setting, &plain->settings) {
        if (strcmp(setting->key, "mode") != 0 || setting->value == default_value(plain, "mode"))
            continue;
        char *spec = words_format("%s:mode=%s", plain->spec, setting->value);
        sc_push(chosen, collector_open(spec));
        free(spec);
    }
}

const collectors *collector_chosen(void)
{
    static collectors chosen;
    if (chosen.count)
        return &chosen;
    SC_EACH (spec, &options.collectors)
        sc_push(&chosen, collector_open(*spec));
    if (chosen.count)
        return &chosen;
    SC_EACH (bundled, collector_bundled()) {
        struct collector *collector =
            collector_is_usual(bundled) ? collector_open(bundled->name) : NULL;
        if (collector && !plants_faults(collector))
            choose_each_mode(&chosen, collector);
    }
    if (!chosen.count)
        process_fail("no collector in %s/libexec/sweepcheck runs by default; name a worker with -c",
                     files_prefix());
    return &chosen;
}
