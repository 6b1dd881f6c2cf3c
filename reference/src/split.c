/* Splitting sparse blocks. Objects never move, so a few survivors would keep a whole block for
 * their type, though the program may have gone on to other sizes. A major therefore cuts such a
 * block into *pieces* around its survivors, and frees the pages between them for any use.
 *
 * A survivor may lie across pages, and its piece has all of them (heap.whole-objects). */
#include "internal.h"

static uintptr_t page_floor(uintptr_t address)
{
    return address - address % PAGE_BYTES;
}

/* The first survivor from `cell` on, or the block's end. */
static uintptr_t next_survivor(const struct heap *heap, const struct block *block, uintptr_t cell)
{
    while (cell < block->end && !has_state(heap, (void *)cell, STATE_ANY))
        cell += block->cell_bytes;
    return cell;
}

/* Takes in survivors from `first` on until a page has none, and with them every cell of the whole
 * that lies within their pages. */
static struct block *make_piece(struct heap *heap, const struct block *whole, uintptr_t first)
{
    size_t cell_bytes = whole->cell_bytes;
    uintptr_t last = first, high = round_up(first + cell_bytes, PAGE_BYTES);
    uint16_t live_cells = 0, old_cells = 0;
    for (uintptr_t cell = first; cell < whole->end && page_floor(cell) <= high;
         cell = next_survivor(heap, whole, cell + cell_bytes)) {
        last = cell;
        high = round_up(cell + cell_bytes, PAGE_BYTES);
        live_cells++;
        old_cells += has_state(heap, (void *)cell, STATE_OLD);
    }
    uintptr_t low = max_size(page_floor(first), whole->start);
    uintptr_t start = first - (first - low) / cell_bytes * cell_bytes;
    uintptr_t end = last + (min_size(high, whole->end) - last) / cell_bytes * cell_bytes;
    struct block *piece = refgc_block_place(heap, whole->type, cell_bytes, start, end);
    REQUIRE(heap, "heap.whole-objects", last + cell_bytes <= piece->end);
    piece->extent = last + cell_bytes;
    piece->live_cells = live_cells;
    piece->old_cells = old_cells;
    return piece;
}

/* Replaces a block that has just been swept, and is in no list, with at most MAX_BLOCK_PAGES
 * others. Returns how many. It rewrites their pages, so no other thread may be running. */
size_t refgc_split_block(struct heap *heap, struct block *block, struct block **pieces)
{
    const struct block whole = *block;
    refgc_block_free(heap, block);
    size_t count = 0;
    for (uintptr_t cell = whole.start; (cell = next_survivor(heap, &whole, cell)) < whole.end;
         cell = pieces[count++]->end)
        pieces[count] = make_piece(heap, &whole, cell);
    return count;
}
