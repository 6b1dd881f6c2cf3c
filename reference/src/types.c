/* Types. A block holds objects of one type, so an address gives an object's size and layout.
 * refgc_alloc and refgc_alloc_bytes each have a built-in type for each size class. */
#include "internal.h"

#include <errno.h>
#include <stdlib.h>

/* A run is zeroed just before it is used, so it should fit the first-level cache. */
#define RUN_BYTES (4 * KIB)

/* Past the inline sizes, each doubling has eight classes, so a cell wastes less than a ninth. */
enum { CLASSES_PER_DOUBLING = 8, INLINE_BYTES = REFGC_INLINE_WORDS * REFGC_WORD };

static size_t medium_bytes(size_t class)
{
    size_t step = (size_t)INLINE_BYTES / CLASSES_PER_DOUBLING << class / CLASSES_PER_DOUBLING;
    return step * (CLASSES_PER_DOUBLING + class % CLASSES_PER_DOUBLING + 1);
}

static size_t medium_class(size_t bytes)
{
    size_t doublings = 63 - (size_t)__builtin_clzll((bytes - 1) / INLINE_BYTES);
    size_t steps = ((bytes - 1) >> doublings) / (INLINE_BYTES / CLASSES_PER_DOUBLING);
    return doublings * CLASSES_PER_DOUBLING + steps - CLASSES_PER_DOUBLING;
}

static size_t waste_per_page(size_t pages, size_t cell_bytes)
{
    return pages * PAGE_BYTES % cell_bytes / pages;
}

/* The fewest that waste a sixteenth or less, or else those that waste least. */
static size_t least_pages(size_t cell_bytes)
{
    size_t best = 1;
    for (size_t pages = 2;
         pages <= MAX_BLOCK_PAGES && waste_per_page(best, cell_bytes) > PAGE_BYTES / 16; pages++)
        if (waste_per_page(pages, cell_bytes) < waste_per_page(best, cell_bytes))
            best = pages;
    return best;
}

/* Types are numbered as they come, which gives each its place among a thread's runs. */
static void init_type(struct heap *heap, struct refgc_type *type, enum tracing tracing,
                      struct refgc_layout layout)
{
    type->head.run_offset = heap->type_count++ * sizeof(struct refgc_run);
    type->tracing = tracing;
    type->layout = layout;
    if (is_large(type))
        return;
    size_t cell_bytes = max_size(MIN_CELL_BYTES, round_up(layout.bytes, REFGC_WORD));
    type->head.cell_bytes = cell_bytes;
    type->max_run_bytes = round_up(RUN_BYTES, cell_bytes);
    type->least_pages = least_pages(cell_bytes);
}

static void init_size_class(struct heap *heap, struct refgc_type *type,
                            enum refgc_contents contents, size_t bytes)
{
    size_t slots = contents == REFGC_SLOTS ? bytes / REFGC_WORD : 0;
    init_type(heap, type, TRACE_SLOTS, (struct refgc_layout){.bytes = bytes, .slot_count = slots});
}

void refgc_types_init(struct heap *heap)
{
    for (enum refgc_contents contents = REFGC_SLOTS; contents <= REFGC_BYTES; contents++) {
        for (size_t words = MIN_CELL_BYTES / REFGC_WORD; words <= REFGC_INLINE_WORDS; words++) {
            init_size_class(heap, &heap->small[contents][words], contents, words * REFGC_WORD);
            heap->small[contents][words].sized_run_offset =
                offsetof(struct refgc_heap, sized_runs[contents][words]);
        }
        for (size_t i = 0; i < MEDIUM_CLASSES; i++)
            init_size_class(heap, &heap->medium[contents][i], contents, medium_bytes(i));
    }
    heap->large[REFGC_SLOTS].tracing = TRACE_LARGE_SLOTS;
    heap->large[REFGC_BYTES].tracing = TRACE_SLOTS;
    struct refgc_layout weak = {.bytes = offsetof(struct refgc_ephemeron, waiter.next)};
    struct refgc_layout ephemeron = {.bytes = sizeof(struct refgc_ephemeron)};
    init_type(heap, &heap->weak_type, TRACE_WEAK, weak);
    init_type(heap, &heap->ephemeron_type, TRACE_EPHEMERON, ephemeron);
}

/* An inline size has been rounded up already. */
struct refgc_type *refgc_type_for(struct heap *heap, enum refgc_contents contents, size_t bytes)
{
    if (bytes <= INLINE_BYTES)
        return &heap->small[contents][bytes / REFGC_WORD];
    if (bytes <= medium_bytes(MEDIUM_CLASSES - 1))
        return &heap->medium[contents][medium_class(bytes)];
    return &heap->large[contents];
}

static bool is_valid(const struct refgc_layout *layout)
{
    size_t words = layout->bytes / REFGC_WORD;
    return layout->bytes > 0 && layout->bytes <= REFGC_MAX_TYPED_BYTES &&
           layout->first_slot <= words && layout->slot_count <= words - layout->first_slot &&
           !(layout->trace && layout->slot_count > 0);
}

struct refgc_type *refgc_define_type(struct refgc_heap *handle, const struct refgc_layout *layout)
{
    if (!is_valid(layout)) {
        errno = EINVAL;
        return NULL;
    }
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    struct refgc_type *type = heap->type_count < MAX_TYPES ? calloc(1, sizeof *type) : NULL;
    if (type) {
        init_type(heap, type, layout->trace ? TRACE_FOREIGN : TRACE_SLOTS, *layout);
        SLIST_INSERT_HEAD(&heap->defined_types, type, defined_link);
    }
    unlock_heap(heap);
    if (!type)
        errno = ENOMEM;
    return type;
}

void refgc_types_free(struct heap *heap)
{
    while (!SLIST_EMPTY(&heap->defined_types)) {
        struct refgc_type *type = SLIST_FIRST(&heap->defined_types);
        SLIST_REMOVE_HEAD(&heap->defined_types, defined_link);
        free(type);
    }
}
