/* One audit: what its processes reported, merged. It is kept as the entry of `audits` that
 * docs/results.md describes. */
#pragma once

#include "supervisor/audit/debug.h"
#include "supervisor/output/results.h"
#include "supervisor/system/words.h"

struct audit {
    const strings *only; /* patterns of the extensions that count; empty for all */
    bool is_thorough;
    struct debug *debug;

    /* Objects, each keyed by what tells its members apart. */
    json_t *runtimes, *types, *findings;
    json_t *extensions; /* each with `methods`, which says of each whether it was called */
    json_t *others;     /* the names of the extensions that `only` leaves out */
    unsigned still_running;
    struct sc_error flaw; /* why a process's share is missing; or empty */
};

static inline bool has(const json_t *object, const char *key)
{
    return json_object_get(object, key) != NULL;
}

/* The empty string if the key is absent. */
static inline const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static inline json_int_t count_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static inline bool flag_of(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

/* ---- reading.c ---- */

/* Fills the audit from a folder of records. Set its first two members first. */
void audit_read(struct audit *audit, const char *folder);
void audit_free(struct audit *audit);
/* A pattern of --only may name the extension, its last part, or a folder that it is in. */
bool audit_names(const char *pattern, const char *extension);

/* ---- findings.c ---- */

/* Names the field, and merges the finding with those that are the same. Takes it over. */
void findings_add(struct audit *audit, json_t *finding, const struct place *place);
/* Whether it is about a type as a whole. Its method is then only the one that happened to show it.
 */
bool findings_is_of_type(const json_t *finding);
/* Gives it a `message` and a `story`. */
void findings_explain(json_t *finding);

/* ---- entry.c ---- */

/* The entry for results.json, with everything in order. */
json_t *audit_entry(const struct audit *audit, const char *command);

/* ---- printing.c ---- */

void audit_print(const json_t *entry, bool is_verbose);
