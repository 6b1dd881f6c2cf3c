/* Field logging: each old slot that is given a young child is logged once, so the minor reads
 * exactly those slots. The mutator pays instead: every store into an old object is a call. */
#include "../internal.h"

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "field";
}

/* Sets or clears the slot's "logged" bit, and returns what it was. */
static bool exchange_logged(struct refgc_heap *heap, void **slot, bool logged)
{
    size_t word = ((uintptr_t)slot - heap->arena.start) / REFGC_WORD;
    uint8_t *bits = &heap->barrier_table[word / 8], bit = 1 << word % 8;
    bool was_logged = *bits & bit;
    *bits = logged ? *bits | bit : *bits & ~bit;
    return was_logged;
}

void refgc_barrier_record(struct refgc_heap *heap, void *holder, void **slot)
{
    (void)holder;
    if (!exchange_logged(heap, slot, true))
        work_list_push(&heap->barrier_log, slot);
}

void refgc_barrier_scan(struct refgc_heap *heap)
{
    struct work_list *log = &heap->barrier_log;
    void **kept = log->base;
    for (void **entry = log->base; entry < log->top; entry++) {
        void **slot = *entry;
        heap->slots_scanned_singly++;
        refgc_mark(heap, *slot);
        if (refgc_edge_needs_record(heap, *slot))
            *kept++ = slot;
        else
            exchange_logged(heap, slot, false);
    }
    log->top = kept;
}

void refgc_barrier_forget(struct refgc_heap *heap)
{
    while (!work_list_is_empty(&heap->barrier_log))
        exchange_logged(heap, *--heap->barrier_log.top, false);
    refgc_work_list_clear(heap, &heap->barrier_log);
}
