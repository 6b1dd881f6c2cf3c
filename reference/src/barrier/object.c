/* Object remembering: the first old-to-young store lists its holder, later stores into it are
 * free, and the minor scans all of it. That would be slow for a large holder, so it is
 * remembered a *card* of 512 bytes at a time. */
#include "../internal.h"

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "object";
}

void refgc_barrier_record(struct refgc_heap *heap, void *holder, void **slot)
{
    if (block_of(heap, holder)->tracing != TRACE_LARGE_SLOTS) {
        refgc_remember_holder(heap, holder);
    } else if (!*refgc_card(heap, slot)) {
        *refgc_card(heap, slot) = 1;
        work_list_push(&heap->barrier_log, (char *)slot - (uintptr_t)slot % CARD_BYTES);
    }
}

/* The log is rebuilt in place: scanning a card adds at most that card. */
void refgc_barrier_scan(struct refgc_heap *heap)
{
    void **end = heap->barrier_log.top;
    heap->barrier_log.top = heap->barrier_log.base;
    for (void **entry = heap->barrier_log.base; entry < end; entry++) {
        char *card = *entry;
        *refgc_card(heap, card) = 0;
        refgc_each_slot_between(heap, refgc_find_object(heap, card), card, card + CARD_BYTES,
                                refgc_scan_slot);
    }
}

void refgc_barrier_forget(struct refgc_heap *heap)
{
    for (void **entry = heap->barrier_log.base; entry < heap->barrier_log.top; entry++)
        *refgc_card(heap, *entry) = 0;
    refgc_work_list_clear(heap, &heap->barrier_log);
}
