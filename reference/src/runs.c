/* Runs. The inline allocator bumps a cursor through a *run*: free cells of one type that lie side
 * by side, already zeroed. It writes no state, so a new object is young and unmarked at no cost.
 *
 * Each thread has a run for each type, and has that run's whole block to itself (threads.runs). So
 * it needs no lock to find the next run there, going once through the block from low addresses to
 * high. */
#include "internal.h"

#include <string.h>
#include <sys/mman.h>

#define TABLE_BYTES (MAX_TYPES * sizeof(struct refgc_run))

/* The first cell from `cell` on that is taken, or is free, as asked; `end` if there is none. Ahead
 * of the cursor, a cell is free exactly if its state is 0 (heap.occupied). */
static inline uintptr_t next_cell(uintptr_t state_bias, uintptr_t cell, uintptr_t end,
                                  size_t cell_bytes, bool is_taken)
{
    while (cell < end &&
           (load_byte((uint8_t *)(state_bias + (cell >> REFGC_STATE_SHIFT))) != 0) != is_taken)
        cell += cell_bytes;
    return cell;
}

/* Looks in the rest of the run's block, if it has one. */
bool refgc_find_run(struct mutator *self, struct refgc_run *run, size_t cell_bytes)
{
    uintptr_t bias = self->handle.state_bias, end = run->cells_end;
    uintptr_t start = next_cell(bias, run->cursor, end, cell_bytes, false);
    run->cursor = run->limit = start;
    if (start == end)
        return false;

    const struct block *block = run->block;
    size_t most = self->sees_every_object ? cell_bytes : block->type->max_run_bytes;
    uintptr_t limit = min_size(start + most, end);
    /* Past the extent there is no survivor to stop at. */
    if (start % BLOCK_BYTES < block->extent)
        limit = next_cell(bias, start + cell_bytes, limit, cell_bytes, true);
    run->limit = limit;
    REQUIRE(self->heap, "heap.occupied", refgc_run_is_free(self->heap, run));
    self->allocated += limit - start;
    memset((void *)start, 0, limit - start);
    return true;
}

size_t refgc_unused_run_bytes(const struct mutator *thread)
{
    size_t bytes = 0;
    for (const struct refgc_run *run = thread->runs_in_use; run; run = run->next)
        bytes += run->limit - run->cursor;
    return bytes;
}

/* ---- Entering and leaving blocks, with the lock held or the world stopped ------------------- */

/* New objects have state 0, like free cells. Only the frontier tells the two apart
 * (heap.occupied). A thread that detaches leaves the rest of the block to the others. */
static void leave_block(struct heap *heap, const struct refgc_run *run)
{
    struct block *block = run->block;
    block->frontier = run->cursor - (uintptr_t)block_start(heap, block);
    block->run = NULL;
    block->has_room = run->cursor < run->cells_end;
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
        leave_block(heap, run);
    } else {
        run->next = self->runs_in_use;
        self->runs_in_use = run;
    }
    run->block = block;
    block->run = run;
    uintptr_t start = (uintptr_t)block_start(heap, block);
    run->cursor = run->limit = start + block->frontier;
    run->cells_end = start + cells_in(block) * block->cell_bytes;
    refgc_note_young_block(heap, block);
}

/* Makes the thread's next allocation of every type take the slow path. */
void refgc_interrupt_runs(struct mutator *thread)
{
    thread->heap->stats.allocated_bytes -= refgc_unused_run_bytes(thread);
    for (struct refgc_run *run = thread->runs_in_use; run; run = run->next)
        run->limit = run->cursor;
    refgc_settle_allocation(thread);
}

/* Hands every block back, to be swept. */
void refgc_retire_runs(struct mutator *thread)
{
    refgc_interrupt_runs(thread);
    for (struct refgc_run *run; (run = thread->runs_in_use);) {
        thread->runs_in_use = run->next;
        leave_block(thread->heap, run);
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
