/* The phases of fragmentation. */
#pragma once

#include "workloads/workload.h"

enum { PHASES = 6, FIRST_BYTES = 128, KEPT_ONE_IN = 32, CHECKPOINTS = 8 };

static inline uint32_t phase_objects(uint32_t size, uint32_t object_bytes)
{
    return (uint32_t)(((uint64_t)size << 20) / object_bytes);
}
