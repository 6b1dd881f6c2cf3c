/* Sweeping turns the result of a marking into free cells. It reads and writes only states, never
 * the objects:
 *
 *   - an unmarked object is dead: its state becomes 0, and the allocator later finds the gap;
 *   - a young survivor loses its mark, to be judged again by the next minor;
 *   - an old survivor keeps its mark, so that minors stop at it (gen.sticky). */
#include "internal.h"

enum {
    MIN_ROOM_SHARE = 16, /* a block with under 1/16 free is not worth the allocator's search */
    MAX_SPLIT_SHARE = 4, /* one with over 1/4 live is not split */
};

static void count_survivors(struct heap *heap, const struct block *block, int sign);
static bool is_worth_splitting(const struct block *block, size_t live_pages);
static void file_block(struct heap *heap, struct block *block);
static inline size_t sweep_states(struct heap *heap, struct block *block, bool is_shared);

/* A minor sweeps only the blocks that may hold a young object, so its cost does not depend on
 * the size of the old heap. */
void refgc_sweep_young(struct heap *heap)
{
    struct block *next = SLIST_FIRST(&heap->young_blocks);
    SLIST_INIT(&heap->young_blocks);
    while (next) {
        struct block *block = next;
        next = SLIST_NEXT(block, link);
        REQUIRE(heap, "gen.young-blocks", block->is_young);
        refgc_sweep_block(heap, block);
    }
    refgc_policy_swept(heap, REFGC_MINOR);
}

void refgc_note_young_block(struct heap *heap, struct block *block)
{
    if (!block->is_young)
        SLIST_INSERT_HEAD(&heap->young_blocks, block, link);
    block->is_young = true;
}

/* A major's sweep visits every block, and may be spread over many calls. */
void refgc_sweep_start(struct heap *heap)
{
    struct block *block;
    SLIST_FOREACH (block, &heap->young_blocks, link)
        block->swept_for = 0; /* it may have been taken after the marks were swapped */
    SLIST_INIT(&heap->young_blocks);
    heap->sweep_cursor = 0;
    refgc_set_phase(heap, REFGC_SWEEPING);
}

/* Sweeps up to `budget` blocks, and ends the major if none is left. */
void refgc_sweep_some(struct heap *heap, size_t budget)
{
    for (struct block *block; (block = refgc_block_from(heap, heap->sweep_cursor));) {
        bool is_due = awaits_sweep(heap, block);
        if (is_due && budget-- == 0)
            return;
        heap->sweep_cursor = page_index(&heap->arena, block->start) + pages_in(block);
        if (is_due)
            refgc_sweep_block(heap, block);
    }
    heap->phase = REFGC_IDLE; /* the barrier's mode stays, so this needs no pause */
    refgc_policy_swept(heap, REFGC_MAJOR);
}

/* ---- One block ------------------------------------------------------------------------------ */

/* The block may be gone afterwards, even if it has survivors. */
void refgc_sweep_block(struct heap *heap, struct block *block)
{
    REQUIRE(heap, "mark.complete", heap->phase != REFGC_MARKING);
    REQUIRE(heap, "threads.runs", !block->run);
    REQUIRE(heap, "threads.exclusive", refgc_is_exclusive(heap));
    bool is_shared = !heap->world.is_stopped && heap->stats.threads > 1;
    bool may_split = awaits_sweep(heap, block) && !is_shared;
    count_survivors(heap, block, -1);
    size_t live_pages =
        is_shared ? sweep_states(heap, block, true) : sweep_states(heap, block, false);
    count_survivors(heap, block, 1);
    block->swept_for = heap->marker.mark;
    if (block->has_room)
        LIST_REMOVE(block, room_link);
    block->has_room = block->is_young = false;

    if (block->live_cells == 0) {
        refgc_block_free(heap, block);
    } else if (may_split && is_worth_splitting(block, live_pages)) {
        struct block *pieces[MAX_BLOCK_PAGES];
        for (size_t count = refgc_split_block(heap, block, pieces); count > 0; count--)
            file_block(heap, pieces[count - 1]);
    } else {
        file_block(heap, block);
    }
}

/* Adds the block's survivors to the heap's totals, or takes them off. */
static void count_survivors(struct heap *heap, const struct block *block, int sign)
{
    size_t bytes = bytes_per_object(block), live_cells = (size_t)sign * block->live_cells;
    heap->stats.live_bytes += live_cells * bytes;
    heap->stats.old_bytes += (size_t)sign * block->old_cells * bytes;
    heap->marking_cost += live_cells * marking_cost(block->type, bytes);
}

static bool is_worth_splitting(const struct block *block, size_t live_pages)
{
    return live_pages < pages_in(block) &&
           block->live_cells * block->cell_bytes <= (block->end - block->start) / MAX_SPLIT_SHARE;
}

/* Lists a block for the next minor and for the allocator, as each needs it. */
static void file_block(struct heap *heap, struct block *block)
{
    if (block->old_cells < block->live_cells)
        refgc_note_young_block(heap, block);
    size_t bytes = block->end - block->start;
    block->has_room = bytes - block->live_cells * block->cell_bytes >= bytes / MIN_ROOM_SHARE;
    if (block->has_room)
        LIST_INSERT_HEAD(&block->type->with_room, block, room_link);
}

/* ---- Tuning: sixteen states at a time ------------------------------------------------------- */

typedef uint8_t state_vector __attribute__((vector_size(16), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(16)));
enum { VECTORS_PER_PAGE = (PAGE_BYTES >> REFGC_STATE_SHIFT) / sizeof(state_vector) };

static bool is_zero(state_vector states)
{
    word_vector words = (word_vector)states;
    return (words[0] | words[1]) == 0;
}

static uint16_t sum(state_vector counts)
{
    uint16_t total = 0;
    for (size_t i = 0; i < sizeof counts; i++)
        total += counts[i];
    return total;
}

/* An allocation sweeps while other threads run, and their barriers change survivors' states. They
 * leave the marks and ages alone, so it is enough not to write back what was read. */
static inline state_vector load_states(const state_vector *states, bool is_shared)
{
    if (!is_shared)
        return *states;
    const uint64_t *words = (const uint64_t *)states;
    return (state_vector)(word_vector){__atomic_load_n(&words[0], __ATOMIC_RELAXED),
                                       __atomic_load_n(&words[1], __ATOMIC_RELAXED)};
}

static inline void mask_states(state_vector *states, state_vector mask, bool is_shared)
{
    if (!is_shared) {
        *states &= mask;
        return;
    }
    for (size_t i = 0; i < 2; i++)
        __atomic_fetch_and((uint64_t *)states + i, ((word_vector)mask)[i], __ATOMIC_RELAXED);
}

/* Applies the three rules at the top of this file, and returns in how many pages a survivor starts.
 * A comparison gives 0xff, or -1, where it holds. */
static inline __attribute__((always_inline)) size_t
sweep_states(struct heap *heap, struct block *block, bool is_shared)
{
    uintptr_t used = max_size(block->frontier, block->extent), extent = block->start;
    state_vector live_counts = {0}, old_counts = {0};
    uint8_t mark = heap->marker.mark;
    size_t live_pages = 0;
    for (uintptr_t page = block->start - block->start % PAGE_BYTES; page < used;
         page += PAGE_BYTES) {
        state_vector *states = (state_vector *)state_of(heap, (void *)page), any = {0}, kept = {0};
        for (size_t i = 0; i < VECTORS_PER_PAGE; i++)
            any |= load_states(&states[i], is_shared);
        if (is_zero(any)) /* as in most of a nursery; writing could also cost RSS */
            continue;
        for (size_t i = 0; i < VECTORS_PER_PAGE; i++) {
            state_vector before = load_states(&states[i], is_shared);
            state_vector live = (state_vector)((before & mark) != 0);
            state_vector old = live & (state_vector)((before & STATE_OLD) != 0);
            mask_states(&states[i], live & (old | (uint8_t)~STATE_MARKS), is_shared);
            live_counts -= live;
            old_counts -= old;
            kept |= live;
        }
        live_pages += !is_zero(kept);
        extent = is_zero(kept) ? extent : page + PAGE_BYTES;
    }
    block->live_cells = live_pages ? sum(live_counts) : 0;
    block->old_cells = live_pages ? sum(old_counts) : 0;
    block->extent = min_size(extent, block->end);
    block->frontier = block->start;
    return live_pages;
}
