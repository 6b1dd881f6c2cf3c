#include "supervisor/output/displaced.h"

#include "supervisor/system/files.h"
#include "supervisor/system/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_same(const json_t *one, const json_t *other, const char *key)
{
    return json_equal(json_object_get(one, key), json_object_get(other, key));
}

static bool has_unknown_violation(const json_t *entry)
{
    size_t index;
    const json_t *violation;
    json_array_foreach (json_object_get(entry, "violations"), index, violation)
        if (!json_is_true(json_object_get(violation, "known")))
            return true;
    return false;
}

static bool any_has_violation(const json_t *entries)
{
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (has_unknown_violation(json_array_get(entries, i)))
            return true;
    return false;
}

static bool has_failed(const json_t *results)
{
    return json_integer_value(json_object_get(results, "exit_status")) != 0 ||
           any_has_violation(json_object_get(results, "cases")) ||
           any_has_violation(json_object_get(results, "searches"));
}

/* NULL if the name, which comes from a file, is not one that keep_file gives. */
static char *path_of(const json_t *entry)
{
    const char *name = json_string_value(json_object_get(entry, "file"));
    return name && words_after(name, "failed-") && !strchr(name, '/')
               ? words_format("%s/%s", options.out, name)
               : NULL;
}

static json_t *keep_file(const json_t *results, json_t *arguments)
{
    strings words = {0};
    words_add(&words, "sweepcheck");
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        words_add(&words, "%s", word ? word : "");
    }
    char *command = words_command(&words);
    char *name = words_format("failed-%010llx.json",
                              (unsigned long long)(words_hash(command, strlen(command)) >> 24));
    char *path = words_format("%s/%s", options.out, name),
         *text = json_dumps(results, JSON_INDENT(1) | JSON_REAL_PRECISION(9));
    files_replace(path, text ? text : "", text ? strlen(text) : 0);
    json_t *entry = json_pack(
        "{s:s, s:O, s:o}", "file", name, "arguments", arguments, "message",
        json_sprintf("an earlier command failed, and its results are in %s: %s", name, command));
    free(text);
    free(path);
    free(name);
    free(command);
    return entry;
}

void displaced_keep(json_t *document, const char *path)
{
    json_t *earlier = json_load_file(path, 0, NULL), *list = json_array(), *entry;
    /* A release's results name their command, and not its arguments. */
    json_t *arguments = json_incref(json_object_get(earlier, "arguments"));
    if (!arguments && !is_same(earlier, document, "command"))
        arguments = json_pack("[O]", json_object_get(earlier, "command"));
    json_t *newest = arguments && has_failed(earlier) ? keep_file(earlier, arguments) : NULL;
    size_t index;
    json_array_foreach (json_object_get(earlier, "displaced"), index, entry) {
        char *file = path_of(entry);
        if (file && access(file, F_OK) == 0 && !is_same(entry, newest, "file") &&
            json_is_string(json_object_get(entry, "message")))
            json_array_append(list, entry);
        free(file);
    }
    json_array_append_new(list, newest);
    json_object_set_new(document, "displaced", list);
    json_decref(arguments);
    json_decref(earlier);
}

static bool has_passed(const json_t *document, const json_t *failed)
{
    size_t index;
    const json_t *entry;
    json_array_foreach (json_object_get(document, "cases"), index, entry)
        if (is_same(entry, failed, "case") && is_same(entry, failed, "collector"))
            return !has_unknown_violation(entry) && !json_object_get(entry, "reason") &&
                   json_integer_value(json_object_get(entry, "variants")) >=
                       json_integer_value(json_object_get(failed, "variants"));
    return false;
}

static bool has_passed_its_cases(const json_t *document, const char *path)
{
    json_t *failed = json_load_file(path, 0, NULL), *entry;
    bool has = any_has_violation(json_object_get(failed, "cases")) &&
               !any_has_violation(json_object_get(failed, "searches"));
    size_t index;
    json_array_foreach (json_object_get(failed, "cases"), index, entry)
        has = has && (!has_unknown_violation(entry) || has_passed(document, entry));
    json_decref(failed);
    return has;
}

static bool has_passed_its_audit(const json_t *document, const char *path)
{
    json_t *failed = json_load_file(path, 0, NULL);
    const json_t *now = json_array_get(json_object_get(document, "audits"), 0);
    const json_t *then = json_array_get(json_object_get(failed, "audits"), 0);
    bool has = !has_failed(document) && is_same(now, then, "command") &&
               is_same(now, then, "thorough") && is_same(now, then, "only");
    json_decref(failed);
    return has;
}

strings displaced_take_answered(json_t *document)
{
    strings answered = {0};
    json_t *list = json_object_get(document, "displaced");
    for (size_t index = json_array_size(list); index-- > 0;) {
        const json_t *entry = json_array_get(list, index);
        char *path = path_of(entry);
        if (is_same(entry, document, "arguments") || has_passed_its_cases(document, path) ||
            has_passed_its_audit(document, path)) {
            sc_push(&answered, path);
            json_array_remove(list, index);
        } else {
            free(path);
        }
    }
    return answered;
}
