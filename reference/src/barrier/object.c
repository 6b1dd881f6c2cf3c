/* Object remembering: the first old-to-young store lists its holder, later stores into it are
 * free, and the minor scans all of it. That would be slow for a large holder, so it is
 * remembered a *card* of 512 bytes at a time. */
#include "../internal.h"

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "object";
}

void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot)
{
    if (block_of(heap, holder)->tracing != TRACE_LARGE_SLOTS)
        refgc_remember_holder(heap, by, holder);
    else if (!change_bits(card_of(heap, slot), 1, 0))
        log_push(heap, by, (char *)slot - (uintptr_t)slot % CARD_BYTES);
}

/* The log is rebuilt in place: scanning a card adds at most that card. */
void refgc_barrier_scan(struct heap *heap)
{
    void **end = heap->barrier_log.top;
    heap->barrier_log.top = heap->barrier_log.base;
    for (void **entry = heap->barrier_log.base; entry < end; entry++) {
        char *card = *entry;
        *card_of(heap, card) = 0;
        refgc_each_slot_between(heap, refgc_object_at(heap, card), card, card + CARD_BYTES,
                                refgc_scan_slot);
    }
}

void refgc_barrier_forget(struct heap *heap)
{
    for (void **entry = heap->barrier_log.base; entry < heap->barrier_log.top; entry++)
        *card_of(heap, *entry) = 0;
    refgc_work_list_clear(heap, &heap->barrier_log);
}
