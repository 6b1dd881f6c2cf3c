/* Which keys lru-cache looks up, and what it keeps for them. */
#pragma once

#include "base/random.h"
#include "workloads/workload.h"

enum { LOOKUPS_PER_ENTRY = 40, KEYS_PER_ENTRY = 4, CHECKPOINTS = 64 };
enum { LEAST_BYTES = 32, BYTE_STEP = 32, BYTE_STEPS = 8 };

static const struct sc_form entry_form = {.slots = 3, .is_numbered = true};

/* The product of two uniform numbers favours the low keys. */
static inline uint32_t key_at(uint32_t keys, uint32_t lookup)
{
    uint64_t bits = sc_mix(lookup + 1);
    uint64_t share = (bits >> 32) * (uint32_t)bits >> 32;
    return 1 + (uint32_t)(share * keys >> 32);
}

static inline uint32_t value_bytes(uint32_t key)
{
    return LEAST_BYTES + key % BYTE_STEPS * BYTE_STEP;
}
