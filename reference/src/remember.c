/* The barrier's slow path and the remembered set, as far as all barriers share them. */
#include "internal.h"

#include <string.h>

/* Stores into the holder tell us nothing more for now. Marking it will watch it again. */
static void stop_watching(struct refgc_heap *heap, void *holder)
{
    if (!heap->fast.sees_every_store)
        *refgc_state(heap, holder) &= ~STATE_WATCHED;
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

/* Whether an old holder's edge to this child must be recorded. An unprotected child would keep its
 * holder remembered for ever, so it is remembered itself (rule unprotected.remembered). */
bool refgc_edge_needs_record(struct refgc_heap *heap, void *child)
{
    if (!is_young_reference(heap, child))
        return false;
    if (!has_state(heap, child, STATE_UNPROTECTED))
        return true;
    refgc_unprotected_remember(heap, child);
    return false;
}

/* Rule gen.old-to-young. The holder is old. */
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

void refgc_barrier_slow(struct refgc_heap *heap, void *holder, void *slot, void *value)
{
    if (is_verifying(heap))
        refgc_verify_announce(heap, holder, slot, value);
    if (heap->phase == REFGC_MARKING) {
        if (!is_marked(heap, holder))
            return;              /* if it is ever scanned, the edge will be seen then */
        refgc_mark(heap, value); /* rule incremental.no-black-to-white */
    }
    if (has_state(heap, holder, STATE_OLD))
        refgc_remember_edge(heap, holder, slot, value);
    else
        stop_watching(heap, holder);
}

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

/* The list is rebuilt in place: scanning a holder adds at most that holder. */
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

/* A minor's extra roots: every young object that an old one may refer to. */
void refgc_scan_remembered(struct refgc_heap *heap)
{
    uint64_t before = heap->slots_scanned_singly;
    scan_holders(heap);
    refgc_barrier_scan(heap);
    heap->stats.remembered_slots += heap->slots_scanned_singly - before;
    refgc_unprotected_mark_remembered(heap);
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
