/* The checker's reading of barrier/field.c: each slot in the log has its bit set. */
#include "check.h"

bool refgc_barrier_has_record(const struct refgc_heap *heap, void **slot)
{
    size_t word = ((uintptr_t)slot - heap->arena.start) / REFGC_WORD;
    return heap->barrier_table[word / 8] >> word % 8 & 1;
}

bool refgc_barrier_log_matches_flags(const struct refgc_heap *heap)
{
    const struct work_list *log = &heap->barrier_log;
    for (void **entry = log->base; entry < log->top; entry++)
        if (!refgc_barrier_has_record(heap, *entry))
            return false;
    const uint64_t *bits = (const uint64_t *)heap->barrier_table;
    ptrdiff_t flagged = 0;
    for (size_t i = 0; i < heap->arena.top * (BLOCK_BYTES / REFGC_WORD / 64); i++)
        flagged += __builtin_popcountll(bits[i]);
    return flagged == log->top - log->base;
}
