/* Lists of known failures, as they are written. triage.h says which finds they excuse. */
#pragma once

#include "supervisor/process/collector.h"
#include "supervisor/triage/witness.h"

struct known_entry {
    char *file;
    unsigned line;
    char *reason;
    /* A name in it that this collector does not have, as an error's text. Such an entry is kept
     * only for that: it may be meant for another collector that shares the list. */
    char *misfit;

    uint32_t kinds;                /* a bit for each kind of violation */
    struct sc_signature signature; /* an empty part matches any */
    sc_name rule;                  /* or empty */
    char *case_name;               /* the only case in which it counts; or NULL */
    need_list needs;
    bool has_stated_needs;  /* rather than those of its witness */
    struct witness witness; /* without operations if there is none */
    bool is_confirmed;      /* this version should have the defect */

    bool was_tested; /* its case came to a pass or a failure */
    _Atomic bool was_shown;
};

/* The entries that apply to one collector, in its version and with its options. */
typedef SC_ARRAY(struct known_entry) known_list;

bool known_read(known_list *list, const char *path, const struct collector *collector,
                struct sc_error *error);
void known_free(known_list *list);

/* Nothing ties such an entry to one defect, so it excuses nothing. */
static inline bool known_is_too_wide(const struct known_entry *entry)
{
    return !entry->case_name && !entry->witness.ops.count;
}

/* An entry for a violation. `proof` is its witness or its case, as a field. The caller frees it. */
char *known_suggest(const struct collector *collector, const char *signature, const char *proof);

/* ---- For an audit's lists too ---- */

/* Cuts a word off the line, or returns NULL. Blanks between double quotes do not end one. */
char *known_next_word(char **rest);
/* A field's value without its quotes; or NULL, with an error, if it is absent or malformed. */
char *known_unquote(const char *name, char *value, struct sc_error *error);
