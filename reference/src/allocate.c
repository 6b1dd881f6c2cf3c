/* Allocation. The inline path bumps a cursor through a *run*: free cells of one type that lie
 * side by side, already zeroed. It writes no state, so a new object is young and unmarked at no
 * cost.
 *
 * When the run is used up, the slow path here finds the next one, going once through each block
 * from low addresses to high. This is also where automatic collections start. */
#include "internal.h"

#include <string.h>

/* Bounds the sweeping that one allocation does before it grows the heap instead. */
enum { MAX_LAZILY_SWEPT_BLOCKS = 256 };

static void *take(struct refgc_heap *heap, struct refgc_type *type, size_t bytes);
static void *take_after_major(struct refgc_heap *heap, struct refgc_type *type, size_t bytes);
static void *take_small(struct refgc_heap *heap, struct refgc_type *type);
static void *take_large(struct refgc_heap *heap, struct refgc_type *type, size_t bytes);
static bool find_run(struct refgc_heap *heap, struct refgc_type *type);
static struct block *next_block(struct refgc_heap *heap, struct refgc_type *type);
static void enter_block(struct refgc_heap *heap, struct refgc_type *type, struct block *block);
static void leave_block(struct refgc_heap *heap, struct refgc_type *type);
static void sweep_for_room(struct refgc_heap *heap, const struct refgc_type *type, size_t bytes);

static void *allocate(struct refgc_heap *heap, struct refgc_type *type, size_t bytes)
{
    if (heap->allocations_until_failure && --heap->allocations_until_failure == 0) {
        refgc_collect(heap, REQUEST_MAJOR, 0);
        return NULL;
    }
    refgc_policy_poll(heap, min_size(bytes, heap->arena.bytes));
    void *object = take(heap, type, bytes);
    if (!object)
        object = take_after_major(heap, type, bytes);
    REQUIRE(heap, "heap.zeroed", !object || refgc_starts_with_zeros(object, bytes));
    if (is_verifying(heap))
        refgc_verify_set_newest(heap, object);
    return object;
}

static void *take(struct refgc_heap *heap, struct refgc_type *type, size_t bytes)
{
    return is_large(type) ? take_large(heap, type, bytes) : take_small(heap, type);
}

/* What the first major keeps for finalizers, only a second can free. */
static void *take_after_major(struct refgc_heap *heap, struct refgc_type *type, size_t bytes)
{
    uint64_t finalized = heap->stats.finalized_objects;
    refgc_collect(heap, REQUEST_MAJOR, 0);
    void *object = take(heap, type, bytes);
    if (object || heap->stats.finalized_objects == finalized)
        return object;
    refgc_collect(heap, REQUEST_MAJOR, 0);
    return take(heap, type, bytes);
}

static void *take_small(struct refgc_heap *heap, struct refgc_type *type)
{
    while (type->run.cursor == type->run.limit && !find_run(heap, type)) {
        struct block *block = next_block(heap, type);
        if (!block)
            return NULL;
        enter_block(heap, type, block);
    }
    void *cell = (void *)type->run.cursor;
    type->run.cursor += type->run.cell_bytes;
    return cell;
}

static void *take_large(struct refgc_heap *heap, struct refgc_type *type, size_t bytes)
{
    if (bytes > heap->arena.bytes)
        return NULL;
    bytes = round_up(bytes, REFGC_WORD);
    sweep_for_room(heap, type, bytes);
    struct block *block = refgc_arena_take(heap, type, bytes);
    if (!block)
        return NULL;
    REQUIRE(heap, "heap.occupied", *refgc_state(heap, block_start(heap, block)) == 0);
    block->frontier = MIN_CELL_BYTES;
    refgc_note_young_block(heap, block);
    heap->stats.allocated_bytes += round_up(bytes, BLOCK_BYTES);
    return block_start(heap, block);
}

/* ---- Finding a run -------------------------------------------------------------------------- */

/* Looks in the rest of the type's block. Ahead of the cursor, a cell is free exactly if its
 * state is 0 (heap.occupied). */
static bool find_run(struct refgc_heap *heap, struct refgc_type *type)
{
    size_t cell_bytes = type->run.cell_bytes;
    uintptr_t start = type->run.cursor;
    while (start < type->cells_end && *refgc_state(heap, (void *)start))
        start += cell_bytes;
    type->run.cursor = type->run.limit = start;
    if (start == type->cells_end)
        return false;

    bool sees_every_object = is_verifying(heap) || heap->allocations_until_failure;
    uintptr_t most = start + (sees_every_object ? cell_bytes : type->max_run_bytes);
    uintptr_t limit = min_size(most, type->cells_end);
    /* Past the extent there is no survivor to stop at. */
    if (start % BLOCK_BYTES < type->block->extent) {
        uintptr_t cell = start + cell_bytes;
        while (cell < limit && !*refgc_state(heap, (void *)cell))
            cell += cell_bytes;
        limit = cell;
    }
    type->run.limit = limit;
    REQUIRE(heap, "heap.occupied", refgc_run_is_free(heap, &type->run));
    heap->stats.allocated_bytes += limit - start;
    memset((void *)start, 0, limit - start);
    return true;
}

/* A block of this type that has room, or else a free one. NULL if the heap is full. */
static struct block *next_block(struct refgc_heap *heap, struct refgc_type *type)
{
    sweep_for_room(heap, type, BLOCK_BYTES);
    struct block *block;
    /* The sweep would take new, unmarked objects for dead ones (sweep.before-reuse). */
    while ((block = LIST_FIRST(&type->with_room)) && awaits_sweep(heap, block))
        refgc_sweep_block(heap, block);
    if (!block)
        return refgc_arena_take(heap, type, type->run.cell_bytes);
    LIST_REMOVE(block, room_link);
    block->has_room = false;
    return block;
}

static void enter_block(struct refgc_heap *heap, struct refgc_type *type, struct block *block)
{
    REQUIRE(heap, "sweep.before-reuse", !awaits_sweep(heap, block));
    REQUIRE(heap, "heap.blocks", block->type == type);
    if (type->block)
        leave_block(heap, type);
    else
        SLIST_INSERT_HEAD(&heap->allocating_types, type, allocating_link);
    type->block = block;
    type->run.cursor = type->run.limit = (uintptr_t)block_start(heap, block);
    type->cells_end = type->run.cursor + cells_in(block) * block->cell_bytes;
    refgc_note_young_block(heap, block);
}

/* New objects have state 0, like free cells. Only the frontier tells the two apart
 * (heap.occupied). */
static void leave_block(struct refgc_heap *heap, struct refgc_type *type)
{
    type->block->frontier = type->run.cursor - (uintptr_t)block_start(heap, type->block);
}

/* Makes the next allocation of every type take the slow path. */
void refgc_interrupt_runs(struct refgc_heap *heap)
{
    struct refgc_type *type;
    SLIST_FOREACH (type, &heap->allocating_types, allocating_link) {
        heap->stats.allocated_bytes -= type->run.limit - type->run.cursor;
        type->run.limit = type->run.cursor;
    }
}

/* Hands every block back, to be swept. */
void refgc_retire_runs(struct refgc_heap *heap)
{
    refgc_interrupt_runs(heap);
    struct refgc_type *type;
    SLIST_FOREACH (type, &heap->allocating_types, allocating_link) {
        leave_block(heap, type);
        type->block = NULL;
        type->run.cursor = type->run.limit = type->cells_end = 0;
    }
    SLIST_INIT(&heap->allocating_types);
}

/* While a major's sweep is unfinished, sweeping a little more is better than growing the heap. */
static void sweep_for_room(struct refgc_heap *heap, const struct refgc_type *type, size_t bytes)
{
    const struct refgc_stats *stats = &heap->stats;
    for (int swept = 0; heap->phase == REFGC_SWEEPING && swept < MAX_LAZILY_SWEPT_BLOCKS; swept++) {
        if (!LIST_EMPTY(&type->with_room) || stats->resident_bytes - stats->heap_bytes >= bytes)
            return;
        refgc_sweep_some(heap, 1);
    }
}

/* ---- Public calls --------------------------------------------------------------------------- */

void *refgc_alloc_typed_slow_entered(struct refgc_heap *heap, struct refgc_type *type,
                                     uintptr_t entry)
{
    heap->stacks.entry = entry;
    return allocate(heap, type, type->run.cell_bytes);
}

void *refgc_alloc_sized_slow_entered(struct refgc_heap *heap, enum refgc_contents contents,
                                     size_t bytes, uintptr_t entry)
{
    heap->stacks.entry = entry;
    return allocate(heap, refgc_type_for(heap, contents, bytes), bytes);
}

void refgc_fail_allocation(struct refgc_heap *heap, size_t nth)
{
    heap->allocations_until_failure = nth;
    refgc_interrupt_runs(heap);
}
