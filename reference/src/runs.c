/* Runs. The inline allocator takes cells from a *run*: free cells of one type, already zeroed. It
 * writes no state, so a new object is young and unmarked at no cost.
 *
 * Where free cells lie side by side, it bumps a cursor through them. Among survivors that would
 * take a call for every few cells, so there a run is a mask of the *holes* among 64 cells.
 *
 * Each thread has a run for each type, and has that run's whole block to itself (threads.runs). So
 * it needs no lock to find the next run there, going once through the block from low addresses to
 * high. */
#include "internal.h"

#include <string.h>
#include <sys/mman.h>

#define TABLE_BYTES (MAX_TYPES * sizeof(struct refgc_run))

/* Fewer free cells in a row than this are taken as holes. */
enum { MIN_BUMPED_CELLS = 16 };

/* Where the free cells from `start` on end, or `end` if that comes first. Ahead of the cursor, a
 * cell is free exactly if its state is 0 (heap.occupied). This reads eight states at a time. */
static uintptr_t end_of_free_cells(const struct heap *heap, const struct block *block,
                                   uintptr_t start, uintptr_t end)
{
    enum { BYTES_PER_LOAD = sizeof(uint64_t) << REFGC_STATE_SHIFT };
    uintptr_t from = start - start % BYTES_PER_LOAD, last = min_size(end, block->extent);
    uint64_t wanted = UINT64_MAX << ((start - from) >> REFGC_STATE_SHIFT) * 8;
    for (; from < last; from += BYTES_PER_LOAD, wanted = UINT64_MAX) {
        uint64_t states = load_eight_bytes(state_of(heap, (void *)from)) & wanted;
        if (states) {
            uintptr_t taken = from + ((size_t)__builtin_ctzll(states) / 8 << REFGC_STATE_SHIFT);
            uint32_t gap = taken - min_size(taken, start), cell_bytes = block->cell_bytes;
            return min_size(end, start + (gap + cell_bytes - 1) / cell_bytes * (size_t)cell_bytes);
        }
    }
    return end;
}

/* For a few words, two stores cost less than a call. */
static inline void zero_cell(char *cell, size_t bytes)
{
    enum { HALF = 2 * MIN_CELL_BYTES };
    if (bytes <= HALF) {
        memset(cell, 0, MIN_CELL_BYTES);
        memset(cell + bytes - MIN_CELL_BYTES, 0, MIN_CELL_BYTES);
    } else if (bytes <= (size_t)2 * HALF) {
        memset(cell, 0, HALF);
        memset(cell + bytes - HALF, 0, HALF);
    } else {
        memset(cell, 0, bytes);
    }
}

/* Makes the run the holes among the cells from its cursor up to `end`, or among the first 64. */
static size_t collect_holes(const struct heap *heap, struct refgc_run *run, uintptr_t end,
                            size_t cell_bytes)
{
    uintptr_t start = run->cursor, bias = heap->marker.state_bias;
    size_t cells = min_size(REFGC_HOLE_BITS, (uint32_t)(end - start) / (uint32_t)cell_bytes);
    uintptr_t cell = run->cursor = run->limit = start + cells * cell_bytes;
    uint64_t holes = 0;
#pragma GCC unroll 4
    for (size_t left = cells; left > 0; left--) {
        cell -= cell_bytes;
        holes += holes + (load_byte((uint8_t *)(bias + (cell >> REFGC_STATE_SHIFT))) == 0);
    }
    run->holes = holes << (REFGC_HOLE_BITS - cells) % REFGC_HOLE_BITS;
    size_t bytes = 0;
    for (struct refgc_run rest = *run; rest.holes; rest.holes &= rest.holes - 1) {
        zero_cell((char *)refgc_first_hole(&rest, cell_bytes), cell_bytes);
        bytes += cell_bytes;
    }
    return bytes;
}

/* Goes on in the empty run's block. False if that has no more free cells, or if there is none. */
bool refgc_find_run(struct mutator *self, struct refgc_run *run)
{
    const struct block *block = run->block;
    if (!block)
        return false;
    size_t cell_bytes = block->cell_bytes;
    uintptr_t start = run->cursor;
    while (start < block->extent && has_state(self->heap, (void *)start, STATE_ANY))
        start += cell_bytes;
    run->cursor = run->limit = start;
    if (start == block->end)
        return false;

    size_t most = self->sees_every_object ? cell_bytes : block->type->max_run_bytes;
    uintptr_t end = min_size(start + most, block->end);
    uintptr_t limit = end_of_free_cells(self->heap, block, start, end);
    if (limit == end || limit - start >= MIN_BUMPED_CELLS * cell_bytes) {
        run->limit = limit;
        self->allocated += limit - start;
        memset((void *)start, 0, limit - start);
    } else {
        self->allocated += collect_holes(self->heap, run, end, cell_bytes);
    }
    REQUIRE(self->heap, "heap.occupied", refgc_run_is_free(self->heap, run));
    return true;
}

size_t refgc_unused_run_bytes(const struct mutator *thread)
{
    size_t bytes = 0;
    for (const struct refgc_run *run = thread->runs_in_use; run; run = run->next) {
        const struct block *block = run->block;
        bytes += run->limit - run->cursor + __builtin_popcountll(run->holes) * block->cell_bytes;
    }
    return bytes;
}

/* ---- Entering and leaving blocks, with the lock held or the world stopped ------------------- */

/* New objects have state 0, like free cells. Only the frontier tells the two apart
 * (heap.occupied). A thread that detaches leaves the rest of the block to the others. */
static void leave_block(const struct refgc_run *run)
{
    struct block *block = run->block;
    block->frontier = run->cursor;
    block->run = NULL;
    block->has_room = run->cursor < block->end;
    if (block->has_room)
        LIST_INSERT_HEAD(&block->type->with_room, block, room_link);
}

void refgc_enter_block(struct mutator *self, struct refgc_run *run, struct block *block)
{
    struct heap *heap = self->heap;
    REQUIRE(heap, "sweep.before-reuse", !awaits_sweep(heap, block));
    REQUIRE(heap, "heap.blocks", run_for(self, block->type) == run);
    REQUIRE(heap, "threads.runs", !block->run);
    if (run->block) {
        leave_block(run);
    } else {
        run->next = self->runs_in_use;
        self->runs_in_use = run;
    }
    run->block = block;
    block->run = run;
    run->cursor = run->limit = block->frontier;
    refgc_note_young_block(heap, block);
}

/* Makes the thread's next allocation of every type take the slow path. */
void refgc_interrupt_runs(struct mutator *thread)
{
    thread->heap->stats.allocated_bytes -= refgc_unused_run_bytes(thread);
    for (struct refgc_run *run = thread->runs_in_use; run; run = run->next) {
        run->limit = run->cursor = run_frontier(run);
        run->holes = 0;
    }
    refgc_settle_allocation(thread);
}

/* Hands every block back, to be swept. */
void refgc_retire_runs(struct mutator *thread)
{
    refgc_interrupt_runs(thread);
    for (struct refgc_run *run; (run = thread->runs_in_use);) {
        thread->runs_in_use = run->next;
        leave_block(run);
        *run = (struct refgc_run){0};
    }
}

/* ---- The table ------------------------------------------------------------------------------ */

/* It has room for every type that may yet be defined, so it never moves and the inline path checks
 * no bound. Untouched pages cost nothing, and read as empty runs. */
bool refgc_runs_reserve(struct mutator *thread)
{
    void *table = mmap(NULL, TABLE_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (table == MAP_FAILED)
        return false;
    madvise(table, TABLE_BYTES, MADV_NOHUGEPAGE);
    thread->handle.typed_runs = table;
    return true;
}

void refgc_runs_unmap(struct mutator *thread)
{
    munmap(thread->handle.typed_runs, TABLE_BYTES);
}
