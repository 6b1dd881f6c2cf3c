/* The slow path of allocation, for when the thread's run (runs.c) is used up or the object is
 * large. It is a safepoint, and it is where automatic collections start.
 *
 * Most calls only find another run in the same block, and take no lock. They cannot ask the policy,
 * so each thread has an *allowance* of bytes, which is renewed whenever it takes a block. */
#include "internal.h"

/* Bounds the sweeping that one allocation does before it grows the heap instead. */
enum { MAX_LAZILY_SWEPT_BLOCKS = 256 };

static bool ask_policy(struct mutator *self, size_t bytes);
static inline void *take(struct mutator *self, struct refgc_type *type, size_t bytes);
static void *take_after_major(struct mutator *self, struct refgc_type *type, size_t bytes);
static inline void *take_small(struct mutator *self, struct refgc_type *type);
static void *take_large(struct heap *heap, struct refgc_type *type, size_t bytes);
static bool change_block(struct mutator *self, struct refgc_type *type);
static struct block *next_block(struct heap *heap, struct refgc_type *type);
static void sweep_for_room(struct heap *heap, const struct refgc_type *type, size_t bytes);

/* No safepoint follows the taking of a cell, since no root holds the object yet. */
static void *allocate(struct mutator *self, struct refgc_type *type, size_t bytes)
{
    struct heap *heap = self->heap;
    if (__atomic_load_n(&self->handle.must_stop, __ATOMIC_RELAXED))
        refgc_park(self);
    size_t incoming = min_size(bytes, heap->arena.bytes);
    if (self->allocated + incoming >= self->allowance && !ask_policy(self, incoming))
        return NULL;
    void *object = take(self, type, bytes);
    if (!object)
        object = take_after_major(self, type, bytes);
    REQUIRE(heap, "heap.zeroed", !object || refgc_starts_with_zeros(object, bytes));
    if (is_verifying(heap))
        refgc_verify_set_newest(self, object);
    return object;
}

/* Adds the thread's bytes to the heap's count, and renews its allowance. Needs the lock. */
void refgc_settle_allocation(struct mutator *thread)
{
    struct heap *heap = thread->heap;
    heap->stats.allocated_bytes += thread->allocated;
    thread->allocated = 0;
    thread->sees_every_object = is_verifying(heap) || heap->allocations_until_failure;
    thread->allowance = heap->allocations_until_failure ? 0 : refgc_policy_allowance(heap);
}

/* Collects if that is due. Returns false if this allocation is to fail. */
static bool ask_policy(struct mutator *self, size_t bytes)
{
    struct heap *heap = self->heap;
    lock_heap(heap);
    bool must_fail = heap->allocations_until_failure && --heap->allocations_until_failure == 0;
    refgc_settle_allocation(self);
    bool is_due = bytes >= refgc_policy_allowance(heap);
    unlock_heap(heap);
    if (must_fail) {
        refgc_collect(self, REQUEST_MAJOR, 0);
    } else if (is_due) {
        refgc_stop_world(self);
        refgc_policy_poll(heap, bytes);
        refgc_resume_and_finalize(self);
    }
    return !must_fail;
}

static inline void *take(struct mutator *self, struct refgc_type *type, size_t bytes)
{
    if (self->newest)
        refgc_verify_close_newest(self);
    if (!is_large(type))
        return take_small(self, type);
    lock_heap(self->heap);
    void *object = take_large(self->heap, type, bytes);
    refgc_settle_allocation(self);
    unlock_heap(self->heap);
    return object;
}

/* The cell is taken before other threads can use up the room, unless finalizers must run first.
 * What the first major keeps for those, only a second can free. */
static void *take_after_major(struct mutator *self, struct refgc_type *type, size_t bytes)
{
    void *object = NULL;
    bool finalizes = true;
    for (int majors = 0; majors < 2 && finalizes && !object; majors++) {
        refgc_stop_world(self);
        refgc_serve(self->heap, REQUEST_MAJOR, 0);
        finalizes = refgc_finalizers_are_due(self);
        if (!finalizes)
            object = take(self, type, bytes);
        refgc_resume_and_finalize(self);
        if (finalizes)
            object = take(self, type, bytes);
    }
    return object;
}

static inline void *take_small(struct mutator *self, struct refgc_type *type)
{
    struct refgc_run *run = run_for(self, type);
    void *cell;
    while (!(cell = refgc_take_cell(run, type->head.cell_bytes)))
        if (!refgc_find_run(self, run) && !change_block(self, type))
            return NULL;
    return cell;
}

static __attribute__((noinline)) bool change_block(struct mutator *self, struct refgc_type *type)
{
    lock_heap(self->heap);
    struct block *block = next_block(self->heap, type);
    refgc_settle_allocation(self);
    if (block)
        refgc_enter_block(self, run_for(self, type), block);
    unlock_heap(self->heap);
    return block != NULL;
}

/* ---- With the lock held --------------------------------------------------------------------- */

static void *take_large(struct heap *heap, struct refgc_type *type, size_t bytes)
{
    if (bytes > heap->arena.bytes)
        return NULL;
    bytes = round_up(bytes, REFGC_WORD);
    sweep_for_room(heap, type, bytes);
    struct block *block = refgc_block_for_large(heap, type, bytes);
    if (!block)
        return NULL;
    REQUIRE(heap, "heap.occupied", *state_of(heap, (void *)block->start) == 0);
    block->frontier = block->start + MIN_CELL_BYTES;
    refgc_note_young_block(heap, block);
    heap->stats.allocated_bytes += bytes_per_object(block);
    return (void *)block->start;
}

/* A block of this type that has room, or else a free one. NULL if the heap is full. */
static struct block *next_block(struct heap *heap, struct refgc_type *type)
{
    REQUIRE(heap, "threads.exclusive", refgc_is_exclusive(heap));
    sweep_for_room(heap, type, type->least_pages * PAGE_BYTES);
    struct block *block;
    /* The sweep would take new, unmarked objects for dead ones (sweep.before-reuse). */
    while ((block = LIST_FIRST(&type->with_room)) && awaits_sweep(heap, block))
        refgc_sweep_block(heap, block);
    if (!block)
        return refgc_block_for_cells(heap, type);
    LIST_REMOVE(block, room_link);
    block->has_room = false;
    return block;
}

/* While a major's sweep is unfinished, sweeping a little more is better than growing the heap. */
static void sweep_for_room(struct heap *heap, const struct refgc_type *type, size_t bytes)
{
    const struct refgc_stats *stats = &heap->stats;
    for (int swept = 0; heap->phase == REFGC_SWEEPING && swept < MAX_LAZILY_SWEPT_BLOCKS; swept++) {
        if (!LIST_EMPTY(&type->with_room) || stats->resident_bytes - stats->heap_bytes >= bytes)
            return;
        refgc_sweep_some(heap, 1);
    }
}

/* ---- Public calls --------------------------------------------------------------------------- */

void *refgc_alloc_typed_slow_entered(struct refgc_heap *handle, struct refgc_type *type,
                                     uintptr_t entry)
{
    return allocate(enter(handle, entry), type, type->head.cell_bytes);
}

void *refgc_alloc_sized_slow_entered(struct refgc_heap *handle, enum refgc_contents contents,
                                     size_t bytes, uintptr_t entry)
{
    return allocate(enter(handle, entry), refgc_type_for(heap_of(handle), contents, bytes), bytes);
}

void refgc_fail_allocation_entered(struct refgc_heap *handle, size_t nth, uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    refgc_stop_world(self);
    self->heap->allocations_until_failure = nth;
    FOR_EACH_THREAD (thread, self->heap)
        refgc_interrupt_runs(thread);
    refgc_resume_world(self);
}
