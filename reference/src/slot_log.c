/* Remembering single slots. An old slot that is given a young child has its *log bit* set, so the
 * minor reads exactly those slots, however large their holders are.
 *
 * The slots of one *card* of 512 bytes share a word of bits, which threads may be setting at once.
 * Whichever sets the first puts the card in the log, so that the minor need not search the table.
 */
#include "internal.h"

static uint64_t *log_bits(const struct heap *heap, const void *slot)
{
    return (uint64_t *)heap->barrier_table + ((uintptr_t)slot - heap->arena.start) / CARD_BYTES;
}

void refgc_slot_log_add(struct heap *heap, struct mutator *by, void **slot)
{
    size_t index = (uintptr_t)slot % CARD_BYTES / REFGC_WORD;
    if (set_word_bit(log_bits(heap, slot), (uint64_t)1 << index) != 0)
        return;
    if (by)
        buffer_push(&by->barrier_log, slot - index);
    else
        work_list_push(&heap->barrier_log, slot - index);
}

/* Returns the bits of those slots that still have a young child. */
static uint64_t scan_logged(struct heap *heap, void **card, uint64_t bits)
{
    uint64_t kept = 0;
    for (; bits; bits &= bits - 1) {
        int index = __builtin_ctzll(bits);
        heap->slots_scanned_singly++;
        refgc_mark(heap, card[index]);
        if (refgc_edge_needs_record(heap, card[index]))
            kept |= (uint64_t)1 << index;
    }
    return kept;
}

void refgc_slot_log_scan(struct heap *heap)
{
    struct work_list *log = &heap->barrier_log;
    void **kept = log->base;
    for (void **entry = log->base; entry < log->top; entry++) {
        uint64_t *bits = log_bits(heap, *entry), left = scan_logged(heap, *entry, *bits);
        *bits = left;
        if (left)
            *kept++ = *entry;
    }
    log->top = kept;
}

void refgc_slot_log_forget(struct heap *heap)
{
    for (void **entry = heap->barrier_log.base; entry < heap->barrier_log.top; entry++)
        *log_bits(heap, *entry) = 0;
    refgc_work_list_clear(heap, &heap->barrier_log);
}
