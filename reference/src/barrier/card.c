/* Card marking: every store dirties the 512 bytes around its slot, with no test of ages. The minor
 * pays instead: it searches the card table, and scans the old objects on each dirty card. */
#include "../internal.h"

#include <string.h>

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "card";
}

void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot)
{
    (void)by, (void)holder;
    __atomic_store_n(card_of(heap, slot), 1, __ATOMIC_RELAXED);
}

static size_t cards_in_use(const struct heap *heap)
{
    return heap->arena.top * (PAGE_BYTES / CARD_BYTES);
}

static void scan_card(struct heap *heap, char *card)
{
    if (!page_of(heap, card)->block)
        return;
    const struct block *block = block_of(heap, card);
    if (block->old_cells == 0)
        return;
    char *start = (char *)block->start, *end = (char *)block->end;
    char *cell = card <= start ? start : card - (size_t)(card - start) % block->cell_bytes;
    for (; cell < card + CARD_BYTES && cell < end; cell += block->cell_bytes)
        if (has_state(heap, cell, STATE_OLD))
            refgc_each_slot_between(heap, cell, card, card + CARD_BYTES, refgc_scan_slot);
}

/* Scanning dirties the card again if it still has a young child. */
void refgc_barrier_scan(struct heap *heap)
{
    uint8_t *table = heap->barrier_table, *end = table + cards_in_use(heap);
    for (uint8_t *entry = table; (entry = memchr(entry, 1, (size_t)(end - entry))); entry++) {
        *entry = 0;
        scan_card(heap, (char *)heap->arena.start + (entry - table) * CARD_BYTES);
    }
}

void refgc_barrier_forget(struct heap *heap)
{
    memset(heap->barrier_table, 0, cards_in_use(heap));
}
