/* The requests of threads-shared, and its table's contents. */
#pragma once

#include "base/random.h"
#include "workloads/workload.h"

enum { REQUESTS_PER_KEY = 40, REQUESTS_PER_UPDATE = 4, KEYS_PER_BUCKET = 2, STRIPES = 256 };
enum { LEAST_BYTES = 24, BYTE_STEP = 24, BYTE_STEPS = 5, CACHE_LINE_BYTES = 64 };

static const struct sc_form entry_form = {.slots = 2, .is_numbered = true};  /* by its key */
static const struct sc_form record_form = {.slots = 1, .is_numbered = true}; /* by its version */
static const struct sc_form reply_form = {.slots = 1, .is_numbered = true};  /* by its key */

static inline uint32_t key_of(uint32_t keys, uint32_t request)
{
    return 1 + (uint32_t)((sc_mix(request + 1) >> 32) * keys >> 32);
}

static inline bool is_update(uint32_t request)
{
    return sc_mix(request + 1) % REQUESTS_PER_UPDATE == 0;
}

static inline uint32_t content_bytes(uint32_t key)
{
    return LEAST_BYTES + key % BYTE_STEPS * BYTE_STEP;
}

static inline uint64_t key_bytes(uint32_t key)
{
    return sc_form_bytes(entry_form) + sc_form_bytes(record_form) + content_bytes(key);
}

/* By key. The caller frees it. */
static inline uint32_t *count_updates(uint32_t keys, uint32_t requests)
{
    uint32_t *updates = sc_new_numbers(keys + 1);
    for (uint32_t request = 0; request < requests; request++)
        updates[key_of(keys, request)] += is_update(request);
    return updates;
}
