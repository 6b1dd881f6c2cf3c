/* Making blocks from pages, and freeing them. Each page leads to its block, and has the layout of
 * the block's type (heap.blocks). */
#include "internal.h"

/* A big block makes for long runs and few calls, but would be wasted on a rare type. So a type's
 * blocks grow with its share of the heap. A smaller gap that comes first is used too. NULL at the
 * limit. */
struct block *refgc_block_for_cells(struct heap *heap, struct refgc_type *type)
{
    size_t least = type->least_pages, cell_bytes = type->head.cell_bytes;
    size_t wanted = max_size(least, min_size(type->pages / 2, MAX_BLOCK_PAGES));
    size_t first = refgc_pages_find(&heap->arena, least);
    uint32_t count = (uint32_t)refgc_pages_available(heap, first, wanted) / least * least;
    if (count == 0)
        return NULL;
    uintptr_t start = page_start(&heap->arena, first);
    return refgc_block_place(heap, type, cell_bytes, start,
                             start + count * PAGE_BYTES / (uint32_t)cell_bytes * cell_bytes);
}

/* Cells are zeroed a run at a time, and a large object here. NULL at the limit. */
struct block *refgc_block_for_large(struct heap *heap, struct refgc_type *type, size_t bytes)
{
    size_t count = round_up(bytes, PAGE_BYTES) / PAGE_BYTES;
    size_t first = refgc_pages_find(&heap->arena, count);
    if (refgc_pages_available(heap, first, count) < count)
        return NULL;
    uintptr_t start = page_start(&heap->arena, first);
    refgc_pages_zero(&heap->arena, start, start + bytes);
    return refgc_block_place(heap, type, bytes, start, start + bytes);
}

static struct block *unused_block(struct arena *arena)
{
    struct block *block = SLIST_FIRST(&arena->unused_blocks);
    if (!block)
        return &arena->blocks[++arena->last_block];
    SLIST_REMOVE_HEAD(&arena->unused_blocks, link);
    return block;
}

/* Makes a block of the cells in [start, end), whose pages must be free. */
struct block *refgc_block_place(struct heap *heap, struct refgc_type *type, size_t cell_bytes,
                                uintptr_t start, uintptr_t end)
{
    REQUIRE(heap, "threads.exclusive", refgc_is_exclusive(heap));
    struct arena *arena = &heap->arena;
    struct block *block = unused_block(arena);
    *block = (struct block){
        .type = type,
        .cell_bytes = cell_bytes,
        .start = start,
        .end = end,
        .frontier = start,
        .extent = start,
        .swept_for = heap->marker.mark,
    };
    struct page page = {
        .block = (uint32_t)(block - arena->blocks),
        .slot_count = type->layout.slot_count,
        .first_slot = type->layout.first_slot,
        .tracing = type->tracing,
    };
    size_t first = page_index(arena, start), count = pages_in(block);
    refgc_pages_take(heap, first, count);
    for (size_t i = first; i < first + count; i++)
        arena->pages[i] = page;
    type->pages += count;
    return block;
}

void refgc_block_free(struct heap *heap, struct block *block)
{
    struct arena *arena = &heap->arena;
    size_t first = page_index(arena, block->start), count = pages_in(block);
    for (size_t i = first; i < first + count; i++)
        arena->pages[i].block = 0;
    refgc_pages_free(heap, first, count);
    block->type->pages -= count;
    SLIST_INSERT_HEAD(&arena->unused_blocks, block, link);
}
