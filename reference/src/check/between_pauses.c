/* The invariants that hold while the mutator runs: one function for each structure. */
#include "check.h"

#include <stdlib.h>
#include <string.h>

static void check_page(const struct heap *heap, size_t index)
{
    const struct page *page = &heap->arena.pages[index];
    bool is_in_use = heap->arena.in_use[index / 64] >> index % 64 & 1;
    bool is_spare = heap->arena.spare[index / 64] >> index % 64 & 1;
    if (is_in_use != (page->block != 0) || (is_in_use && is_spare))
        BROKEN("heap.blocks", "page %zu is both free and in use", index);
    if (!is_in_use)
        return;
    const struct block *block = &heap->arena.blocks[page->block];
    const struct refgc_type *type = block->type;
    if (index - page_index(&heap->arena, block->start) >= pages_in(block))
        BROKEN("heap.blocks", "page %zu leads to a block that lies elsewhere", index);
    if (page->tracing != type->tracing || page->first_slot != type->layout.first_slot ||
        page->slot_count != type->layout.slot_count)
        BROKEN("heap.blocks", "page %zu does not have its type's layout", index);
}

static void check_blocks(struct heap *heap)
{
    for (size_t index = 0; index < heap->arena.top; index++)
        check_page(heap, index);
    heap->checker.work += heap->arena.top;
    FOR_EACH_BLOCK (block, heap) {
        if ((block->end - block->start) % block->cell_bytes != 0 ||
            block_of(heap, (void *)(block->end - 1)) != block)
            BROKEN("heap.whole-objects", "the block at %p lacks part of its last cell",
                   (void *)block->start);
        heap->checker.work += (block->end - block->start) / block->cell_bytes;
    }
}

/* ---- Objects -------------------------------------------------------------------------------- */

static void check_state(struct heap *heap, void *object)
{
    const struct block *block = block_of(heap, object);
    bool is_old = has_state(heap, object, STATE_OLD), is_marking = heap->phase == REFGC_MARKING;
    bool is_remembered = has_state(heap, object, STATE_REMEMBERED);
    if (is_old && has_state(heap, object, STATE_UNPROTECTED))
        BROKEN("unprotected.remembered", "the unprotected object %p is old", object);
    if (!is_marking && !awaits_sweep(heap, block) && is_marked(heap, object) != is_old)
        BROKEN("gen.sticky", "%p is %s", object, is_old ? "old and unmarked" : "young and marked");
    if (!is_old && !awaits_sweep(heap, block) && !block->is_young)
        BROKEN("gen.young-blocks", "no minor would sweep the young object %p", object);
    bool needs_barrier = is_marking ? is_marked(heap, object) : is_old && !is_remembered;
    if (needs_barrier && !has_state(heap, object, STATE_WATCHED))
        BROKEN("gen.watched", "the barrier would not see a store into %p", object);
    heap->checker.flagged_holders += is_old && is_remembered;
}

static void check_holder_list(const struct heap *heap)
{
    const struct work_list *list = &heap->remembered_holders;
    size_t listed = 0;
    for (void **entry = list->base; entry < list->top; entry++) {
        if (has_state(heap, *entry, STATE_UNPROTECTED))
            continue;
        if (!has_state(heap, *entry, STATE_REMEMBERED))
            BROKEN("gen.listed", "the holder %p is listed and not flagged", *entry);
        listed++;
    }
    if (listed != heap->checker.flagged_holders)
        BROKEN("gen.listed", "%zu holders are flagged and %zu are listed",
               heap->checker.flagged_holders, listed);
}

/* ---- Edges ---------------------------------------------------------------------------------- */

static int compare_addresses(const void *a, const void *b)
{
    uintptr_t left = *(const uintptr_t *)a, right = *(const uintptr_t *)b;
    return (left > right) - (left < right);
}

static int compare_with_range(const void *range, const void *entry)
{
    const uintptr_t *ends = range, address = *(const uintptr_t *)entry;
    return (ends[0] > address) - (ends[1] < address);
}

/* Whether the marking under way is done with this slot. No state says that an object is grey, so
 * this looks for a grey entry between the holder's start and the slot. */
static bool is_scanned(const struct heap *heap, void *holder, void **slot)
{
    const struct vector *grey = &heap->checker.sorted_grey;
    if (!is_marked(heap, holder) ||
        (is_weak(heap, holder) && ((struct refgc_ephemeron *)holder)->next))
        return false;
    uintptr_t range[] = {(uintptr_t)holder, (uintptr_t)(is_foreign(heap, holder) ? holder : slot)};
    return !bsearch(range, grey->items, grey->count, sizeof(void *), compare_with_range);
}

static bool is_recorded(const struct heap *heap, void *holder, void **slot)
{
    return has_state(heap, holder, STATE_REMEMBERED) ||
           (!is_foreign(heap, holder) && !is_weak(heap, holder) &&
            refgc_barrier_has_record(heap, slot));
}

static void check_target(struct heap *heap, void *holder, void **slot)
{
    heap->checker.work++;
    if (is_reference(heap, *slot) && refgc_object_at(heap, *slot) != *slot)
        BROKEN("heap.no-dangling", "the %s at %p holds %p, which is not an object",
               holder ? "slot" : "root", (void *)slot, *slot);
}

static void check_edge(struct heap *heap, void *holder, void **slot)
{
    void *child = *slot;
    check_target(heap, holder, slot);
    if (!refgc_has_barrier || !is_reference(heap, child) ||
        has_state(heap, holder, STATE_UNPROTECTED))
        return;
    if (heap->phase == REFGC_MARKING) {
        if (!is_scanned(heap, holder, slot))
            return;
        if (!is_marked(heap, child))
            BROKEN("incremental.no-black-to-white", "the scanned %p holds the unmarked %p at %p",
                   holder, child, (void *)slot);
    }
    if (!has_state(heap, holder, STATE_OLD) || has_state(heap, child, STATE_OLD) ||
        is_recorded(heap, holder, slot))
        return;
    if (!has_state(heap, child, STATE_UNPROTECTED))
        BROKEN("gen.old-to-young", "the old %p holds the young %p at %p, which is not remembered",
               holder, child, (void *)slot);
    if (!has_state(heap, child, STATE_REMEMBERED))
        BROKEN("unprotected.remembered",
               "the old %p holds the unprotected %p, and neither is "
               "remembered",
               holder, child);
}

static void check_edges_of(struct heap *heap, void *holder)
{
    refgc_check_each_edge(heap, holder, check_edge);
}

/* Does nothing if there is no memory for the copy: a collection must not fail. */
static void check_edges(struct heap *heap)
{
    const struct work_list *grey = &heap->marker.grey;
    size_t count = (size_t)(grey->top - grey->base);
    void **sorted = calloc(count + 1, sizeof *sorted);
    if (!sorted)
        return;
    memcpy(sorted, grey->base, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, compare_addresses);
    heap->checker.sorted_grey = (struct vector){.items = sorted, .count = count};
    refgc_each_object(heap, check_edges_of);
    free(sorted);
}

/* ---- Outside the arena ---------------------------------------------------------------------- */

static void check_finalizers(const struct heap *heap)
{
    const struct finalizer *entry;
    STAILQ_FOREACH (entry, &heap->finalizers.old, link)
        if (!has_state(heap, entry->object, STATE_OLD | STATE_UNPROTECTED))
            BROKEN("gen.finalizers", "the young %p has its finalizer in the old list",
                   entry->object);
}

/* Causes come before their effects, so that the invariant named is the one nearest the mistake. */
void refgc_check_between_pauses(struct heap *heap)
{
    check_blocks(heap);
    refgc_check_threads(heap);
    heap->checker.flagged_holders = 0;
    refgc_each_object(heap, check_state);
    check_holder_list(heap);
    if (!refgc_barrier_log_matches_flags(heap))
        BROKEN("gen.listed", "the barrier's log does not match its flags");
    refgc_check_each_root(heap, check_target);
    check_edges(heap);
    check_finalizers(heap);
}
