/* The *arena* is one reserved range of address space for objects. Its side tables and work lists
 * are reserved with it. Memory costs nothing until it is touched, so each is sized for the worst
 * case, and no collection can run out of it. */
#include "internal.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES (2 * MIB)
#define MAX_ARENA_BYTES (MIB * MIB * 8) /* so that a block's index has 32 bits */
#define SMALL_HEAP_BYTES (32 * MIB)
#define KEPT_WORK_LIST_BYTES (64 * KIB)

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
    size_t pages = bytes / PAGE_BYTES;
    arena->bytes = bytes;
    arena->start = (uintptr_t)carve(&cursor, bytes);
    arena->pages = carve(&cursor, pages * sizeof(struct page));
    arena->in_use = carve(&cursor, pages / 8);
    arena->spare = carve(&cursor, pages / 8);
    arena->blocks = carve(&cursor, (pages + 1) * sizeof(struct block));
    uintptr_t states = (uintptr_t)carve(&cursor, bytes >> REFGC_STATE_SHIFT);
    heap->barrier_table = carve(&cursor, bytes / REFGC_WORD / 8);
    heap->marker.grey =
        carve_work_list(&cursor, bytes + REFGC_WORD); /* batch.c writes past the top */
    heap->remembered_holders = carve_work_list(&cursor, bytes);
    heap->barrier_log = carve_work_list(&cursor, bytes);

    heap->card_bias = (uintptr_t)heap->barrier_table - (arena->start >> REFGC_CARD_SHIFT);
    heap->marker.state_bias = states - (arena->start >> REFGC_STATE_SHIFT);
    heap->marker.pages = arena->pages;
    heap->marker.arena_start = arena->start;
    heap->marker.arena_words = bytes / REFGC_WORD;
    return cursor;
}

/* Huge pages save page faults and TLB misses, but the unused part of one would swell a small heap.
 * So that has them only within the bytes that it expects to fill. They are never for the tables,
 * which are sparse, nor under a pause goal, since one fault would outlast a step. */
void refgc_arena_expect(struct heap *heap, size_t bytes)
{
    struct arena *arena = &heap->arena;
    size_t small_heap = min_size(arena->bytes, SMALL_HEAP_BYTES);
    size_t from = min_size(bytes - bytes % HUGE_PAGE_BYTES, small_heap), to = small_heap;
    if (heap->options.pause_goal_us)
        from = 0, to = arena->bytes;
    if (from == arena->small_pages_from && to == arena->small_pages_to)
        return;
    arena->small_pages_from = from;
    arena->small_pages_to = to;
    madvise((void *)arena->start, arena->bytes, MADV_HUGEPAGE);
    madvise((void *)(arena->start + from), to - from, MADV_NOHUGEPAGE);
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
    madvise(arena->mapping, arena->mapping_bytes, MADV_NOHUGEPAGE);
    return true;
}

void refgc_arena_unmap(struct arena *arena)
{
    munmap(arena->mapping, arena->mapping_bytes);
}

/* ---- Returning pages to the system ---------------------------------------------------------- */

struct range {
    char *start, *end;
};

/* Returns those of the system's pages that lie wholly in the range, and says which. They then read
 * as zero. */
static struct range release(void *memory, size_t bytes)
{
    size_t page = (size_t)getpagesize();
    size_t head = min_size(bytes, -(uintptr_t)memory % page);
    size_t body = (bytes - head) / page * page;
    char *pages = (char *)memory + head;
    if (body > 0 && madvise(pages, body, MADV_DONTNEED) != 0)
        body = 0; /* locked in memory, perhaps */
    return (struct range){pages, pages + body};
}

/* Leaves free pages reading as zero, as their states do already. */
void refgc_arena_discard(const struct heap *heap, size_t first_page, size_t end_page)
{
    char *memory = (char *)page_start(&heap->arena, first_page);
    size_t bytes = (end_page - first_page) * PAGE_BYTES;
    struct range released = release(memory, bytes);
    memset(memory, 0, (size_t)(released.start - memory));
    memset(released.end, 0, (size_t)(memory + bytes - released.end));
    release(state_of(heap, memory), bytes >> REFGC_STATE_SHIFT);
}

/* No entry is NULL, so a NULL just past the part that is kept means the list never grew there. */
void refgc_work_list_clear(const struct heap *heap, struct work_list *list)
{
    size_t most_bytes = heap->arena.top * PAGE_BYTES;
    void **beyond = list->base + KEPT_WORK_LIST_BYTES / REFGC_WORD;
    list->top = list->base;
    if (most_bytes > KEPT_WORK_LIST_BYTES && *beyond)
        release(beyond, most_bytes - KEPT_WORK_LIST_BYTES);
}
