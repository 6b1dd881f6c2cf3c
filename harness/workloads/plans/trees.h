/* The sizes of complete binary trees, and of the two workloads that build them. */
#pragma once

#include "workloads/workload.h"

static inline uint64_t tree_nodes(uint32_t depth)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): bench bounds the size
    return (UINT64_C(2) << depth) - 1;
}

enum { MIN_DEPTH = 4 };

static inline uint32_t gcbench_array_bytes(uint32_t size)
{
    enum { USUAL_DEPTH = 18, USUAL_DOUBLES = 500000 };
    return ((uint64_t)USUAL_DOUBLES << size >> USUAL_DEPTH) * sizeof(double);
}

/* How many of one depth it builds from the top, and then from the bottom. */
static inline uint32_t gcbench_trees(uint32_t size, uint32_t depth)
{
    return (uint32_t)(2 * tree_nodes(size) / tree_nodes(depth));
}

static inline uint32_t binary_trees_count(uint32_t size, uint32_t depth)
{
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): bench bounds the size
    return 1U << (size - depth + MIN_DEPTH);
}
