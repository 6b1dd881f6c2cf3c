/* The roots that every collection starts from: the ranges of slots that the embedder has added,
 * objects that await their finalizers, and stacks. A minor also starts from the remembered set
 * (remember.c). */
#include "internal.h"

void refgc_mark_roots(struct heap *heap)
{
    for (size_t i = 0; i < heap->roots.count; i += 2) {
        void **end = heap->roots.items[i + 1];
        heap->root_words_scanned += (size_t)(end - (void **)heap->roots.items[i]);
        for (void **slot = heap->roots.items[i]; slot != end; slot++)
            if (*slot) /* most are empty, and a call costs more than the test */
                refgc_mark(heap, *slot);
    }
    refgc_finalizers_mark_pending(heap);
    refgc_stacks_mark(heap);
}

bool refgc_add_roots(struct refgc_heap *handle, void *slots, size_t count)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    size_t before = heap->roots.count;
    bool is_added = refgc_vector_push(&heap->roots, slots) &&
                    refgc_vector_push(&heap->roots, (void **)slots + count);
    if (!is_added)
        heap->roots.count = before;
    unlock_heap(heap);
    return is_added;
}

/* Searches from the end, since ranges of local variables come and go in stack order. */
void refgc_remove_roots(struct refgc_heap *handle, void *slots)
{
    struct heap *heap = heap_of(handle);
    struct vector *roots = &heap->roots;
    lock_heap(heap);
    size_t end = roots->count;
    while (end > 0 && roots->items[end - 2] != slots)
        end -= 2;
    if (end == 0)
        refgc_abort("refgc_remove_roots: no range of roots starts at %p", slots);
    roots->items[end - 1] = roots->items[--roots->count];
    roots->items[end - 2] = roots->items[--roots->count];
    unlock_heap(heap);
}
