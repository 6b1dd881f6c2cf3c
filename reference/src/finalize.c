/* Finalizers. When marking ends, an unmarked object with a finalizer is *revived*: its entry
 * moves to the pending list, which is a root, so the object and all that it reaches survive
 * until the finalizer has run.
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
void refgc_finalizers_queue_dead(struct refgc_heap *heap, enum refgc_collection collection)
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

void refgc_finalizers_mark_pending(struct refgc_heap *heap)
{
    struct finalizer *entry;
    STAILQ_FOREACH (entry, &heap->finalizers.pending, link)
        refgc_mark(heap, entry->object);
}

/* An entry stays queued while it runs, which keeps its object alive if the finalizer collects. */
size_t refgc_run_finalizers(struct refgc_heap *heap)
{
    struct finalizers *lists = &heap->finalizers;
    if (lists->running)
        return 0;
    lists->running = true;
    size_t count = 0;
    for (struct finalizer *entry; (entry = STAILQ_FIRST(&lists->pending)); count++) {
        REQUIRE(heap, "heap.no-dangling", refgc_find_object(heap, entry->object));
        entry->function(heap, entry->object, entry->data);
        free(take_first(&lists->pending));
        heap->stats.pending_finalizers--;
        heap->stats.finalized_objects++;
    }
    lists->running = false;
    return count;
}

bool refgc_add_finalizer(struct refgc_heap *heap, void *object, refgc_finalizer_fn *finalizer,
                         void *data)
{
    if (!object || refgc_find_object(heap, object) != object || !finalizer)
        refgc_abort("refgc_add_finalizer: %p is not a live object, or the function is NULL",
                    object);
    struct finalizer *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct finalizer){.object = object, .function = finalizer, .data = data};
    STAILQ_INSERT_TAIL(&heap->finalizers.young, entry, link);
    return true;
}

void refgc_finalizers_init(struct refgc_heap *heap)
{
    STAILQ_INIT(&heap->finalizers.young);
    STAILQ_INIT(&heap->finalizers.old);
    STAILQ_INIT(&heap->finalizers.pending);
}

void refgc_finalizers_free(struct refgc_heap *heap)
{
    struct finalizers *lists = &heap->finalizers;
    STAILQ_CONCAT(&lists->pending, &lists->young);
    STAILQ_CONCAT(&lists->pending, &lists->old);
    for (struct finalizer *entry; (entry = take_first(&lists->pending));)
        free(entry);
}
