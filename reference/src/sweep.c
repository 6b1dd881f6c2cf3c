/* Sweeping turns the result of a marking into free cells. It reads and writes only states, never
 * the objects:
 *
 *   - an unmarked object is dead: its state becomes 0, and the allocator later finds the gap;
 *   - a young survivor loses its mark, to be judged again by the next minor;
 *   - an old survivor keeps its mark, so that minors stop at it (gen.sticky). */
#include "internal.h"

/* A block with less than this free is not worth the allocator's search. */
enum { MIN_ROOM_BYTES = BLOCK_BYTES / 16 };

static void file_block(struct heap *heap, struct block *block);
static inline void sweep_states(struct heap *heap, struct block *block, bool is_shared);

/* A minor sweeps only the blocks that may hold a young object, so its cost does not depend on
 * the size of the old heap. */
void refgc_sweep_young(struct heap *heap)
{
    struct block *next = SLIST_FIRST(&heap->young_blocks);
    SLIST_INIT(&heap->young_blocks);
    while (next) {
        struct block *block = next;
        next = SLIST_NEXT(block, young_link);
        REQUIRE(heap, "gen.young-blocks", block->is_young);
        refgc_sweep_block(heap, block);
    }
    refgc_policy_swept(heap, REFGC_MINOR);
}

void refgc_note_young_block(struct heap *heap, struct block *block)
{
    if (!block->is_young)
        SLIST_INSERT_HEAD(&heap->young_blocks, block, young_link);
    block->is_young = true;
}

/* A major's sweep visits every block, and may be spread over many calls. */
void refgc_sweep_start(struct heap *heap)
{
    struct block *block;
    SLIST_FOREACH (block, &heap->young_blocks, young_link)
        block->swept_for = 0; /* it may have been taken after the marks were swapped */
    SLIST_INIT(&heap->young_blocks);
    heap->sweep_cursor = 0;
    refgc_set_phase(heap, REFGC_SWEEPING);
}

/* Sweeps up to `budget` blocks, and ends the major if none is left. */
void refgc_sweep_some(struct heap *heap, size_t budget)
{
    for (; heap->sweep_cursor < heap->arena.top; heap->sweep_cursor++) {
        struct block *block = &heap->arena.blocks[heap->sweep_cursor];
        if (!block->type || block->blocks_after > 0 || !awaits_sweep(heap, block))
            continue;
        if (budget-- == 0)
            return;
        refgc_sweep_block(heap, block);
    }
    heap->phase = REFGC_IDLE; /* the barrier's mode stays, so this needs no pause */
    refgc_policy_swept(heap, REFGC_MAJOR);
}

/* ---- One block ------------------------------------------------------------------------------ */

void refgc_sweep_block(struct heap *heap, struct block *block)
{
    REQUIRE(heap, "mark.complete", heap->phase != REFGC_MARKING);
    REQUIRE(heap, "threads.runs", !block->run);
    REQUIRE(heap, "threads.exclusive", refgc_is_exclusive(heap));
    size_t bytes = block->cell_bytes;
    if (is_large(block->type))
        bytes = round_up(bytes, BLOCK_BYTES);
    heap->stats.live_bytes -= block->live_cells * bytes;
    heap->stats.old_bytes -= block->old_cells * bytes;
    if (heap->world.is_stopped || heap->stats.threads == 1)
        sweep_states(heap, block, false);
    else
        sweep_states(heap, block, true);
    heap->stats.live_bytes += block->live_cells * bytes;
    heap->stats.old_bytes += block->old_cells * bytes;
    block->swept_for = heap->marker.mark;
    file_block(heap, block);
}

/* Frees a block that is empty. Lists any other for the next minor and for the allocator, as each
 * needs it. */
static void file_block(struct heap *heap, struct block *block)
{
    if (block->has_room)
        LIST_REMOVE(block, room_link);
    block->has_room = block->is_young = false;
    if (block->live_cells == 0) {
        refgc_arena_free(heap, block);
        return;
    }
    if (block->old_cells < block->live_cells)
        refgc_note_young_block(heap, block);
    block->has_room = (cells_in(block) - block->live_cells) * block->cell_bytes >= MIN_ROOM_BYTES;
    if (block->has_room)
        LIST_INSERT_HEAD(&block->type->with_room, block, room_link);
}

/* ---- Tuning: sixteen states at a time ------------------------------------------------------- */

typedef uint8_t state_vector __attribute__((vector_size(16), may_alias));
typedef uint64_t word_vector __attribute__((vector_size(16)));
enum { BYTES_PER_VECTOR = sizeof(state_vector) << REFGC_STATE_SHIFT };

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

/* Applies the three rules at the top of this file. A comparison gives 0xff, or -1, where it
 * holds. */
static inline __attribute__((always_inline)) void sweep_states(struct heap *heap,
                                                               struct block *block, bool is_shared)
{
    state_vector *states = (state_vector *)state_of(heap, block_start(heap, block));
    size_t used = max_size(block->frontier, block->extent), kept = 0;
    state_vector live_counts = {0}, old_counts = {0};
    uint8_t mark = heap->marker.mark;
    for (size_t i = 0; i * BYTES_PER_VECTOR < used; i++) {
        state_vector before = load_states(&states[i], is_shared);
        if (is_zero(before)) /* writing would cost a page of RSS for nothing */
            continue;
        state_vector live = (state_vector)((before & mark) != 0);
        state_vector old = live & (state_vector)((before & STATE_OLD) != 0);
        mask_states(&states[i], live & (old | (uint8_t)~STATE_MARKS), is_shared);
        live_counts -= live;
        old_counts -= old;
        kept = is_zero(live) ? kept : i + 1;
    }
    block->live_cells = sum(live_counts);
    block->old_cells = sum(old_counts);
    block->extent = kept * BYTES_PER_VECTOR;
    block->frontier = 0;
}
