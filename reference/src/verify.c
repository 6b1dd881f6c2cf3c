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

static void check_object(struct heap *heap, void *object);
static void check_slot(struct heap *heap, void *holder, void **slot);
static void trust_object(struct heap *heap, void *object);
static void trust_initializing_stores(const struct mutator *thread);
static struct edge edge_for(const struct heap *heap, void *holder, void *slot, void *child);
static struct edge *place_of(const struct verifier *verifier, struct edge edge);
static bool grow(struct verifier *verifier);

/* ---- Looking for an unknown edge ------------------------------------------------------------ */

bool refgc_verify_entered(struct refgc_heap *handle, struct refgc_missed_barrier *finding,
                          uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    struct heap *heap = self->heap;
    refgc_stop_world(self);
    if (is_verifying(heap))
        refgc_verify_check(heap);
    *finding = heap->verifier.finding;
    heap->verifier.finding = (struct refgc_missed_barrier){0};
    if (finding->holder) /* so that each mistake is reported once */
        refgc_each_object(heap, trust_object);
    refgc_resume_world(self);
    return finding->holder != NULL;
}

void refgc_verify_check(struct heap *heap)
{
    FOR_EACH_THREAD (thread, heap)
        trust_initializing_stores(thread);
    if (refgc_has_barrier && !heap->verifier.incomplete)
        refgc_each_object(heap, check_object);
}

static void check_object(struct heap *heap, void *object)
{
    if (!has_state(heap, object, STATE_UNPROTECTED))
        refgc_each_slot(heap, object, check_slot);
}

static void check_slot(struct heap *heap, void *holder, void **slot)
{
    struct verifier *verifier = &heap->verifier;
    if (!is_reference(heap, *slot) || verifier->finding.holder)
        return;
    if (verifier->count == 0 || !place_of(verifier, edge_for(heap, holder, slot, *slot))->holder)
        verifier->finding = (struct refgc_missed_barrier){holder, slot, *slot};
}

/* ---- Learning edges ------------------------------------------------------------------------- */

static void learn_edge(struct heap *heap, void *holder, void *slot, void *child)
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

void refgc_verify_announce(struct heap *heap, void *holder, void *slot, void *child)
{
    lock_heap(heap);
    learn_edge(heap, holder, slot, child);
    unlock_heap(heap);
}

static void trust_slot(struct heap *heap, void *holder, void **slot)
{
    learn_edge(heap, holder, slot, *slot);
}

static void trust_object(struct heap *heap, void *object)
{
    *state_of(heap, object) |= STATE_WATCHED;
    refgc_each_slot(heap, object, trust_slot);
}

/* Forgets the announcements too: one that came before a pause does not cover a store after it. */
void refgc_verify_snapshot(struct heap *heap)
{
    struct refgc_missed_barrier finding = heap->verifier.finding;
    refgc_verify_free(heap);
    heap->verifier.finding = finding;
    refgc_each_object(heap, trust_object);
}

static void trust_initializing_stores(const struct mutator *thread)
{
    if (thread->newest && thread->heap->options.verify != REFGC_VERIFY_STRICT)
        refgc_each_slot(thread->heap, thread->newest, trust_slot);
}

void refgc_verify_set_newest(struct mutator *self, void *object)
{
    self->newest = object;
    if (object)
        change_bits(state_of(self->heap, object), STATE_WATCHED, 0);
}

/* The thread is done initializing its newest object. Others may have been handed it already, so
 * they must stop while its slots are read. */
void refgc_verify_close_newest(struct mutator *self)
{
    if (self->newest && self->heap->options.verify != REFGC_VERIFY_STRICT) {
        refgc_stop_world(self);
        trust_initializing_stores(self);
        refgc_resume_world(self);
    }
    self->newest = NULL;
}

/* ---- The set -------------------------------------------------------------------------------- */

static struct edge edge_for(const struct heap *heap, void *holder, void *slot, void *child)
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

void refgc_verify_free(struct heap *heap)
{
    free(heap->verifier.edges);
    heap->verifier = (struct verifier){0};
    FOR_EACH_THREAD (thread, heap)
        thread->newest = NULL;
}
