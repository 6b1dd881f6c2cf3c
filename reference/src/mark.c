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
    uint8_t *entry = marker_state(marker, object);
    uint8_t state = *entry;
    if (!(state & marker->mark)) {
        *entry = state = marker->shaded[state];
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
        } while (!replace_byte(entry, &state, marker->shaded[state]));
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

/* Makes grey again an object that is marked already, or the rest of a large one. */
void refgc_scan_again(struct heap *heap, void *entry)
{
    work_list_push(&heap->marker.grey, entry);
    heap->stats.marked_objects--; /* scanning it will count it */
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

/* Tabulates what marking does to a state, so that it costs the marker one load. */
void refgc_set_promotion_age(struct heap *heap, unsigned age)
{
    for (unsigned table = 0; table < 8; table++) {
        bool at_once = table & 4, is_b = table & 2, watches = table & 1;
        uint8_t mark = is_b ? STATE_MARK_B : STATE_MARK_A,
                stamp = mark | (watches ? STATE_WATCHED : 0);
        for (unsigned state = 0; state <= UINT8_MAX; state++)
            heap->shadings[at_once][is_b][watches][state] =
                state & mark ? state : one_survival_later(state, at_once ? 1 : age) | stamp;
    }
}

/* Between the steps of a marking, the barrier must see stores into whatever has been marked. */
void refgc_choose_shading(struct heap *heap)
{
    struct marker *marker = &heap->marker;
    marker->shaded = heap->shadings[marker->promotes_at_once][marker->mark == STATE_MARK_B]
                                   [heap->sees_every_store];
}
