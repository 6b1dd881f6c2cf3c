/* The inline half of card marking: dirty the slot's card, whatever the ages. */
#ifndef REFGC_BARRIER_CARD_H
#define REFGC_BARRIER_CARD_H

static inline void refgc_barrier(struct refgc_heap *heap, void *holder, void *slot, void *value)
{
    uint8_t *card = (uint8_t *)(heap->card_bias + ((uintptr_t)slot >> REFGC_CARD_SHIFT));
    __atomic_store_n(card, 1, __ATOMIC_RELAXED);
    if (REFGC_UNLIKELY(heap->sees_every_store))
        refgc_barrier_slow(heap, holder, slot, value);
}

/* A slot outside the heap has no card, so its holder is remembered whole. */
static inline void refgc_barrier_foreign(struct refgc_heap *heap, void *holder, void *value)
{
    if (REFGC_UNLIKELY(refgc_is_watched(heap, holder)))
        refgc_barrier_slow(heap, holder, NULL, value);
}

#endif
