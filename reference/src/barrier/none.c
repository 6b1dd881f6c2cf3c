/* No barrier. Without one there can be no minors and no steps, so there is nothing to record. */
#include "../internal.h"

const bool refgc_has_barrier = false;

const char *refgc_barrier_name(void)
{
    return "none";
}

void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot)
{
    (void)heap, (void)by, (void)holder, (void)slot;
}

void refgc_barrier_scan(struct heap *heap)
{
    (void)heap;
}

void refgc_barrier_forget(struct heap *heap)
{
    (void)heap;
}
