/* Marking. An object is *white* until it is marked, *grey* while it waits in the work list, and
 * *black* once its slots have been scanned. Marking ends when nothing is grey, and what is still
 * white is dead.
 *
 * Minors and majors share all of this. To a minor, old objects are simply black already. */
#include "internal.h"

/* Turns a white object grey, and returns its state. Marking also ages it, so that whoever scans
 * an edge knows at once whether it will be old-to-young after this collection. */
static inline uint8_t shade(struct marker *marker, void *object)
{
    uint8_t *entry = (uint8_t *)(marker->state_bias + ((uintptr_t)object >> REFGC_STATE_SHIFT));
    uint8_t state = *entry;
    if (!(state & marker->mark)) {
        *entry = state = marker->aged[state] | marker->stamp;
        work_list_push(&marker->grey, object);
    }
    return state;
}

void refgc_mark(struct heap *heap, void *value)
{
    REQUIRE(heap, "heap.no-dangling",
            !is_reference(heap, value) || refgc_object_at(heap, value) == value);
    if (is_reference(heap, value))
        shade(&heap->marker, value);
}

/* Between pauses, other threads may be changing the same state. The one that sets the mark makes
 * the object grey. */
void refgc_mark_by(struct heap *heap, struct mutator *by, void *value)
{
    if (!by) {
        refgc_mark(heap, value);
    } else if (is_reference(heap, value)) {
        const struct marker *marker = &heap->marker;
        uint8_t *entry = state_of(heap, value), state = load_byte(entry);
        do {
            if (state & marker->mark)
                return;
        } while (!replace_byte(entry, &state, marker->aged[state] | marker->stamp));
        buffer_push(&by->grey, value);
    }
}

/* The holder may just have become old while its child stays young. No store made that edge
 * old-to-young, so no barrier saw it, and the scan must record it (gen.old-to-young). */
void refgc_scan_slot(struct heap *heap, void *holder, void **slot)
{
    heap->slots_scanned_singly++;
    refgc_mark(heap, *slot);
    if (has_state(heap, holder, STATE_OLD))
        refgc_remember_edge(heap, NULL, holder, slot, *slot);
}

/* Turns a grey object black. */
void refgc_scan_object(struct heap *heap, void *object)
{
    REQUIRE(heap, "mark.complete", is_marked(heap, object));
    enum tracing tracing = page_of(heap, object)->tracing;
    if (tracing == TRACE_WEAK || tracing == TRACE_EPHEMERON)
        refgc_weak_scan(heap, NULL, object);
    else
        refgc_each_slot(heap, object, refgc_scan_slot);
}

/* ---- Ages ----------------------------------------------------------------------------------- */

/* An object is watched from the moment that it is old (gen.watched). */
static uint8_t one_survival_later(uint8_t state, unsigned promotion_age)
{
    state &= ~STATE_MARKS;
    if (state & STATE_UNPROTECTED)
        return state;
    unsigned age = (state & STATE_AGE) / STATE_AGE_ONE + 1;
    if (state & STATE_OLD || age >= promotion_age)
        return (state & ~STATE_AGE) | STATE_OLD | STATE_WATCHED;
    return state + STATE_AGE_ONE;
}

/* Tabulates the function above, so that ageing costs the marker one load. */
void refgc_set_promotion_age(struct heap *heap, unsigned age)
{
    for (unsigned state = 0; state <= UINT8_MAX; state++) {
        heap->aged[state] = one_survival_later(state, age);
        heap->aged_slowly[state] = one_survival_later(state, max_size(age, 2));
    }
    heap->marker.aged = heap->aged;
}

/* ---- Tuning: emptying the work list quickly --------------------------------------------------
 * The rest has the effect of calling refgc_scan_object on each grey object. */

enum {
    PREFETCH_DEPTH = 32,
    SLOTS_PER_UNIT = 128, /* of a large object, so that no unit of work is long */
};

/* Only marks. Returns whether every child is old, which leaves none to remember. */
static inline bool shade_children(struct marker *marker, void **slot, size_t count)
{
    uint8_t common = STATE_OLD;
    while (count-- > 0) {
        void *child = slot[count];
        if (marker_is_reference(marker, child))
            common &= shade(marker, child);
    }
    return common;
}

/* A large object's grey entry is the address of its first slot that is still unscanned. */
static void scan_part_of_large(struct heap *heap, void **from)
{
    const struct block *block = block_of(heap, from);
    void *holder = (void *)block->start;
    size_t left = (size_t)((void **)block->end - from);
    size_t count = min_size(left, SLOTS_PER_UNIT);
    if (count < left) {
        work_list_push(&heap->marker.grey, from + count);
        heap->stats.marked_objects--; /* the rest is not another object */
    }
    if (!shade_children(&heap->marker, from, count))
        refgc_each_slot_between(heap, holder, from, from + count, refgc_scan_slot);
}

static __attribute__((noinline)) void scan_unusual(struct heap *heap, void *entry)
{
    if (page_of(heap, entry)->tracing == TRACE_LARGE_SLOTS)
        scan_part_of_large(heap, entry);
    else
        refgc_scan_object(heap, entry);
}

/* Most objects are small and leave no edge to record. The others take the plain way, even if that
 * reads them twice. */
static inline void scan_entry(struct heap *heap, struct marker *marker, void *entry)
{
    const struct page *page = page_of(heap, entry);
    if (page->tracing == TRACE_SLOTS &&
        (shade_children(marker, (void **)entry + page->first_slot, page->slot_count) ||
         !has_state(heap, entry, STATE_OLD)))
        return;
    heap->marker.grey.top = marker->grey.top;
    scan_unusual(heap, entry);
    marker->grey.top = heap->marker.grey.top;
}

/* Scans up to `budget` grey entries and returns how many. Most of the time would go on waiting for
 * memory, so each entry is prefetched and then waits its turn in a short queue. */
size_t refgc_scan_grey(struct heap *heap, size_t budget)
{
    struct marker marker = heap->marker; /* a copy can stay in registers */
    void *queue[PREFETCH_DEPTH];
    size_t queued = 0, scanned = 0;
    for (;;) {
        size_t most = min_size(budget, scanned + PREFETCH_DEPTH);
        while (queued < most && !work_list_is_empty(&marker.grey)) {
            void *entry = *--marker.grey.top;
            __builtin_prefetch(entry);
            __builtin_prefetch((char *)entry + MIN_CELL_BYTES); /* it may straddle two lines */
            queue[queued++ % PREFETCH_DEPTH] = entry;
        }
        if (scanned == queued)
            break;
        scan_entry(heap, &marker, queue[scanned++ % PREFETCH_DEPTH]);
    }
    heap->marker.grey.top = marker.grey.top;
    heap->stats.marked_objects += scanned;
    return scanned;
}
