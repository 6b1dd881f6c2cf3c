/* The checker's reading of barrier/object.c: a large holder's cards are both flagged and logged. */
#include "check.h"

bool refgc_barrier_has_record(const struct heap *heap, void **slot)
{
    return *card_of(heap, slot);
}

bool refgc_barrier_log_matches_flags(const struct heap *heap)
{
    const struct work_list *log = &heap->barrier_log;
    for (void **entry = log->base; entry < log->top; entry++)
        if (!refgc_barrier_has_record(heap, *entry))
            return false;
    ptrdiff_t flagged = 0;
    for (size_t i = 0; i < heap->arena.top * (BLOCK_BYTES / CARD_BYTES); i++)
        flagged += heap->barrier_table[i];
    return flagged == log->top - log->base;
}
