#include "supervisor/audit/excuses.h"

#include "supervisor/system/process.h"
#include "supervisor/triage/known.h"
#include "supervisor/triage/versions.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The fields of an entry, which up to `used_by` are keys of a finding too. */
static const char *const field_names[] = {"extension", "type",    "class",    "field", "offset",
                                          "stored_by", "used_by", "versions", "with"};

/* ---- Reading ---- */

static bool parse_field(json_t *excuse, char *word, struct sc_error *error)
{
    const char *name = strsep(&word, "=");
    if (sc_look_up(field_names, "field", name, error) < 0 ||
        !(word = known_unquote(name, word, error)))
        return false;
    if (has(excuse, name))
        return sc_refuse(error, "'%s' is given twice", name);
    results_set_text(excuse, name, word);
    if (strcmp(name, "with") == 0 && strcmp(word, "thorough") != 0)
        return sc_refuse(error, "expected with=thorough, not with=%s", word);
    return strcmp(name, "versions") != 0 || versions_check(word, "0", &(bool){0}, error);
}

static bool parse_line(json_t *excuse, char *line, struct sc_error *error)
{
    char *word = known_next_word(&line);
    if (sc_look_up(audit_kind_names, "kind of finding", word, error) < 0)
        return false;
    results_set_text(excuse, "kind", word);
    while ((word = known_next_word(&line)) && strcmp(word, "--") != 0)
        if (!parse_field(excuse, word, error))
            return false;
    results_set_text(excuse, "reason", line + strspn(line, " \t"));
    if (!has(excuse, "reason"))
        return sc_refuse(error, "the entry lacks ' -- ' and a reason");
    if (!has(excuse, "extension"))
        return sc_refuse(error, "the entry lacks extension=NAME");
    return true;
}

json_t *excuses_read(const char *path)
{
    json_t *excuses = json_array();
    if (!path)
        return excuses;
    struct sc_error error;
    struct sc_lines lines = {.file = fopen(path, "re")};
    if (!lines.file)
        process_fail("%s: %s", path, strerror(errno));
    bool is_read = true;
    for (char *line; is_read && (line = sc_next_line(&lines, &error));) {
        json_t *excuse =
            json_pack("{s:o, s:i}", "file", results_string(path), "line", lines.number);
        json_array_append_new(excuses, excuse);
        words_clean(line, strlen(line) + 1, "\t");
        is_read = parse_line(excuse, line, &error);
    }
    fclose(lines.file);
    if (!is_read || lines.failed) {
        sc_locate(&error, path, lines.number);
        process_fail("%s", error.text);
    }
    return excuses;
}

/* ---- Spelling ---- */

/* A list cannot hold a double quote, or a # after a blank. */
static char *spelled(const json_t *object, const char *key)
{
    char *value = words_format("%s", text_of(object, key));
    for (char *c = value; *c; c++)
        if (*c == '"' || (*c == '#' && c > value && c[-1] == ' '))
            *c = '?';
    return value;
}

static void put_field(FILE *file, const json_t *finding, const char *key)
{
    char *value = spelled(finding, key);
    if (*value)
        fprintf(file, strchr(value, ' ') ? " %s=\"%s\"" : " %s=%s", key, value);
    free(value);
}

/* What tells it from the others of its type. A static's address changes with every build. */
static const char *locator_of(const json_t *finding)
{
    if (findings_is_of_type(finding))
        return "";
    const char *offset = text_of(finding, "offset");
    bool is_steady = *offset && !(words_after(offset, "0x") && has(finding, "stored_by"));
    return has(finding, "field") ? "field" : is_steady ? "offset" : "stored_by";
}

static void set_signature(json_t *finding)
{
    struct draft signature;
    draft_open(&signature);
    fputs(text_of(finding, "kind"), signature.file);
    put_field(signature.file, finding, "extension");
    put_field(signature.file, finding, has(finding, "type") ? "type" : "class");
    put_field(signature.file, finding, locator_of(finding));
    draft_close(&signature);
    results_set_text(finding, "signature", signature.text);
    free(signature.text);
}

static void suggest_entry(json_t *finding, bool is_thorough)
{
    struct draft entry;
    draft_open(&entry);
    fputs(text_of(finding, "signature"), entry.file);
    if (strcmp(locator_of(finding), "stored_by") != 0)
        put_field(entry.file, finding, "stored_by");
    put_field(entry.file, finding, "used_by");
    fprintf(entry.file, "%s -- REASON", is_thorough ? " with=thorough" : "");
    draft_close(&entry);
    results_set_text(finding, "entry", entry.text);
    free(entry.text);
}

/* ---- Matching ---- */

static bool agrees(const json_t *excuse, const json_t *finding, const char *key)
{
    char *listed = spelled(excuse, key), *found = spelled(finding, key);
    bool is_same = strcmp(listed, found) == 0;
    free(listed);
    free(found);
    return is_same;
}

static bool applies(const json_t *excuse, const struct audit *audit)
{
    bool is_within = !has(excuse, "versions");
    for (void *each = json_object_iter(audit->runtimes); each && !is_within;
         each = json_object_iter_next(audit->runtimes, each))
        versions_check(text_of(excuse, "versions"),
                       text_of(json_object_iter_value(each), "version"), &is_within,
                       &(struct sc_error){0});
    return is_within;
}

/* Leaving a field out never widens an entry: it must say whose word it is, and which. Where it
 * gives the word, the methods may differ, since the order of the tests decides which come first. */
static bool matches(const json_t *excuse, const json_t *finding)
{
    const char *holder = has(excuse, "type") || !has(excuse, "class") ? "type" : "class";
    const char *word = has(excuse, "field")    ? "field"
                       : has(excuse, "offset") ? "offset"
                                               : "stored_by";
    return agrees(excuse, finding, "kind") && agrees(excuse, finding, "extension") &&
           agrees(excuse, finding, holder) && (has(excuse, holder) || !has(finding, "class")) &&
           (agrees(excuse, finding, word) || findings_is_of_type(finding)) &&
           (has(excuse, word) || !has(finding, "offset"));
}

/* Returns the first that matches, or NULL. */
static const json_t *match_all(const json_t *excuses, const struct audit *audit,
                               const json_t *finding)
{
    json_t *first = NULL, *excuse;
    size_t index;
    json_array_foreach (excuses, index, excuse) {
        if (!applies(excuse, audit) || !matches(excuse, finding))
            continue;
        results_set(excuse, "shown", json_true());
        first = first ? first : excuse;
    }
    return first;
}

void excuses_apply(const json_t *excuses, const struct audit *audit, json_t *entry)
{
    json_t *finding;
    size_t index;
    json_array_foreach (json_object_get(entry, "suspicions"), index, finding) {
        set_signature(finding);
        match_all(excuses, audit, finding);
    }
    json_array_foreach (json_object_get(entry, "findings"), index, finding) {
        set_signature(finding);
        const json_t *excuse = match_all(excuses, audit, finding);
        results_set(finding, "known", json_boolean(excuse));
        if (excuse)
            results_set_text(finding, "known_reason", text_of(excuse, "reason"));
        else
            suggest_entry(finding, audit->is_thorough);
    }
}

/* ---- Stale entries ---- */

/* Whether the command did what once showed the defect. A method that is gone will never do it. */
static bool was_tried(const json_t *excuse, const struct audit *audit)
{
    const json_t *extension = json_object_get(audit->extensions, text_of(excuse, "extension"));
    json_t *methods = json_object_get(extension, "methods");
    bool is_used = false;
    for (void *each = json_object_iter(methods); each; each = json_object_iter_next(methods, each))
        is_used |= json_is_true(json_object_iter_value(each));
    return is_used && applies(excuse, audit) && (audit->is_thorough || !has(excuse, "with")) &&
           !json_is_false(json_object_get(methods, text_of(excuse, "stored_by"))) &&
           !json_is_false(json_object_get(methods, text_of(excuse, "used_by")));
}

json_t *excuses_stale(const json_t *excuses, const struct audit *audit)
{
    json_t *stale = json_array(), *excuse;
    size_t index;
    json_array_foreach (excuses, index, excuse) {
        if (flag_of(excuse, "shown") || !was_tried(excuse, audit))
            continue;
        const char *file = text_of(excuse, "file");
        int line = (int)count_of(excuse, "line");
        json_t *message = json_sprintf("%s:%d: %s was audited, and shows no such %s", file, line,
                                       text_of(excuse, "extension"), text_of(excuse, "kind"));
        json_array_append_new(
            stale, json_pack("{s:s, s:i, s:o}", "file", file, "line", line, "message", message));
    }
    return stale;
}
