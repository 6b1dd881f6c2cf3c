/* The inline half of object remembering and of field logging: one test of the holder's state.
 * The two differ in what the slow path records. */
#ifndef REFGC_BARRIER_WATCHED_H
#define REFGC_BARRIER_WATCHED_H

static inline void refgc_barrier(struct refgc_heap *heap, void *holder, void *slot, void *value)
{
    if (REFGC_UNLIKELY(refgc_is_watched(heap, holder)))
        refgc_barrier_slow(heap, holder, slot, value);
}

static inline void refgc_barrier_foreign(struct refgc_heap *heap, void *holder, void *value)
{
    refgc_barrier(heap, holder, NULL, value);
}

#endif
