/* Unprotected objects, which the embedder writes without barriers. As in CRuby's RGenGC, they
 * let it add barriers one type at a time.
 *
 * An old object's stores must be seen, so an unprotected one never becomes old: every collection
 * that reaches it scans it. A minor would not reach one that only old objects refer to, so those
 * are remembered, and are roots of every minor (unprotected.remembered). */
#include "internal.h"

void refgc_unprotected_mark_remembered(struct heap *heap)
{
    heap->root_words_scanned += heap->unprotected.count;
    for (size_t i = 0; i < heap->unprotected.count; i++)
        if (has_state(heap, heap->unprotected.items[i], STATE_REMEMBERED))
            refgc_mark(heap, heap->unprotected.items[i]);
}

void refgc_unprotected_remember(struct heap *heap, void *object)
{
    REQUIRE(heap, "unprotected.remembered", !has_state(heap, object, STATE_OLD));
    if (!(change_bits(state_of(heap, object), STATE_REMEMBERED, 0) & STATE_REMEMBERED))
        heap->remembered_unprotected++;
}

/* During a marking in steps, a black one may have been given a white child (incremental.rescan). */
void refgc_unprotected_rescan_marked(struct heap *heap)
{
    for (size_t i = 0; i < heap->unprotected.count; i++)
        if (is_marked(heap, heap->unprotected.items[i]))
            refgc_scan_object(heap, heap->unprotected.items[i]);
}

void refgc_unprotected_forget(struct heap *heap)
{
    for (size_t i = 0; i < heap->unprotected.count; i++)
        *state_of(heap, heap->unprotected.items[i]) &= ~STATE_REMEMBERED;
    heap->remembered_unprotected = 0;
}

void refgc_unprotected_drop_dead(struct heap *heap)
{
    struct vector *list = &heap->unprotected;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (is_marked(heap, list->items[i]))
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* ---- Giving up the barrier ------------------------------------------------------------------ */

/* Nothing records which old objects and clean stacks refer to an old one, so it must be remembered
 * until a major finds out. One that a marking under way has yet to reach needs no such care. */
static uint8_t demote(const struct heap *heap, uint8_t state)
{
    bool remember = state & heap->marker.mark;
    state &= ~(STATE_OLD | STATE_REMEMBERED);
    if (heap->phase != REFGC_MARKING)
        state &= ~STATE_MARKS;
    if (remember)
        state |= STATE_REMEMBERED;
    return state;
}

/* The state changes in one step, since another thread's barrier may be marking the object, which
 * could make it old. */
static void give_up_barrier(struct heap *heap, void *object)
{
    /* The sweep needs the mark that demotion removes. */
    if (awaits_sweep(heap, block_of(heap, object)))
        refgc_sweep_block(heap, block_of(heap, object));
    struct block *block = block_of(heap, object);
    uint8_t *entry = state_of(heap, object), before = load_byte(entry), after;
    do
        after = (before & STATE_OLD ? demote(heap, before) : before) | STATE_UNPROTECTED;
    while (!replace_byte(entry, &before, after));
    if (before & STATE_OLD) {
        REQUIRE(heap, "heap.occupied", !awaits_sweep(heap, block));
        heap->remembered_unprotected += (after & STATE_REMEMBERED) != 0;
        refgc_note_young_block(heap, block);
    }
}

bool refgc_unprotect(struct refgc_heap *handle, void *object)
{
    struct heap *heap = heap_of(handle);
    if (!object || refgc_find_object(handle, object) != object)
        refgc_abort("refgc_unprotect: %p is not a live object", object);
    enum tracing tracing = page_of(heap, object)->tracing;
    if (tracing == TRACE_WEAK || tracing == TRACE_EPHEMERON)
        refgc_abort("refgc_unprotect: %p is a weak reference or an ephemeron", object);
    lock_heap(heap);
    if (!has_state(heap, object, STATE_UNPROTECTED) &&
        refgc_vector_push(&heap->unprotected, object))
        give_up_barrier(heap, object);
    unlock_heap(heap);
    return has_state(heap, object, STATE_UNPROTECTED);
}
