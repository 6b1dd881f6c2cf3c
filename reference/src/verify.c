/* Verify mode, which finds the embedder's missed barriers. (refgc's own invariants are for
 * check/.)
 *
 * It keeps a set of known edges: those that existed when the last pause ended, and those
 * announced since. Any other edge was stored without a barrier. Ages and remembered sets play no
 * part, so luck cannot hide the mistake. */
#include "internal.h"

#include <stdlib.h>

/* A foreign holder may move its slots about, so its edges are known by holder and child alone. */
struct edge {
    void *holder, *slot, *child;
};

static void check_object(struct refgc_heap *heap, void *object);
static void check_slot(struct refgc_heap *heap, void *holder, void **slot);
static void trust_object(struct refgc_heap *heap, void *object);
static void trust_initializing_stores(struct refgc_heap *heap);
static struct edge edge_for(const struct refgc_heap *heap, void *holder, void *slot, void *child);
static struct edge *place_of(const struct verifier *verifier, struct edge edge);
static bool grow(struct verifier *verifier);

/* ---- Looking for an unknown edge ------------------------------------------------------------ */

bool refgc_verify(struct refgc_heap *heap, struct refgc_missed_barrier *finding)
{
    if (is_verifying(heap))
        refgc_verify_check(heap);
    *finding = heap->verifier.finding;
    heap->verifier.finding = (struct refgc_missed_barrier){0};
    if (finding->holder) /* so that each mistake is reported once */
        refgc_each_object(heap, trust_object);
    return finding->holder != NULL;
}

void refgc_verify_check(struct refgc_heap *heap)
{
    trust_initializing_stores(heap);
    if (refgc_has_barrier && !heap->verifier.incomplete)
        refgc_each_object(heap, check_object);
}

static void check_object(struct refgc_heap *heap, void *object)
{
    if (!has_state(heap, object, STATE_UNPROTECTED))
        refgc_each_slot(heap, object, check_slot);
}

static void check_slot(struct refgc_heap *heap, void *holder, void **slot)
{
    struct verifier *verifier = &heap->verifier;
    if (!is_reference(heap, *slot) || verifier->finding.holder)
        return;
    if (verifier->count == 0 || !place_of(verifier, edge_for(heap, holder, slot, *slot))->holder)
        verifier->finding = (struct refgc_missed_barrier){holder, slot, *slot};
}

/* ---- Learning edges ------------------------------------------------------------------------- */

void refgc_verify_announce(struct refgc_heap *heap, void *holder, void *slot, void *child)
{
    struct verifier *verifier = &heap->verifier;
    if (!is_reference(heap, child) || verifier->incomplete)
        return;
    if (2 * verifier->count >= verifier->capacity && !grow(verifier)) {
        verifier->incomplete = true;
        return;
    }
    struct edge edge = edge_for(heap, holder, slot, child), *place = place_of(verifier, edge);
    verifier->count += !place->holder;
    *place = edge;
}

static void trust_slot(struct refgc_heap *heap, void *holder, void **slot)
{
    refgc_verify_announce(heap, holder, slot, *slot);
}

static void trust_object(struct refgc_heap *heap, void *object)
{
    *refgc_state(heap, object) |= STATE_WATCHED;
    refgc_each_slot(heap, object, trust_slot);
}

/* Forgets the announcements too: one that came before a pause does not cover a store after it. */
void refgc_verify_snapshot(struct refgc_heap *heap)
{
    free(heap->verifier.edges);
    heap->verifier = (struct verifier){.finding = heap->verifier.finding};
    refgc_each_object(heap, trust_object);
}

static void trust_initializing_stores(struct refgc_heap *heap)
{
    if (heap->verifier.newest && heap->options.verify != REFGC_VERIFY_STRICT)
        refgc_each_slot(heap, heap->verifier.newest, trust_slot);
}

void refgc_verify_set_newest(struct refgc_heap *heap, void *object)
{
    trust_initializing_stores(heap);
    heap->verifier.newest = object;
    if (object)
        *refgc_state(heap, object) |= STATE_WATCHED;
}

/* ---- The set -------------------------------------------------------------------------------- */

static struct edge edge_for(const struct refgc_heap *heap, void *holder, void *slot, void *child)
{
    return (struct edge){holder, is_foreign(heap, holder) ? NULL : slot, child};
}

/* The edge's place in the set, or the empty place where it belongs. */
static struct edge *place_of(const struct verifier *verifier, struct edge edge)
{
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = ((uintptr_t)edge.holder * odd + (uintptr_t)edge.slot) * odd;
    for (size_t i = (hash + (uintptr_t)edge.child) * odd >> 32;; i++) {
        struct edge *place = &verifier->edges[i & (verifier->capacity - 1)];
        if (!place->holder || (place->holder == edge.holder && place->slot == edge.slot &&
                               place->child == edge.child))
            return place;
    }
}

static bool grow(struct verifier *verifier)
{
    struct verifier before = *verifier;
    size_t capacity = max_size(32, 4 * before.capacity);
    struct edge *edges = calloc(capacity, sizeof *edges);
    if (!edges)
        return false;
    verifier->edges = edges;
    verifier->capacity = capacity;
    for (size_t i = 0; i < before.capacity; i++)
        if (before.edges[i].holder)
            *place_of(verifier, before.edges[i]) = before.edges[i];
    free(before.edges);
    return true;
}

void refgc_verify_free(struct verifier *verifier)
{
    free(verifier->edges);
    *verifier = (struct verifier){0};
}
