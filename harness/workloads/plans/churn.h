/* Which list churn stores where. */
#pragma once

#include "base/random.h"
#include "workloads/workload.h"

enum { USUAL_SLOTS = 131072, USUAL_SIZE = 3000000, MAX_LENGTH = 8, CHECKPOINTS = 64 };
enum { DIGIT_BITS = 4, WAYS = 1 << DIGIT_BITS, NEXT = 0 };

static const struct sc_form branch = {.slots = WAYS};
static const struct sc_form cell = {.slots = 2, .is_numbered = true};

/* Step n, from 1, depends on n alone. The first steps fill the slots in order. */
static inline uint32_t slot_at(uint32_t slots, uint32_t step)
{
    return step <= slots ? step - 1 : (uint32_t)((sc_mix(step) >> 32) * slots >> 32);
}

static inline uint32_t length_at(uint32_t step)
{
    return 1 + sc_mix(step) % MAX_LENGTH;
}

static inline uint32_t churn_slots(uint32_t size)
{
    return (uint32_t)((uint64_t)size * USUAL_SLOTS / USUAL_SIZE);
}

static inline uint32_t root_shift(uint32_t slots)
{
    uint32_t shift = DIGIT_BITS;
    while (WAYS << shift < (int64_t)slots)
        shift += DIGIT_BITS;
    return shift;
}

static inline uint64_t churn_live_bytes(uint32_t slots)
{
    return slots * (sizeof(void *) + sc_form_bytes(cell) * (1 + MAX_LENGTH) / 2);
}
