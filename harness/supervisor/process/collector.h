/* Collectors: from a word after -c to a worker that has described itself. */
#pragma once

#include "supervisor/system/options.h"
#include "trace/channel.h"

/* One value of one of an adapter's options. A key's first value is its default. */
struct setting {
    const char *key, *value, *words;
};

struct collector {
    char *spec;    /* as it was given to -c */
    char *name;    /* the same without its options */
    char *options; /* key=value,... */
    char *path;    /* of the worker */
    struct sc_offer offer;
    SC_ARRAY(struct setting) settings;
    char *settings_text;
    char *environment_patterns;
    uint64_t build;
    SC_ARRAY(struct sc_case_entry) cases, controls; /* in the worker's order */
};

typedef SC_ARRAY(struct collector *) collectors;

/* Exits if it cannot be used. Collectors last as long as the process, and a spec is described only
 * once. Call these from one thread. */
struct collector *collector_open(const char *spec);
/* For a spec that came from a file, which must not get to run just any program. */
bool collector_is_surely_a_worker(const char *spec);
/* NULL if the worker is there but does not start. */
struct collector *collector_try(const char *spec, struct sc_error *error);
/* Copies what a worker said of itself, so that its counts and strings are safe to use. */
void collector_take_description(struct collector *collector, const struct sc_description *given);
/* Those given with -c. Otherwise each usual one that plants no faults, in each of its modes. */
const collectors *collector_chosen(void);

/* The value in force for an option: the one given, or else the default; NULL if it has neither.
 * The caller frees it. */
char *collector_option(const struct collector *collector, const char *key);
/* Whether the adapter has that option, and the option can have that value. */
bool collector_check_option(const struct collector *collector, const char *key, const char *value,
                            struct sc_error *error);

/* The collectors that ship with sweepcheck, by name. */
struct bundled {
    char *name;
    char *remedy;       /* how to get it; NULL if it is installed */
    bool is_on_request; /* it is slow or large, so it runs only when it is named */
};
typedef SC_ARRAY(struct bundled) bundled_list;
const bundled_list *collector_bundled(void);

static inline bool collector_is_usual(const struct bundled *bundled)
{
    return !bundled->remedy && !bundled->is_on_request;
}
