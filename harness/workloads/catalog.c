#include "workloads/catalog.h"

#include <stdio.h>
#include <string.h>

const struct sc_workload sc_workloads[SC_WORKLOAD_COUNT] = {
#define WORKLOAD(identifier, ...) {.name = __VA_ARGS__},
#include "workloads/list.h"
#undef WORKLOAD
};

static bool has_key(const char *option, const char *key)
{
    return strncmp(option, key, strlen(key)) == 0;
}

static bool parse_value(const char *option, uint32_t least, uint32_t greatest, uint32_t *value)
{
    uint64_t number;
    if (!sc_parse_number(strchr(option, '=') + 1, greatest, &number) || number < least)
        return false;
    *value = (uint32_t)number;
    return true;
}

static bool parse_option(const char *option, struct sc_sized_workload *chosen,
                         struct sc_error *error)
{
    const struct sc_workload *workload = chosen->workload;
    if (has_key(option, "threads=")) {
        if (!workload->is_threaded)
            return sc_refuse(error, "%s has one thread, and does not take '%s'", workload->name,
                             option);
        return parse_value(option, 1, SC_MAX_WORKLOAD_THREADS, &chosen->threads) ||
               sc_refuse(error, "%s takes threads=N, with N from 1 to %d, not '%s'", workload->name,
                         SC_MAX_WORKLOAD_THREADS, option);
    }
    return (has_key(option, "size=") &&
            parse_value(option, workload->least_size, workload->greatest_size, &chosen->size)) ||
           sc_refuse(error, "%s takes %ssize=N, with N from %u to %u, not '%s'", workload->name,
                     workload->is_threaded ? "threads=N, and " : "", workload->least_size,
                     workload->greatest_size, option);
}

bool sc_parse_workload(const char *text, bool is_quick, struct sc_sized_workload *chosen,
                       struct sc_error *error)
{
    char name[128];
    const char *option = strchrnul(text, ':');
    sc_set_text(name, "%.*s", (int)(option - text), text);
    int index = sc_look_up(sc_workloads, "workload", name, error);
    if (index < 0)
        return false;
    chosen->workload = &sc_workloads[index];
    chosen->size = is_quick ? chosen->workload->quick_size : chosen->workload->usual_size;
    chosen->threads = 0;
    while (*option) {
        char one[128];
        const char *start = option + 1;
        option = strchrnul(start, ',');
        sc_set_text(one, "%.*s", (int)(option - start), start);
        if (!parse_option(one, chosen, error))
            return false;
    }
    return true;
}

void sc_spell_workload(const struct sc_sized_workload *chosen, sc_workload_text text)
{
    snprintf(text, sizeof(sc_workload_text), "%s:size=%u", chosen->workload->name, chosen->size);
    if (chosen->threads)
        sc_append_text(text, sizeof(sc_workload_text), ",threads=%u", chosen->threads);
}
