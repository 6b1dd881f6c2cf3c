#include "supervisor/system/limits.h"

#include "supervisor/system/options.h"
#include "supervisor/system/process.h"
#include "trace/channel.h"

#include <sys/param.h>
#include <sys/resource.h>

static uint64_t limit_of(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

uint64_t limits_address_space(void)
{
    return limit_of(RLIMIT_AS);
}

uint32_t limits_channel_capacity(void)
{
    /* Each job may have three channels, and most of the space must be left to a worker's heap. */
    enum { SHARES_FOR_EACH_JOB = 8, ROOMY = 1 << 19, LEAST = 1 << 14 };
    uint64_t share = limits_address_space() / SHARES_FOR_EACH_JOB / MAX(options.jobs, 1);
    /* Shared memory is a file, as far as `ulimit -f` goes. */
    uint32_t capacity =
        sc_channel_capacity(MIN(MAX(share, sc_channel_bytes(ROOMY)), limit_of(RLIMIT_FSIZE)));
    if (capacity < LEAST)
        process_fail("the memory to share with a worker needs a file of %zu KiB%s",
                     sc_channel_bytes(LEAST) / 1024 + 1, limits_tell().text);
    return capacity;
}

struct sc_error limits_tell(void)
{
    static const struct {
        int resource;
        char flag;
    } limits[] = {{RLIMIT_AS, 'v'}, {RLIMIT_DATA, 'd'}, {RLIMIT_FSIZE, 'f'}};
    struct sc_error told = {""};
    for (size_t i = 0; i < SC_COUNT(limits); i++)
        if (limit_of(limits[i].resource) != RLIM_INFINITY)
            sc_add_text(told.text, "%s ulimit -%c of %lu KiB", *told.text ? "," : " (under",
                        limits[i].flag, limit_of(limits[i].resource) / 1024);
    sc_add_text(told.text, "%s", *told.text ? ")" : "");
    return told;
}
