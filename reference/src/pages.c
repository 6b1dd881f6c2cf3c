/* Which of the arena's pages are free. Every type and size draws on the same ones, lowest first,
 * which keeps the heap dense at the bottom and lets the top be returned to the system. */
#include "internal.h"

#include <string.h>

/* ---- Bitmaps -------------------------------------------------------------------------------- */

/* The first bit in [from, to) that has the value; `to` if there is none. */
static size_t next_bit(const uint64_t *bits, size_t from, size_t to, bool value)
{
    for (; from < to; from = (from | 63) + 1) {
        uint64_t matches = (value ? bits[from / 64] : ~bits[from / 64]) >> from % 64;
        if (matches)
            return min_size(to, from + (size_t)__builtin_ctzll(matches));
    }
    return to;
}

/* Returns how many bits it changed. */
static size_t set_bits(uint64_t *bits, size_t from, size_t to, bool value)
{
    size_t changed = 0;
    for (; from < to; from = (from | 63) + 1) {
        uint64_t range = UINT64_MAX >> (64 - min_size(64, to - from)) << from % 64;
        uint64_t wrong = range & (value ? ~bits[from / 64] : bits[from / 64]);
        bits[from / 64] ^= wrong;
        changed += (size_t)__builtin_popcountll(wrong);
    }
    return changed;
}

/* ---- Finding pages -------------------------------------------------------------------------- */

/* The first block that has this page or a later one, or NULL. */
struct block *refgc_block_from(const struct heap *heap, size_t page)
{
    const struct arena *arena = &heap->arena;
    page = next_bit(arena->in_use, page, arena->top, true);
    return page < arena->top ? &arena->blocks[arena->pages[page].block] : NULL;
}

static size_t first_fit(const struct arena *arena, size_t first, size_t count)
{
    for (;;) {
        first = next_bit(arena->in_use, first, arena->top, false);
        size_t end = min_size(first + count, arena->top);
        size_t obstacle = next_bit(arena->in_use, first, end, true);
        if (obstacle == end)
            return first;
        first = obstacle;
    }
}

/* The lowest row of `count` free pages, which may pass the arena's end. Each search goes on from
 * the last one for as many, so that gaps which are too small are not tried again and again. */
size_t refgc_pages_find(struct arena *arena, size_t count)
{
    for (size_t n = 1; arena->lowest_freed != SIZE_MAX && n <= FIT_HINTS; n++)
        arena->lowest_fit[n] =
            min_size(arena->lowest_fit[n], max_size(arena->lowest_freed + 1, n) - n);
    arena->lowest_freed = SIZE_MAX;
    size_t hinted = min_size(count, FIT_HINTS);
    size_t first = arena->lowest_fit[hinted] = first_fit(arena, arena->lowest_fit[hinted], hinted);
    return count == hinted ? first : first_fit(arena, first, count);
}

/* How many pages in a row can be taken from `first` on, within the heap's limit. */
size_t refgc_pages_available(const struct heap *heap, size_t first, size_t most)
{
    const struct arena *arena = &heap->arena;
    size_t limit = heap->options.heap_limit_bytes;
    if (limit)
        most = min_size(most, (limit - min_size(limit, heap->stats.heap_bytes)) / PAGE_BYTES);
    size_t end = min_size(first + most, arena->bytes / PAGE_BYTES);
    return next_bit(arena->in_use, first, end, true) - first;
}

/* ---- Taking and freeing --------------------------------------------------------------------- */

/* Zeroes free pages, from the start of one on. Only the spare ones need it, so a large object costs
 * no memory until it is written. */
void refgc_pages_zero(const struct arena *arena, uintptr_t start, uintptr_t end)
{
    size_t page = page_index(arena, start), end_page = page_index(arena, end - 1) + 1;
    while ((page = next_bit(arena->spare, page, end_page, true)) < end_page) {
        uintptr_t dirty = page_start(arena, page);
        page = next_bit(arena->spare, page, end_page, false);
        memset((void *)dirty, 0, min_size(end, page_start(arena, page)) - dirty);
    }
}

void refgc_pages_take(struct heap *heap, size_t first, size_t count)
{
    struct arena *arena = &heap->arena;
    size_t taken = set_bits(arena->in_use, first, first + count, true);
    REQUIRE(heap, "heap.blocks", taken == count);
    size_t were_spare = set_bits(arena->spare, first, first + count, false);
    heap->stats.heap_bytes += count * PAGE_BYTES;
    heap->stats.resident_bytes += (count - were_spare) * PAGE_BYTES;
    arena->top = max_size(arena->top, first + count);
}

void refgc_pages_free(struct heap *heap, size_t first, size_t count)
{
    struct arena *arena = &heap->arena;
    set_bits(arena->in_use, first, first + count, false);
    set_bits(arena->spare, first, first + count, true);
    arena->lowest_freed = min_size(arena->lowest_freed, first);
    heap->stats.heap_bytes -= count * PAGE_BYTES;
}

/* ---- Returning pages to the system ---------------------------------------------------------- */

/* The page from which on there are `count` spare ones, which must exist. */
static size_t start_of_highest_spare(const struct arena *arena, size_t count)
{
    size_t page = arena->top;
    while (count > 0) {
        if (arena->spare[--page / 64])
            count -= arena->spare[page / 64] >> page % 64 & 1;
        else
            page -= page % 64;
    }
    return page;
}

/* Returns spare pages, highest first, until no more than `resident_bytes` are resident. */
void refgc_pages_trim(struct heap *heap, size_t resident_bytes)
{
    struct arena *arena = &heap->arena;
    size_t *resident = &heap->stats.resident_bytes;
    size_t kept = min_size(*resident, max_size(resident_bytes, heap->stats.heap_bytes));
    size_t page = start_of_highest_spare(arena, *resident / PAGE_BYTES - kept / PAGE_BYTES);
    while ((page = next_bit(arena->spare, page, arena->top, true)) < arena->top) {
        size_t end = next_bit(arena->spare, page, arena->top, false);
        refgc_arena_discard(heap, page, end);
        *resident -= set_bits(arena->spare, page, end, false) * PAGE_BYTES;
        page = end;
    }
}

void refgc_trim(struct refgc_heap *handle)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    refgc_pages_trim(heap, 0);
    unlock_heap(heap);
}
