/* Memory outside the heap. A small object may own a large buffer, so growth in such *external*
 * bytes brings a collection too.
 *
 * Growth is measured from the lowest total since a collection, not from the total at its end. So
 * what its finalizers release later is credited to it, and does not put off the next one. */
#include "internal.h"

#define MIN_EXTERNAL_GROWTH MIB

void refgc_report_external(struct refgc_heap *handle, ptrdiff_t bytes)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    size_t *total = &heap->stats.external_bytes;
    if (bytes >= 0)
        *total = min_size(*total + (size_t)bytes, PTRDIFF_MAX);
    else
        *total -= min_size(*total, -(size_t)bytes);
    heap->policy.external_floor = min_size(heap->policy.external_floor, *total);
    heap->policy.major_external = min_size(heap->policy.major_external, *total);
    if (refgc_external_is_due(heap))
        refgc_interrupt_runs(mutator_of(handle));
    unlock_heap(heap);
}

static size_t external_growth(const struct heap *heap)
{
    return heap->stats.external_bytes - heap->policy.external_floor;
}

static size_t external_allowance(const struct heap *heap)
{
    return max_size(MIN_EXTERNAL_GROWTH,
                    (heap->stats.live_bytes + heap->policy.major_external) / 3);
}

/* What outlived the last minor and its finalizers belongs to objects that minors will not free. */
bool refgc_old_external_is_due(const struct heap *heap)
{
    return heap->policy.external_floor - heap->policy.major_external >= external_allowance(heap);
}

/* Minors that the embedder asks for can keep the growth small for ever, so what they leave counts
 * too, from the level that automatic minors stay below. */
bool refgc_external_is_due(const struct heap *heap)
{
    size_t allowance = external_allowance(heap);
    return external_growth(heap) >= allowance ||
           (refgc_old_external_is_due(heap) &&
            (heap->policy.external_floor - heap->policy.major_external) / 2 >= allowance);
}

/* Whether they have grown so far during a major in steps that it must end at once. */
bool refgc_external_is_overdue(const struct heap *heap)
{
    return external_growth(heap) / 2 >= external_allowance(heap);
}
