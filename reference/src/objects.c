/* Finding objects, and the slots in them. An object has no header: its address gives its block,
 * and the block gives its size and layout. */
#include "internal.h"

/* Following a stack's stale word into a free cell would trace rubbish (heap.occupied). `by` cannot
 * read another thread's cursor, so it gives that thread's block the benefit of the doubt. */
static bool is_occupied(const struct heap *heap, const struct mutator *by,
                        const struct block *block, const char *cell)
{
    if (awaits_sweep(heap, block))
        return is_marked(heap, cell);
    if (has_state(heap, cell, STATE_ANY))
        return true;
    if (!block->run)
        return (uintptr_t)cell < block->frontier;
    if (by && block->run != run_for(by, block->type))
        return true;
    return (uintptr_t)cell < run_frontier(block->run);
}

static inline void *find_object(const struct heap *heap, const struct mutator *by,
                                const void *address)
{
    if ((uintptr_t)address - heap->arena.start >= heap->arena.top * PAGE_BYTES ||
        !page_of(heap, address)->block)
        return NULL;
    const struct block *block = block_of(heap, address);
    size_t offset = (uintptr_t)address - block->start;
    if (offset >= block->end - block->start)
        return NULL;
    char *cell = (char *)address - offset % block->cell_bytes;
    return is_occupied(heap, by, block, cell) ? cell : NULL;
}

/* The world must be stopped, as for refgc_each_object. */
void *refgc_object_at(const struct heap *heap, const void *address)
{
    return find_object(heap, NULL, address);
}

void *refgc_find_object(const struct refgc_heap *handle, const void *address)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    void *object = find_object(heap, heap->world.is_stopped ? NULL : mutator_of(handle), address);
    unlock_heap(heap);
    return object;
}

void refgc_each_object(struct heap *heap, object_visitor *visit)
{
    FOR_EACH_BLOCK (block, heap)
        for (uintptr_t cell = block->start; cell < block->end; cell += block->cell_bytes)
            if (is_occupied(heap, NULL, block, (char *)cell))
                visit(heap, (void *)cell);
}

struct refgc_tracer {
    struct heap *heap;
    void *holder;
    slot_visitor *visit;
};

void refgc_trace_slot(struct refgc_tracer *tracer, void *slot)
{
    tracer->visit(tracer->heap, tracer->holder, slot);
}

/* Visits the strong slots in [from, to), or all of a foreign object's. */
void refgc_each_slot_between(struct heap *heap, void *holder, const void *from, const void *to,
                             slot_visitor *visit)
{
    const struct page *page = page_of(heap, holder);
    const struct block *block = block_of(heap, holder);
    if (page->tracing == TRACE_FOREIGN) {
        block->type->layout.trace(&(struct refgc_tracer){heap, holder, visit}, holder);
        return;
    }
    void **first = (void **)holder + page->first_slot;
    size_t count =
        page->tracing == TRACE_LARGE_SLOTS ? block->cell_bytes / REFGC_WORD : page->slot_count;
    void **end = (void **)min_size((uintptr_t)to, (uintptr_t)(first + count));
    for (void **slot = (void **)max_size((uintptr_t)from, (uintptr_t)first); slot < end; slot++)
        visit(heap, holder, slot);
}

void refgc_each_slot(struct heap *heap, void *holder, slot_visitor *visit)
{
    refgc_each_slot_between(heap, holder, NULL, (void *)UINTPTR_MAX, visit);
}
