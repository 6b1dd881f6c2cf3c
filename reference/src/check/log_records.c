/* The checker's reading of slot_log.c: the log has each card with a bit set, once. */
#include "check.h"

static uint64_t bits_of_card(const struct heap *heap, size_t offset)
{
    return ((const uint64_t *)heap->barrier_table)[offset / CARD_BYTES];
}

bool refgc_barrier_has_record(const struct heap *heap, void **slot)
{
    size_t offset = (uintptr_t)slot - heap->arena.start;
    return bits_of_card(heap, offset) >> offset / REFGC_WORD % 64 & 1;
}

bool refgc_barrier_log_matches_flags(const struct heap *heap)
{
    const struct work_list *log = &heap->barrier_log;
    for (void **entry = log->base; entry < log->top; entry++)
        if (!bits_of_card(heap, (uintptr_t)*entry - heap->arena.start))
            return false;
    ptrdiff_t flagged = 0;
    for (size_t offset = 0; offset < heap->arena.top * PAGE_BYTES; offset += CARD_BYTES)
        flagged += bits_of_card(heap, offset) != 0;
    return flagged == log->top - log->base;
}
