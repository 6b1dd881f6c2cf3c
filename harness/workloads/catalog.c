#include "workloads/catalog.h"

#include <string.h>

const struct sc_workload sc_workloads[SC_WORKLOAD_COUNT] = {
#define WORKLOAD(identifier, ...) {__VA_ARGS__},
#include "workloads/list.h"
#undef WORKLOAD
};

static bool parse_size(const char *option, struct sc_sized_workload *chosen, struct sc_error *error)
{
    static const char prefix[] = ":size=";
    const struct sc_workload *workload = chosen->workload;
    uint64_t size;
    if (strncmp(option, prefix, strlen(prefix)) != 0 ||
        !sc_parse_number(option + strlen(prefix), workload->greatest_size, &size) ||
        size < workload->least_size)
        return sc_refuse(error, "%s takes size=N, with N from %u to %u, not '%s'", workload->name,
                         workload->least_size, workload->greatest_size, option + 1);
    chosen->size = (uint32_t)size;
    return true;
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
    return !*option || parse_size(option, chosen, error);
}
