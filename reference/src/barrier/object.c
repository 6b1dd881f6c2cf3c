/* Object remembering: the first old-to-young store lists its holder, later stores into it are
 * free, and the minor scans all of it. That would be slow for a large holder, so its
 * slots are logged one by one (slot_log.c). */
#include "../internal.h"

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "object";
}

enum { MAX_SLOTS_SCANNED_WHOLE = 128 };

void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot)
{
    const struct page *page = page_of(heap, holder);
    if (page->tracing == TRACE_SLOTS && page->slot_count <= MAX_SLOTS_SCANNED_WHOLE)
        refgc_remember_holder(heap, by, holder);
    else
        refgc_slot_log_add(heap, by, slot);
}

void refgc_barrier_scan(struct heap *heap)
{
    refgc_slot_log_scan(heap);
}

void refgc_barrier_forget(struct heap *heap)
{
    refgc_slot_log_forget(heap);
}
