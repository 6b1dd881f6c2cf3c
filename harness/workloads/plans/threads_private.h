/* Which trees threads-private builds, and where it keeps them. */
#pragma once

#include "base/random.h"
#include "workloads/workload.h"

enum { REQUESTS_PER_KEPT = 16, REQUESTS_PER_SESSION = 256, LEAST_DEPTH = 2, DEPTHS = 6 };

static const struct sc_form node_form = {.slots = 2, .is_numbered = true};

static inline uint32_t depth_of(uint32_t number)
{
    return LEAST_DEPTH + (uint32_t)(sc_mix(number) >> 16 & 0xffff) % DEPTHS;
}

/* 0 for no tree. */
static inline uint32_t nodes_of(uint32_t number)
{
    return number ? (2U << depth_of(number)) - 1 : 0;
}

static inline uint32_t sessions_per_thread(uint32_t size, uint32_t threads)
{
    return size / REQUESTS_PER_SESSION / threads + 1;
}

static inline bool is_kept(uint32_t number)
{
    return sc_mix(number) % REQUESTS_PER_KEPT == 0;
}

static inline uint32_t session_of(uint32_t number, uint32_t sessions)
{
    return (uint32_t)((sc_mix(number) >> 32) * sessions >> 32);
}

/* `kept` has the number of each session's tree, or 0. */
static inline uint64_t sessions_bytes(const uint32_t *kept, uint64_t sessions)
{
    uint64_t nodes = 0;
    for (uint64_t session = 0; session < sessions; session++)
        nodes += nodes_of(kept[session]);
    return sessions * sizeof(void *) + nodes * sc_form_bytes(node_form);
}
