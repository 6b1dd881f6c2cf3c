/* The checker's reading of barrier/none.c, which records nothing. */
#include "check.h"

bool refgc_barrier_has_record(const struct heap *heap, void **slot)
{
    (void)heap, (void)slot;
    return false;
}

bool refgc_barrier_log_matches_flags(const struct heap *heap)
{
    return work_list_is_empty(&heap->barrier_log);
}
