/* The roots that every collection starts from: the ranges of slots that the embedder has added,
 * objects that await their finalizers, and stacks. A minor also starts from the remembered set
 * (remember.c). */
#include "internal.h"

void refgc_mark_roots(struct refgc_heap *heap)
{
    for (size_t i = 0; i < heap->roots.count; i += 2)
        for (void **slot = heap->roots.items[i]; slot != heap->roots.items[i + 1]; slot++)
            if (*slot) /* most are empty, and a call costs more than the test */
                refgc_mark(heap, *slot);
    refgc_finalizers_mark_pending(heap);
    refgc_stacks_mark(heap);
}

bool refgc_add_roots(struct refgc_heap *heap, void *slots, size_t count)
{
    if (!refgc_vector_push(&heap->roots, slots))
        return false;
    if (refgc_vector_push(&heap->roots, (void **)slots + count))
        return true;
    heap->roots.count--;
    return false;
}

/* Searches from the end, since ranges of local variables come and go in stack order. */
void refgc_remove_roots(struct refgc_heap *heap, void *slots)
{
    struct vector *roots = &heap->roots;
    for (size_t end = roots->count; end > 0; end -= 2) {
        if (roots->items[end - 2] == slots) {
            roots->items[end - 1] = roots->items[--roots->count];
            roots->items[end - 2] = roots->items[--roots->count];
            return;
        }
    }
    refgc_abort("refgc_remove_roots: no range of roots starts at %p", slots);
}
