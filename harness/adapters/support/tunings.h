/* Settings that reach the collector through its own environment variables. What the user has put
 * in those always wins. */
#pragma once

#include "common.h"

#include <string.h>

struct sc_tuning {
    struct sc_setting setting;
    const char *text; /* for one of the functions below */
};

/* sc_setting(), for a list that ends in the same way. */
static inline const struct sc_tuning *sc_choose_tuning(const struct sc_tuning *tunings)
{
    struct sc_setting settings[SC_MAX_SETTINGS + 1] = {0};
    for (size_t i = 0; i < SC_MAX_SETTINGS && tunings[i].setting.name; i++)
        settings[i] = tunings[i].setting;
    return &tunings[sc_setting(settings)];
}

/* Sets each variable of "NAME=value NAME=value" that is not set yet. */
static inline void sc_default_variables(const char *text)
{
    char name[64], value[64];
    for (int used; sscanf(text, " %63[^=]=%63s%n", name, value, &used) == 2; text += used)
        if (setenv(name, value, false) != 0)
            sc_fatal("no memory for %s", name);
}

/* For a variable that is a list with commas, in which a later entry replaces an earlier one. */
static inline void sc_prepend_to_variable(const char *name, const char *text)
{
    const char *others = getenv(name);
    char *whole;
    if (asprintf(&whole, "%s,%s", text, others ? others : "") < 0 || setenv(name, whole, true) != 0)
        sc_fatal("no memory for %s", name);
    free(whole);
}
