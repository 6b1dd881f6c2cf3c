/* The remembered set, and the slow path of the write barrier that fills it.
 *
 * A minor does not scan old objects, so it would miss a young child that only an old holder
 * refers to. The *write barrier* runs at each store, and records such edges in the *remembered
 * set* (gen.old-to-young). A minor takes them for roots.
 *
 * The set has three parts: holders that are remembered whole (this file), the cards or slots
 * that this library's barrier records (barrier/), and unprotected children (unprotected.c). */
#include "internal.h"

#include <string.h>

static void scan_holders(struct refgc_heap *heap);
static void stop_watching(struct refgc_heap *heap, void *holder);

/* ---- Using the set -------------------------------------------------------------------------- */

/* A minor's extra roots: every young object that an old one may refer to. */
void refgc_scan_remembered(struct refgc_heap *heap)
{
    uint64_t before = heap->slots_scanned_singly;
    scan_holders(heap);
    refgc_barrier_scan(heap);
    heap->stats.remembered_slots += heap->slots_scanned_singly - before;
    refgc_unprotected_mark_remembered(heap);
}

/* Each holder is taken off the list and scanned, which puts it back only if it still has a young
 * child. That adds at most the holder itself, so the list can be rebuilt in place. */
static void scan_holders(struct refgc_heap *heap)
{
    struct work_list *list = &heap->remembered_holders;
    void **end = list->top;
    list->top = list->base;
    for (void **entry = list->base; entry < end; entry++) {
        uint8_t *state = refgc_state(heap, *entry);
        if (*state & STATE_UNPROTECTED) /* since it was listed; it is a root of its own now */
            continue;
        REQUIRE(heap, "gen.listed", *state & STATE_REMEMBERED);
        *state &= ~STATE_REMEMBERED;
        *state |= STATE_WATCHED;
        refgc_scan_object(heap, *entry);
    }
}

/* A major scans every live edge, and so builds the set afresh, without the dead holders. */
void refgc_forget_remembered(struct refgc_heap *heap)
{
    struct work_list *list = &heap->remembered_holders;
    for (void **entry = list->base; entry < list->top; entry++)
        *refgc_state(heap, *entry) &= ~STATE_REMEMBERED;
    refgc_work_list_clear(heap, list);
    refgc_barrier_forget(heap);
    refgc_unprotected_forget(heap);
}

/* ---- Filling the set ------------------------------------------------------------------------ */

/* The inline barrier comes here if the holder has STATE_WATCHED. It serves two ends: it keeps a
 * marking in steps from missing the child, and it records an old-to-young edge. */
void refgc_barrier_slow(struct refgc_heap *heap, void *holder, void *slot, void *value)
{
    if (is_verifying(heap))
        refgc_verify_announce(heap, holder, slot, value);
    if (heap->phase == REFGC_MARKING) {
        if (!is_marked(heap, holder))
            return;              /* if it is ever scanned, the edge will be seen then */
        refgc_mark(heap, value); /* incremental.no-black-to-white */
    }
    if (has_state(heap, holder, STATE_OLD))
        refgc_remember_edge(heap, holder, slot, value);
    else
        stop_watching(heap, holder);
}

/* Records an old holder's edge if its child is young. A foreign holder's slots may move, so it
 * is remembered whole. */
void refgc_remember_edge(struct refgc_heap *heap, void *holder, void **slot, void *child)
{
    REQUIRE(heap, "gen.old-to-young", has_state(heap, holder, STATE_OLD));
    if (!refgc_edge_needs_record(heap, child))
        return;
    if (!slot || is_foreign(heap, holder))
        refgc_remember_holder(heap, holder);
    else
        refgc_barrier_record(heap, holder, slot);
}

/* Whether an old holder's edge to this child must be recorded. An unprotected child never grows
 * old and would keep its holder remembered for ever, so it is remembered itself
 * (unprotected.remembered). */
bool refgc_edge_needs_record(struct refgc_heap *heap, void *child)
{
    if (!is_young_reference(heap, child))
        return false;
    if (!has_state(heap, child, STATE_UNPROTECTED))
        return true;
    refgc_unprotected_remember(heap, child);
    return false;
}

void refgc_remember_holder(struct refgc_heap *heap, void *holder)
{
    REQUIRE(heap, "gen.listed", has_state(heap, holder, STATE_OLD));
    if (!has_state(heap, holder, STATE_REMEMBERED)) {
        *refgc_state(heap, holder) |= STATE_REMEMBERED;
        work_list_push(&heap->remembered_holders, holder);
    }
    stop_watching(heap, holder);
}

/* Stores into the holder tell us nothing more for now, so they can take the fast path. Marking
 * it, or taking it off the list, watches it again (gen.watched). */
static void stop_watching(struct refgc_heap *heap, void *holder)
{
    if (!heap->fast.sees_every_store)
        *refgc_state(heap, holder) &= ~STATE_WATCHED;
}

/* ---- Bulk stores ---------------------------------------------------------------------------- */

/* Stops once the holder is no longer watched: the remaining slots would tell us nothing. */
void refgc_barrier_range(struct refgc_heap *heap, void *holder, void *slots, size_t count)
{
    void **slot = slots;
    for (; refgc_has_barrier && count > 0 && has_state(heap, holder, STATE_WATCHED);
         count--, slot++)
        if (is_reference(heap, *slot))
            refgc_barrier_slow(heap, holder, slot, *slot);
}

void refgc_copy(struct refgc_heap *heap, void *holder, void *slots, const void *from, size_t count)
{
    if (count > 0)
        memmove(slots, from, count * REFGC_WORD);
    refgc_barrier_range(heap, holder, slots, count);
}

void refgc_fill(struct refgc_heap *heap, void *holder, void *slots, void *value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((void **)slots)[i] = value;
    refgc_barrier_range(heap, holder, slots, count);
}
