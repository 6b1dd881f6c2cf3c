/* Emptying the grey list quickly. This has the effect of calling refgc_scan_object (mark.c) on each
 * grey object, and can be skipped on a first reading.
 *
 * One object at a time, the processor would spend most of a marking waiting: for the object, for
 * its children's states, and after each wrong guess at whether a slot is empty or a child is
 * marked. So objects are scanned in *batches*, by two loops that branch on neither. The first
 * gathers all their children above the top of the list, and the second keeps there those that it
 * turns grey. The loads within each loop are independent, and so overlap. */
#include "internal.h"

enum {
    SLOTS_PER_UNIT = 128, /* of a large object, so that no unit of work is long */
};

/* A grey entry is an object, or the first slot of a large one that is still unscanned. */
static size_t slots_in_part(const struct heap *heap, void **from)
{
    return min_size((size_t)((void **)block_of(heap, from)->end - from), SLOTS_PER_UNIT);
}

static inline void **gather_children(const struct marker *marker, void **slot, size_t count,
                                     void **end)
{
    for (size_t i = 0; i < count; i++) {
        *end = slot[i];
        end += marker_is_reference(marker, *end);
    }
    return end;
}

/* A child with no slots is black once it is marked, unless it may be a key with waiters to wake. */
static inline bool needs_scan(const struct marker *marker, const void *child, bool has_waiters)
{
    size_t page = ((uintptr_t)child - marker->arena_start) / PAGE_BYTES;
    return (marker->pages[page].has_slots | has_waiters) != 0;
}

/* Leaves above the list's top those of the children up to `end` that turn grey. Returns whether
 * every child is old, which leaves none to remember. */
static inline bool shade_children(struct heap *heap, const struct marker *marker, void **end)
{
    void **top = heap->marker.grey.top;
    bool has_waiters = heap->waiters.count > 0;
    uint8_t common = STATE_OLD, unchanged;
    size_t marked = 0;
    for (void **next = top; next < end; next++) {
        void *child = *next;
        uint8_t *entry = marker_state(marker, child), before = *entry,
                after = marker->shaded[before];
        __builtin_prefetch(child);
        /* Writing to a popular child's state would hold up the next read of it. */
        uint8_t *targets[] = {&unchanged, entry};
        *targets[after != before] = after;
        common &= after;
        marked += after != before;
        *top = child;
        top += (after != before) & needs_scan(marker, child, has_waiters);
    }
    heap->stats.marked_objects += marked - (size_t)(top - heap->marker.grey.top);
    heap->marker.grey.top = top;
    return common;
}

/* What the two loops leave: objects whose slots they cannot find, the rest of a large object, and
 * an old holder's edges to young children. */
static inline void finish_entry(struct heap *heap, void **entry, bool has_young_children)
{
    enum tracing tracing = page_of(heap, entry)->tracing;
    if (tracing == TRACE_LARGE_SLOTS) {
        const struct block *block = block_of(heap, entry);
        void **end = entry + slots_in_part(heap, entry);
        if ((uintptr_t)end < block->end)
            refgc_scan_again(heap, end);
        if (has_young_children && has_state(heap, (void *)block->start, STATE_OLD))
            refgc_each_slot_between(heap, (void *)block->start, entry, end, refgc_scan_slot);
    } else if (tracing != TRACE_SLOTS ||
               (has_young_children && has_state(heap, entry, STATE_OLD))) {
        refgc_scan_object(heap, entry);
    }
}

static inline void scan_batch(struct heap *heap, const struct marker *marker, size_t count)
{
    void ***batch = heap->batch, **end = heap->marker.grey.top -= count;
    for (size_t i = 0; i < count; i++) {
        batch[i] = end[i];
        __builtin_prefetch(batch[i]);
        __builtin_prefetch(batch[i] + 2); /* it may straddle two lines */
    }
    bool has_unusual = false;
    for (size_t i = 0; i < count; i++) {
        const struct page *page = page_of(heap, batch[i]);
        size_t slots = page->slot_count;
        if (REFGC_UNLIKELY(page->tracing != TRACE_SLOTS)) {
            has_unusual = true;
            slots = page->tracing == TRACE_LARGE_SLOTS ? slots_in_part(heap, batch[i]) : 0;
        }
        end = gather_children(marker, batch[i] + page->first_slot, slots, end);
    }
    *end = end; /* refgc_work_list_clear relies on finding no NULL */
    bool has_young_children = !shade_children(heap, marker, end);
    for (size_t i = 0; (has_unusual || has_young_children) && i < count; i++)
        finish_entry(heap, batch[i], has_young_children);
}

/* In a linked list each object waits for the one before, and guessing is what hides the wait. So
 * while just one small object is grey, it is scanned with branches. Returns how many were. */
static __attribute__((noinline)) size_t follow_list(struct heap *heap, size_t budget)
{
    const struct marker marker = heap->marker;
    void **base = marker.grey.base, **top = marker.grey.top;
    size_t scanned = 0, leaves = 0;
    for (; scanned < budget && top == base + 1; scanned++) {
        void **object = *base;
        const struct page *page = page_of(heap, object);
        if (page->tracing != TRACE_SLOTS)
            break;
        top = base;
        uint8_t common = STATE_OLD;
        for (void **slot = object + page->first_slot, **end = slot + page->slot_count; slot < end;
             slot++) {
            void *child = *slot;
            if (!marker_is_reference(&marker, child))
                continue;
            uint8_t *entry = marker_state(&marker, child), state = *entry;
            if (!(state & marker.mark)) {
                *entry = state = marker.shaded[state];
                if (needs_scan(&marker, child, false))
                    *top++ = child;
                else
                    leaves++;
            }
            common &= state;
        }
        if (!common) /* marks nothing more */
            finish_entry(heap, object, true);
    }
    heap->marker.grey.top = top;
    heap->stats.marked_objects += leaves;
    return scanned;
}

/* Scans up to `budget` grey entries and returns how many. */
size_t refgc_scan_grey(struct heap *heap, size_t budget)
{
    const struct marker marker = heap->marker; /* a copy can stay in registers */
    const struct work_list *grey = &heap->marker.grey;
    size_t scanned = 0;
    while (scanned < budget && !work_list_is_empty(grey)) {
        if (grey->top == grey->base + 1 && heap->waiters.count == 0)
            scanned += follow_list(heap, budget - scanned);
        size_t count =
            min_size(min_size(budget - scanned, BATCH_ENTRIES), (size_t)(grey->top - grey->base));
        scan_batch(heap, &marker, count);
        scanned += count;
    }
    heap->stats.marked_objects += scanned;
    return scanned;
}
