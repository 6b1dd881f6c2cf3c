/* The remembered set, and the slow path of the write barrier that fills it.
 *
 * A minor does not scan old objects, so it would miss a young child that only an old holder
 * refers to. The *write barrier* runs at each store, and records such edges in the *remembered
 * set* (gen.old-to-young). A minor takes them for roots.
 *
 * The set has three parts: holders that are remembered whole (this file), the cards or slots
 * that this library's barrier records (barrier/), and unprotected children (unprotected.c).
 *
 * The barrier takes no lock. Each record is a flag, which it sets atomically, and an entry in a
 * list. Whichever thread sets the flag makes the entry, in its own buffer (buffers.c). */
#include "internal.h"

#include <string.h>

static void scan_holders(struct heap *heap);
static uint8_t needless_watch(const struct heap *heap);

/* ---- Using the set -------------------------------------------------------------------------- */

/* A minor's extra roots: every young object that an old one may refer to. */
void refgc_scan_remembered(struct heap *heap)
{
    uint64_t before = heap->slots_scanned_singly;
    scan_holders(heap);
    refgc_barrier_scan(heap);
    heap->stats.remembered_slots += heap->slots_scanned_singly - before;
    refgc_unprotected_mark_remembered(heap);
}

/* Each holder is taken off the list and scanned, which puts it back only if it still has a young
 * child. That adds at most the holder itself, so the list can be rebuilt in place. */
static void scan_holders(struct heap *heap)
{
    struct work_list *list = &heap->remembered_holders;
    void **end = list->top;
    list->top = list->base;
    for (void **entry = list->base; entry < end; entry++) {
        uint8_t *state = state_of(heap, *entry);
        if (*state & STATE_UNPROTECTED) /* since it was listed; it is a root of its own now */
            continue;
        REQUIRE(heap, "gen.listed", *state & STATE_REMEMBERED);
        *state &= ~STATE_REMEMBERED;
        *state |= STATE_WATCHED;
        size_t slots = page_of(heap, *entry)->slot_count;
        heap->stats.remembered_slots += slots;
        if (slots > 0)
            refgc_scan_again(heap, *entry);
        else /* one that is foreign or weak, and counts its own slots */
            refgc_scan_object(heap, *entry);
    }
}

/* A major scans every live edge, and so builds the set afresh, without the dead holders. */
void refgc_forget_remembered(struct heap *heap)
{
    struct work_list *list = &heap->remembered_holders;
    for (void **entry = list->base; entry < list->top; entry++)
        *state_of(heap, *entry) &= ~STATE_REMEMBERED;
    refgc_work_list_clear(heap, list);
    refgc_barrier_forget(heap);
    refgc_unprotected_forget(heap);
}

/* ---- Filling the set ------------------------------------------------------------------------ */

/* The inline barrier comes here if the holder has STATE_WATCHED. It serves two ends: it keeps a
 * marking in steps from missing the child, and it records an old-to-young edge. */
__attribute__((flatten)) void refgc_barrier_slow(struct refgc_heap *handle, void *holder,
                                                 void *slot, void *value)
{
    struct mutator *self = mutator_of(handle);
    struct heap *heap = self->heap;
    if (is_verifying(heap))
        refgc_verify_announce(heap, holder, slot, value);
    if (heap->phase == REFGC_MARKING) {
        if (!is_marked(heap, holder))
            return; /* if it is ever scanned, the edge will be seen then */
        REQUIRE(heap, "heap.no-dangling",
                !is_reference(heap, value) || refgc_find_object(handle, value) == value);
        refgc_mark_by(heap, self, value); /* incremental.no-black-to-white */
    }
    if (has_state(heap, holder, STATE_OLD))
        refgc_remember_edge(heap, self, holder, slot, value);
    else
        change_bits(state_of(heap, holder), 0, needless_watch(heap));
}

/* Records an old holder's edge if its child is young. A foreign holder's slots may move, so it
 * is remembered whole. Another thread may have just made the holder unprotected, and a record
 * too many does no harm. */
void refgc_remember_edge(struct heap *heap, struct mutator *by, void *holder, void **slot,
                         void *child)
{
    REQUIRE(heap, "gen.old-to-young", has_state(heap, holder, STATE_OLD | STATE_UNPROTECTED));
    if (!refgc_edge_needs_record(heap, child))
        return;
    if (!slot || is_foreign(heap, holder))
        refgc_remember_holder(heap, by, holder);
    else
        refgc_barrier_record(heap, by, holder, slot);
}

/* Whether an old holder's edge to this child must be recorded. An unprotected child never grows
 * old and would keep its holder remembered for ever, so it is remembered itself
 * (unprotected.remembered). */
bool refgc_edge_needs_record(struct heap *heap, void *child)
{
    if (!is_young_reference(heap, child))
        return false;
    if (!has_state(heap, child, STATE_UNPROTECTED))
        return true;
    refgc_unprotected_remember(heap, child);
    return false;
}

void refgc_remember_holder(struct heap *heap, struct mutator *by, void *holder)
{
    REQUIRE(heap, "gen.listed", has_state(heap, holder, STATE_OLD | STATE_UNPROTECTED));
    uint8_t before = change_bits(state_of(heap, holder), STATE_REMEMBERED, needless_watch(heap));
    if (before & STATE_REMEMBERED)
        return;
    if (by)
        buffer_push(&by->remembered_holders, holder);
    else
        work_list_push(&heap->remembered_holders, holder);
}

/* The bit to clear once stores into a holder tell us nothing more, so that they take the fast path.
 * Marking it, or taking it off the list, watches it again (gen.watched). */
static uint8_t needless_watch(const struct heap *heap)
{
    return heap->sees_every_store ? 0 : STATE_WATCHED;
}

/* ---- Bulk stores ---------------------------------------------------------------------------- */

/* Stops once the holder is no longer watched: the remaining slots would tell us nothing. */
void refgc_barrier_range(struct refgc_heap *handle, void *holder, void *slots, size_t count)
{
    const struct heap *heap = heap_of(handle);
    void **slot = slots;
    for (; refgc_has_barrier && count > 0 && has_state(heap, holder, STATE_WATCHED);
         count--, slot++)
        if (is_reference(heap, *slot))
            refgc_barrier_slow(handle, holder, slot, *slot);
}

void refgc_copy(struct refgc_heap *handle, void *holder, void *slots, const void *from,
                size_t count)
{
    if (count > 0)
        memmove(slots, from, count * REFGC_WORD);
    refgc_barrier_range(handle, holder, slots, count);
}

void refgc_fill(struct refgc_heap *handle, void *holder, void *slots, void *value, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((void **)slots)[i] = value;
    refgc_barrier_range(handle, holder, slots, count);
}
