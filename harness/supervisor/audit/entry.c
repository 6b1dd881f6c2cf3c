/* From an audit's maps to its entry in results.json. */
#include "supervisor/audit/audit.h"

#include <stdlib.h>
#include <string.h>

static int by_text(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

/* So that the order does not depend on which process came first. Free the items alone. */
static strings keys_in_order(json_t *map)
{
    strings keys = {0};
    for (void *each = json_object_iter(map); each; each = json_object_iter_next(map, each))
        sc_push(&keys, (char *)json_object_iter_key(each));
    if (keys.count)
        qsort((void *)keys.items, keys.count, sizeof *keys.items, by_text);
    return keys;
}

static json_t *values_in_order(json_t *map)
{
    json_t *values = json_array();
    strings keys = keys_in_order(map);
    SC_EACH (key, &keys)
        json_array_append(values, json_object_get(map, *key));
    free((void *)keys.items);
    return values;
}

static json_t *describe_extension(const json_t *extension)
{
    json_t *methods = json_object_get(extension, "methods"), *uncalled = json_array();
    strings names = keys_in_order(methods);
    SC_EACH (name, &names)
        if (!flag_of(methods, *name))
            json_array_append_new(uncalled, json_string(*name));
    free((void *)names.items);
    json_t *entry = json_pack("{s:s}", "name", text_of(extension, "name"));
    results_set_text(entry, "path", text_of(extension, "path"));
    if (has(extension, "incidental"))
        results_set(entry, "incidental", json_true());
    results_set_count(entry, "methods_defined", names.count);
    results_set_count(entry, "methods_called", names.count - json_array_size(uncalled));
    results_set(entry, "uncalled", uncalled);
    return entry;
}

static void set_findings(json_t *entry, const struct audit *audit)
{
    json_t *all = values_in_order(audit->findings), *finding;
    json_t *proven = json_array(), *suspected = json_array();
    size_t index;
    json_array_foreach (all, index, finding) {
        if (json_object_get(finding, "message")) /* it was met under its other key */
            continue;
        findings_explain(finding);
        json_array_append(flag_of(finding, "proven") ? proven : suspected, finding);
        json_object_del(finding, "proven");
    }
    json_decref(all);
    results_set(entry, "findings", proven);
    results_set(entry, "suspicions", suspected);
}

json_t *audit_entry(const struct audit *audit, const char *command)
{
    json_t *only = json_array(), *extensions = values_in_order(audit->extensions), *extension;
    SC_EACH (pattern, audit->only)
        json_array_append_new(only, results_string(*pattern));
    size_t index;
    json_array_foreach (extensions, index, extension)
        json_array_set_new(extensions, index, describe_extension(extension));
    json_t *entry =
        json_pack("{s:o, s:b, s:o, s:o, s:o, s:o}", "command", results_string(command), "thorough",
                  audit->is_thorough, "only", only, "runtimes", values_in_order(audit->runtimes),
                  "extensions", extensions, "types", values_in_order(audit->types));
    if (audit->still_running)
        results_set_count(entry, "still_running", audit->still_running);
    set_findings(entry, audit);
    return entry;
}
