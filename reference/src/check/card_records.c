/* The checker's reading of barrier/card.c, which has a flag for each card and no log. */
#include "check.h"

bool refgc_barrier_has_record(const struct heap *heap, void **slot)
{
    return *card_of(heap, slot);
}

bool refgc_barrier_log_matches_flags(const struct heap *heap)
{
    return work_list_is_empty(&heap->barrier_log);
}
