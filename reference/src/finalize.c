/* Finalizers. When marking ends, an unmarked object with a finalizer is *revived*: its entry
 * moves to the pending list, which is a root, so the object and all that it reaches survive
 * until the finalizer has run. Any thread may take an entry from there, and it is then a root of
 * that thread's.
 *
 * An entry moves from the young list to the old one with its object, so a minor looks only at
 * the young (gen.finalizers). Moving between lists needs no memory, so a collection cannot fail
 * here. */
#include "internal.h"

#include <stdlib.h>

static struct finalizer *take_first(struct finalizer_list *list)
{
    struct finalizer *entry = STAILQ_FIRST(list);
    if (entry)
        STAILQ_REMOVE_HEAD(list, link);
    return entry;
}

/* Judges every entry before any object is revived, so that none shields another. */
void refgc_finalizers_queue_dead(struct heap *heap, enum refgc_collection collection)
{
    REQUIRE(heap, "weak.order", refgc_is_at_fixpoint(heap));
    struct finalizers *lists = &heap->finalizers;
    struct finalizer_list judged = STAILQ_HEAD_INITIALIZER(judged);
    if (collection == REFGC_MAJOR)
        STAILQ_CONCAT(&judged, &lists->old);
    STAILQ_CONCAT(&judged, &lists->young);
    for (struct finalizer *entry; (entry = take_first(&judged));) {
        struct finalizer_list *list = &lists->young;
        if (!is_marked(heap, entry->object)) {
            list = &lists->pending;
            heap->stats.pending_finalizers++;
        } else if (has_state(heap, entry->object, STATE_OLD)) {
            list = &lists->old;
        }
        STAILQ_INSERT_TAIL(list, entry, link);
    }
}

void refgc_finalizers_mark_pending(struct heap *heap)
{
    struct finalizer *entry;
    STAILQ_FOREACH (entry, &heap->finalizers.pending, link)
        refgc_mark(heap, entry->object);
    FOR_EACH_THREAD (thread, heap)
        if (thread->finalizing)
            refgc_mark(heap, thread->finalizing->object);
}

/* Whether a call that has collected must run some before it returns. */
bool refgc_finalizers_are_due(const struct mutator *self)
{
    const struct heap *heap = self->heap;
    return heap->options.run_finalizers && !self->finalizing &&
           !STAILQ_EMPTY(&heap->finalizers.pending);
}

size_t refgc_run_finalizers(struct refgc_heap *handle)
{
    struct mutator *self = mutator_of(handle);
    struct heap *heap = self->heap;
    if (self->finalizing)
        return 0;
    size_t count = 0;
    lock_heap(heap);
    for (struct finalizer *entry; (entry = take_first(&heap->finalizers.pending)); count++) {
        self->finalizing = entry;
        unlock_heap(heap);
        REQUIRE(heap, "heap.no-dangling", refgc_find_object(handle, entry->object));
        entry->function(handle, entry->object, entry->data);
        self->finalizing = NULL;
        free(entry);
        lock_heap(heap);
        heap->stats.pending_finalizers--;
        heap->stats.finalized_objects++;
    }
    unlock_heap(heap);
    return count;
}

bool refgc_add_finalizer(struct refgc_heap *handle, void *object, refgc_finalizer_fn *finalizer,
                         void *data)
{
    if (!object || refgc_find_object(handle, object) != object || !finalizer)
        refgc_abort("refgc_add_finalizer: %p is not a live object, or the function is NULL",
                    object);
    struct finalizer *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct finalizer){.object = object, .function = finalizer, .data = data};
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    STAILQ_INSERT_TAIL(&heap->finalizers.young, entry, link);
    unlock_heap(heap);
    return true;
}

void refgc_finalizers_init(struct heap *heap)
{
    STAILQ_INIT(&heap->finalizers.young);
    STAILQ_INIT(&heap->finalizers.old);
    STAILQ_INIT(&heap->finalizers.pending);
}

void refgc_finalizers_free(struct heap *heap)
{
    struct finalizers *lists = &heap->finalizers;
    STAILQ_CONCAT(&lists->pending, &lists->young);
    STAILQ_CONCAT(&lists->pending, &lists->old);
    for (struct finalizer *entry; (entry = take_first(&lists->pending));)
        free(entry);
}
