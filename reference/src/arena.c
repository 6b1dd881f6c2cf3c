/* The *arena* is one reserved range of address space, handed out in blocks of 32 KiB. Its side
 * tables and work lists are reserved with it. Pages cost nothing until they are touched, so each
 * is sized for the worst case, and no collection can run out of memory. */
#include "internal.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (2 * MIB)
#define MAX_ARENA_BYTES (MIB * MIB * 16)
#define KEPT_WORK_LIST_BYTES (64 * KIB)

static void take_block(struct heap *heap, size_t index, const struct block *description);
static size_t find_free_blocks(struct arena *arena, size_t count);
static size_t next_block(const struct arena *arena, size_t from, size_t to, bool in_use);

/* ---- Handing out blocks --------------------------------------------------------------------- */

static size_t blocks_for(size_t cell_bytes)
{
    return round_up(cell_bytes, BLOCK_BYTES) / BLOCK_BYTES;
}

/* One block for small cells, or enough for one large object. NULL at the limit. */
struct block *refgc_arena_take(struct heap *heap, struct refgc_type *type, size_t cell_bytes)
{
    REQUIRE(heap, "threads.exclusive", refgc_is_exclusive(heap));
    struct arena *arena = &heap->arena;
    size_t count = blocks_for(cell_bytes), limit = heap->options.heap_limit_bytes;
    size_t first = find_free_blocks(arena, count);
    if ((first + count) * BLOCK_BYTES > arena->bytes ||
        (limit && heap->stats.heap_bytes + count * BLOCK_BYTES > limit))
        return NULL;
    struct block description = {
        .type = type,
        .tracing = type->tracing,
        .first_slot = type->layout.first_slot,
        .slot_count = type->layout.slot_count,
        .resident = true,
        .swept_for = heap->marker.mark,
        .cell_bytes = cell_bytes,
    };
    for (; description.blocks_after < count; description.blocks_after++)
        take_block(heap, first + description.blocks_after, &description);
    arena->top = max_size(arena->top, first + count);
    return &arena->blocks[first];
}

static void take_block(struct heap *heap, size_t index, const struct block *description)
{
    struct block *block = &heap->arena.blocks[index];
    REQUIRE(heap, "heap.blocks", !block->type);
    if (!block->resident)
        heap->stats.resident_bytes += BLOCK_BYTES;
    else if (is_large(description->type)) /* cells are zeroed by the run */
        memset(block_start(heap, block), 0,
               min_size(BLOCK_BYTES,
                        description->cell_bytes - (size_t)description->blocks_after * BLOCK_BYTES));
    *block = *description;
    heap->arena.in_use[index / 64] |= (uint64_t)1 << index % 64;
    heap->stats.heap_bytes += BLOCK_BYTES;
}

void refgc_arena_free(struct heap *heap, struct block *first)
{
    struct arena *arena = &heap->arena;
    size_t start = (size_t)(first - arena->blocks), count = blocks_for(first->cell_bytes);
    REQUIRE(heap, "heap.occupied", first->live_cells == 0 && first->blocks_after == 0);
    for (size_t index = start; index < start + count; index++) {
        arena->blocks[index].type = NULL;
        arena->in_use[index / 64] &= ~((uint64_t)1 << index % 64);
    }
    arena->lowest_free = min_size(arena->lowest_free, start);
    heap->stats.heap_bytes -= count * BLOCK_BYTES;
}

/* First fit, which keeps the heap dense at the bottom and lets the top be given back. */
static size_t find_free_blocks(struct arena *arena, size_t count)
{
    size_t first = arena->lowest_free = next_block(arena, arena->lowest_free, arena->top, false);
    for (;;) {
        size_t end = min_size(first + count, arena->top);
        size_t obstacle = next_block(arena, first, end, true);
        if (obstacle == end)
            return first;
        first = next_block(arena, obstacle, arena->top, false);
    }
}

/* The first block in [from, to) that is in use, or is not, as asked; `to` if there is none. */
static size_t next_block(const struct arena *arena, size_t from, size_t to, bool in_use)
{
    for (; from < to; from = (from | 63) + 1) {
        uint64_t word = arena->in_use[from / 64];
        uint64_t matches = (in_use ? word : ~word) >> from % 64;
        if (matches)
            return min_size(to, from + (size_t)__builtin_ctzll(matches));
    }
    return to;
}

/* ---- Reserving ------------------------------------------------------------------------------ */

static void *carve(uintptr_t *cursor, size_t bytes)
{
    uintptr_t start = round_up(*cursor, HUGE_PAGE_BYTES);
    *cursor = start + bytes;
    return (void *)start;
}

static struct work_list carve_work_list(uintptr_t *cursor, size_t bytes)
{
    void **base = carve(cursor, bytes);
    return (struct work_list){base, base};
}

/* Places the arena and its tables from `cursor` on, and returns where they end. A work list as big
 * as the arena can hold every object, or every slot. */
static uintptr_t lay_out(struct heap *heap, uintptr_t cursor, size_t bytes)
{
    struct arena *arena = &heap->arena;
    size_t blocks = bytes / BLOCK_BYTES;
    arena->bytes = bytes;
    arena->start = (uintptr_t)carve(&cursor, bytes);
    arena->blocks = carve(&cursor, blocks * sizeof(struct block));
    arena->in_use = carve(&cursor, blocks / 8 + sizeof(uint64_t));
    uintptr_t states = (uintptr_t)carve(&cursor, bytes >> REFGC_STATE_SHIFT);
    heap->barrier_table = carve(&cursor, bytes / REFGC_WORD / 8);
    heap->marker.grey = carve_work_list(&cursor, bytes);
    heap->remembered_holders = carve_work_list(&cursor, bytes);
    heap->barrier_log = carve_work_list(&cursor, bytes);

    heap->card_bias = (uintptr_t)heap->barrier_table - (arena->start >> REFGC_CARD_SHIFT);
    heap->marker.state_bias = states - (arena->start >> REFGC_STATE_SHIFT);
    heap->marker.arena_start = arena->start;
    heap->marker.arena_words = bytes / REFGC_WORD;
    return cursor;
}

/* Huge pages save page faults and TLB misses, but would swell a small heap or a sparse table. */
void refgc_arena_use_huge_pages(const struct arena *arena, bool use)
{
    size_t small_bytes = min_size(arena->bytes, 2 * HUGE_PAGE_BYTES);
    madvise(arena->mapping, arena->mapping_bytes, MADV_NOHUGEPAGE);
    if (use)
        madvise((void *)(arena->start + small_bytes), arena->bytes - small_bytes, MADV_HUGEPAGE);
}

bool refgc_arena_reserve(struct heap *heap, size_t bytes)
{
    struct arena *arena = &heap->arena;
    for (bytes = min_size(bytes, MAX_ARENA_BYTES);; bytes /= 2) {
        bytes = round_up(bytes, HUGE_PAGE_BYTES);
        arena->mapping_bytes = lay_out(heap, 0, bytes) + HUGE_PAGE_BYTES;
        arena->mapping = mmap(NULL, arena->mapping_bytes, PROT_READ | PROT_WRITE,
                              MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (arena->mapping != MAP_FAILED)
            break;
        if (bytes == HUGE_PAGE_BYTES)
            return false;
    }
    /* With no gap, a pointer to the end of the mapping below would keep the first object. */
    lay_out(heap, (uintptr_t)arena->mapping + 1, bytes);
    madvise(arena->mapping, arena->mapping_bytes, MADV_DONTDUMP); /* a core would hold it all */
    refgc_arena_use_huge_pages(arena, true);
    return true;
}

void refgc_arena_unmap(struct arena *arena)
{
    munmap(arena->mapping, arena->mapping_bytes);
}

/* ---- Returning pages to the system ---------------------------------------------------------- */

/* Zeroes memory, by returning its whole pages to the system. */
static void discard(void *memory, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    size_t head = min_size(bytes, -(uintptr_t)memory % page);
    size_t body = (bytes - head) / page * page;
    char *pages = (char *)memory + head;
    if (body > 0 && madvise(pages, body, MADV_DONTNEED) != 0)
        body = 0; /* locked in memory, perhaps */
    memset(memory, 0, head);
    memset(pages + body, 0, bytes - head - body);
}

/* Returns free blocks, highest first, until no more than `resident_bytes` are resident. */
void refgc_arena_trim(struct heap *heap, size_t resident_bytes)
{
    struct block *blocks = heap->arena.blocks;
    size_t *resident = &heap->stats.resident_bytes;
    resident_bytes = max_size(resident_bytes, heap->stats.heap_bytes);
    for (size_t end = heap->arena.top; end > 0 && *resident > resident_bytes;) {
        size_t start = end;
        while (start > 0 && !blocks[start - 1].type && blocks[start - 1].resident &&
               *resident > resident_bytes) {
            blocks[--start].resident = false;
            *resident -= BLOCK_BYTES;
        }
        if (start < end) {
            char *memory = block_start(heap, &blocks[start]);
            size_t bytes = (end - start) * BLOCK_BYTES;
            discard(memory, bytes);
            discard(state_of(heap, memory), bytes >> REFGC_STATE_SHIFT);
        }
        end = start < end ? start : end - 1;
    }
}

void refgc_trim(struct refgc_heap *handle)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    refgc_arena_trim(heap, 0);
    unlock_heap(heap);
}

/* No entry is NULL, so a NULL just past the part that is kept means the list never grew there. */
void refgc_work_list_clear(const struct heap *heap, struct work_list *list)
{
    size_t most_bytes = heap->arena.top * BLOCK_BYTES;
    void **beyond = list->base + KEPT_WORK_LIST_BYTES / REFGC_WORD;
    list->top = list->base;
    if (most_bytes > KEPT_WORK_LIST_BYTES && *beyond)
        discard(beyond, most_bytes - KEPT_WORK_LIST_BYTES);
}
