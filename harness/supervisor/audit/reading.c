/* Reads the records that audit/records.c wrote. They come from a program that may be corrupt. */
#include "supervisor/audit/audit.h"
#include "supervisor/system/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* One line. `fields` has the values as text that is safe to show. */
struct record {
    const char *word;
    json_t *fields;
    struct place place;
};

static void unescape(char *value)
{
    char *out = value;
    for (; *value; value++, out++) {
        *out = *value;
        if (*value == '%' && strspn(value + 1, "0123456789ABCDEF") >= 2) {
            *out = (char)strtol((char[]){value[1], value[2], 0}, NULL, 16);
            value += 2;
        }
    }
    *out = '\0';
}

static struct address address_in(const char *value)
{
    char *end;
    uint64_t at = strtoull(value, &end, 10);
    return (struct address){*end == ':' ? end + 1 : NULL, at};
}

/* False if the key is not one of a place's. */
static bool read_place(struct place *place, const char *key, const char *value)
{
    struct step *step = place->step_count ? &place->steps[place->step_count - 1] : NULL;
    if (strcmp(key, "static") == 0)
        place->static_word = address_in(value);
    else if (strcmp(key, "used_at") == 0)
        place->used_at = address_in(value);
    else if (strcmp(key, "function") == 0 && place->function_count < AUDIT_MAX_FUNCTIONS)
        place->functions[place->function_count++] = address_in(value);
    else if (strcmp(key, "method_at") == 0 && place->method_count < AUDIT_MAX_METHODS)
        place->methods[place->method_count++] = address_in(value);
    else if (strcmp(key, "part") == 0)
        place->part = value;
    else if (strcmp(key, "offset") == 0 && place->step_count < AUDIT_MAX_STEPS)
        place->steps[place->step_count++].offset = strtoull(value, NULL, 10);
    else if (strcmp(key, "block_bytes") == 0 && step)
        step->block_bytes = strtoull(value, NULL, 10);
    else if (strcmp(key, "allocator") == 0 && step)
        step->allocator = address_in(value);
    else
        return false;
    return true;
}

/* The record points into the line. */
static struct record parse_record(char *line)
{
    struct record record = {.word = strsep(&line, "\t"), .fields = json_object()};
    while (line) {
        char *value = strsep(&line, "\t");
        const char *key = strsep(&value, "=");
        if (!value)
            continue;
        unescape(value);
        if (read_place(&record.place, key, value))
            continue;
        words_clean(value, strlen(value) + 1, "");
        results_set_text(record.fields, key, value);
    }
    return record;
}

/* The member of the map that has these two fields of the record's; made if need be. */
static json_t *member_for(json_t *map, const json_t *fields, const char *one, const char *other)
{
    char *key = words_format("%s\t%s", text_of(fields, one), text_of(fields, other));
    json_t *member = json_object_get(map, key);
    if (!member) {
        member = json_pack("{s:s, s:s}", one, text_of(fields, one), other, text_of(fields, other));
        json_object_set_new(map, key, member);
    }
    free(key);
    return member;
}

static void add_count(json_t *object, const char *key, uint64_t more)
{
    results_set_count(object, key, (uint64_t)count_of(object, key) + more);
}

static void add_type(struct audit *audit, const json_t *fields)
{
    json_t *type = member_for(audit->types, fields, "extension", "type");
    uint64_t objects = 0;
    sc_parse_number(text_of(fields, "objects"), INT64_MAX, &objects);
    results_set(type, "protected", json_boolean(*text_of(fields, "protected") == '1'));
    add_count(type, "objects", objects);
}

static bool add_finding(struct audit *audit, const struct record *record)
{
    static const char *const kept[] = {"kind",      "extension", "class",    "type", "referent",
                                       "stored_by", "used_by",   "evidence", "cure"};
    const json_t *fields = record->fields;
    if (sc_look_up(audit_kind_names, "kind", text_of(fields, "kind"), &(struct sc_error){0}) < 0)
        return false;
    json_t *finding = json_pack("{s:b}", "proven", *text_of(fields, "proven") == '1');
    for (size_t i = 0; i < SC_COUNT(kept); i++)
        results_set_text(finding, kept[i], text_of(fields, kept[i]));
    findings_add(audit, finding, &record->place);
    return true;
}

bool audit_names(const char *pattern, const char *extension)
{
    return fnmatch(pattern, extension, FNM_LEADING_DIR) == 0 ||
           fnmatch(pattern, basename(extension), 0) == 0;
}

static bool is_wanted(const struct audit *audit, const char *name)
{
    SC_EACH (pattern, audit->only)
        if (audit_names(*pattern, name))
            return true;
    return !audit->only->count;
}

static bool add_about_extension(struct audit *audit, const struct record *record)
{
    const char *name = text_of(record->fields, "extension");
    const char *method = text_of(record->fields, "method");
    if (!*name)
        return false;
    if (!is_wanted(audit, name))
        return json_object_set_new(audit->others, name, json_true()) == 0;
    if (!json_object_get(audit->extensions, name))
        json_object_set_new(audit->extensions, name,
                            json_pack("{s:s, s:{}}", "name", name, "methods"));
    json_t *extension = json_object_get(audit->extensions, name);
    json_t *methods = json_object_get(extension, "methods");
    bool is_call = strcmp(record->word, "called") == 0;
    if (is_call || strcmp(record->word, "defined") == 0)
        results_set(methods, method, json_boolean(is_call || flag_of(methods, method)));
    else if (strcmp(record->word, "extension") == 0)
        results_set_text(extension, "path", text_of(record->fields, "path"));
    else if (strcmp(record->word, "incidental") == 0)
        results_set(extension, "incidental", json_true());
    else if (strcmp(record->word, "type") == 0)
        add_type(audit, record->fields);
    else
        return strcmp(record->word, "finding") == 0 && add_finding(audit, record);
    return true;
}

static bool add_record(struct audit *audit, const struct record *record)
{
    const json_t *fields = record->fields;
    if (strcmp(record->word, "runtime") == 0)
        add_count(member_for(audit->runtimes, fields, "name", "version"), "processes", 1);
    else if (strcmp(record->word, "refusal") == 0)
        sc_refuse(&audit->flaw, "%s %s cannot be audited: %s", text_of(fields, "name"),
                  text_of(fields, "version"), text_of(fields, "reason"));
    else
        return add_about_extension(audit, record);
    return true;
}

/* A last line without its end is still being written, or its process was killed in the act. */
static void read_process(struct audit *audit, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        sc_refuse(&audit->flaw, "cannot read a process's records, %s: %s", path, strerror(errno));
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    for (ssize_t size; (size = getline(&line, &capacity, file)) > 0 && line[size - 1] == '\n';) {
        line[size - 1] = '\0';
        struct record record = parse_record(line);
        if (!add_record(audit, &record))
            sc_refuse(&audit->flaw, "process %s wrote a damaged record", basename(path));
        json_decref(record.fields);
    }
    free(line);
    fclose(file);
}

static void read_entry(struct audit *audit, const char *folder, const char *name)
{
    uint64_t process;
    if (strcmp(name, AUDIT_LOST_NAME) == 0)
        sc_refuse(&audit->flaw,
                  "a process could not write a record in %s, for lack of space or of "
                  "file descriptors, so findings may be missing",
                  folder);
    if (!sc_parse_number(name, INT32_MAX, &process))
        return;
    char state = proc_read((pid_t)process).state;
    audit->still_running += state && state != 'Z';
    char *path = words_format("%s/%s", folder, name);
    read_process(audit, path);
    free(path);
}

void audit_read(struct audit *audit, const char *folder)
{
    audit->runtimes = json_object();
    audit->types = json_object();
    audit->findings = json_object();
    audit->extensions = json_object();
    audit->others = json_object();
    audit->debug = debug_open();
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        sc_refuse(&audit->flaw,
                  "cannot read the records in %s: %s; the command must leave that "
                  "folder alone",
                  folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        read_entry(audit, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}

void audit_free(struct audit *audit)
{
    json_t *maps[] = {audit->runtimes, audit->types, audit->findings, audit->extensions,
                      audit->others};
    for (size_t i = 0; i < SC_COUNT(maps); i++)
        json_decref(maps[i]);
    debug_close(audit->debug);
}
