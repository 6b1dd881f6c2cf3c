/* Unprotected objects, which the embedder writes without barriers. As in CRuby's RGenGC, they
 * let it add barriers one type at a time.
 *
 * An old object's stores must be seen, so an unprotected one never becomes old: every collection
 * that reaches it scans it. A minor would not reach one that only old objects refer to, so those
 * are remembered, and are roots of every minor (unprotected.remembered). */
#include "internal.h"

void refgc_unprotected_mark_remembered(struct refgc_heap *heap)
{
    for (size_t i = 0; i < heap->unprotected.count; i++)
        if (has_state(heap, heap->unprotected.items[i], STATE_REMEMBERED))
            refgc_mark(heap, heap->unprotected.items[i]);
}

void refgc_unprotected_remember(struct refgc_heap *heap, void *object)
{
    REQUIRE(heap, "unprotected.remembered", !has_state(heap, object, STATE_OLD));
    heap->stats.remembered_unprotected_objects += !has_state(heap, object, STATE_REMEMBERED);
    *refgc_state(heap, object) |= STATE_REMEMBERED;
}

/* During a marking in steps, a black one may have been given a white child (incremental.rescan). */
void refgc_unprotected_rescan_marked(struct refgc_heap *heap)
{
    for (size_t i = 0; i < heap->unprotected.count; i++)
        if (is_marked(heap, heap->unprotected.items[i]))
            refgc_scan_object(heap, heap->unprotected.items[i]);
}

void refgc_unprotected_forget(struct refgc_heap *heap)
{
    for (size_t i = 0; i < heap->unprotected.count; i++)
        *refgc_state(heap, heap->unprotected.items[i]) &= ~STATE_REMEMBERED;
    heap->stats.remembered_unprotected_objects = 0;
}

void refgc_unprotected_drop_dead(struct refgc_heap *heap)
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
static void demote(struct refgc_heap *heap, void *object)
{
    struct block *block = block_of(heap, object);
    REQUIRE(heap, "heap.occupied", !awaits_sweep(heap, block));
    uint8_t *state = refgc_state(heap, object);
    bool remember = is_marked(heap, object);
    *state &= ~(STATE_OLD | STATE_REMEMBERED);
    if (heap->phase != REFGC_MARKING)
        *state &= ~STATE_MARKS;
    if (remember)
        refgc_unprotected_remember(heap, object);
    refgc_note_young_block(heap, block);
}

bool refgc_unprotect(struct refgc_heap *heap, void *object)
{
    if (!object || refgc_find_object(heap, object) != object)
        refgc_abort("refgc_unprotect: %p is not a live object", object);
    struct block *block = block_of(heap, object);
    if (block->tracing == TRACE_WEAK || block->tracing == TRACE_EPHEMERON)
        refgc_abort("refgc_unprotect: %p is a weak reference or an ephemeron", object);
    if (has_state(heap, object, STATE_UNPROTECTED))
        return true;
    if (!refgc_vector_push(&heap->unprotected, object))
        return false;
    /* The sweep needs the mark that demotion removes. */
    if (awaits_sweep(heap, block))
        refgc_sweep_block(heap, block);
    if (has_state(heap, object, STATE_OLD))
        demote(heap, object);
    *refgc_state(heap, object) |= STATE_UNPROTECTED;
    return true;
}
