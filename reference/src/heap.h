/* The heap's data structures. Start reading here; docs/refgc.md gives the order of the rest.
 * Names in brackets, such as (gen.sticky), are the ids of invariants, which invariants.h states.
 *
 * Objects never move, so a generation is not a place. Young and old objects lie side by side in
 * *blocks* of equal *cells*, and one byte for each object, its *state*, says how old it is and
 * whether it is marked. */
#ifndef REFGC_HEAP_H
#define REFGC_HEAP_H

#include "refgc/refgc.h"

#include <sys/queue.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum {
    BLOCK_SHIFT = 15,
    BLOCK_BYTES = 1 << BLOCK_SHIFT,
    CARD_BYTES = 1 << REFGC_CARD_SHIFT,
    MIN_CELL_BYTES = 1 << REFGC_STATE_SHIFT,
    MEDIUM_CLASSES = 22,
};

/* The states are in a side table, where other collectors have a header. Allocation does not
 * write one: a new object's state is 0, like a free cell's (heap.occupied). */
enum {
    /* One of the two means "marked". A major swaps them, which unmarks everything at once. Old
     * objects keep their mark between majors, so a minor stops at them (gen.sticky). */
    STATE_MARK_A = 0x01,
    STATE_MARK_B = 0x02,
    STATE_MARKS = STATE_MARK_A | STATE_MARK_B,
    /* Collections survived while young. */
    STATE_AGE_ONE = 0x04,
    STATE_AGE = 0x0c,
    STATE_OLD = 0x10,
    /* The embedder writes it without barriers. */
    STATE_UNPROTECTED = 0x20,
    /* Old: it is in the list of remembered holders. Unprotected: an old object may refer to it. */
    STATE_REMEMBERED = 0x40,
    /* Stores into it take the barrier's slow path (gen.watched). */
    STATE_WATCHED = REFGC_WATCHED,
};

/* How an object's references are found. */
enum tracing {
    TRACE_SLOTS,       /* consecutive slots, perhaps none */
    TRACE_LARGE_SLOTS, /* every word of a large object */
    TRACE_FOREIGN,     /* the embedder's callback finds them */
    TRACE_WEAK,
    TRACE_EPHEMERON,
};

/* Describes 32 KiB of the arena: equal cells of one type, or part of one large object. */
struct block {
    struct refgc_type *type; /* NULL while the block is free */
    uint8_t tracing;         /* these three are the type's, copied to save the marker a load */
    uint16_t first_slot, slot_count;
    uint16_t frontier; /* the allocator has filled every cell below this offset since the sweep */
    uint16_t extent;   /* the last sweep kept nothing at or above this offset */
    uint16_t live_cells, old_cells;
    bool resident;         /* its pages may be dirty; otherwise they read as zero */
    bool is_young;         /* it is in heap->young_blocks */
    bool has_room;         /* it is in type->with_room */
    uint8_t swept_for;     /* the mark in force at its last sweep */
    uint32_t blocks_after; /* how far it lies after the first block of its large object */
    size_t cell_bytes;
    LIST_ENTRY(block) room_link;
    SLIST_ENTRY(block) young_link;
};

struct refgc_type {
    struct refgc_run run; /* first: the inline allocator reads it */
    struct block *block;  /* where the run lies, or NULL */
    uintptr_t cells_end;  /* of that block */
    size_t max_run_bytes;
    enum tracing tracing;
    struct refgc_layout layout; /* `bytes` is 0 for the two types of large objects */
    LIST_HEAD(, block) with_room;
    SLIST_ENTRY(refgc_type) allocating_link, defined_link;
};

/* The address space reserved for objects, and which of its blocks are in use. */
struct arena {
    void *mapping; /* also holds every side table and work list */
    size_t mapping_bytes;
    uintptr_t start;
    size_t bytes;
    struct block *blocks;
    uint64_t *in_use;   /* a bit for each block */
    size_t top;         /* no block from this index on has ever been used */
    size_t lowest_free; /* no block below this index is free */
};

/* A stack in address space reserved for its worst case, so that a push cannot fail. */
struct work_list {
    void **base, **top;
};

struct marker {
    struct work_list grey; /* marked, but not yet scanned */
    uintptr_t arena_start, arena_words, state_bias;
    const uint8_t *aged; /* a state, one survival later and unmarked */
    uint8_t mark;        /* STATE_MARK_A or STATE_MARK_B */
    uint8_t stamp;       /* what marking adds to a state: the mark, and perhaps STATE_WATCHED */
};

/* A growing array of pointers, from malloc. */
struct vector {
    void **items;
    size_t count, capacity;
};

/* Something to be traced only if `key` gets marked: an ephemeron, or a stack with an owner. */
struct waiter {
    void *key;
    struct waiter *next;
};

struct waiter_table {
    struct waiter **buckets, *only_bucket;
    size_t count, bucket_count;
};

/* Also the layout of a weak reference, whose target is the key. */
struct refgc_ephemeron {
    struct waiter waiter;
    void *value;
    struct refgc_ephemeron *next; /* not NULL while it is in one of the lists below */
};

/* Those that the present marking has scanned. */
struct weak_lists {
    struct refgc_ephemeron *references, *undecided_ephemerons, *ephemerons;
};

struct refgc_stack {
    struct waiter waiter; /* the key is the owner, or NULL */
    uintptr_t base, top;
    uintptr_t saved;       /* where its saved registers and frames begin; 0 unless suspended */
    uint64_t scanned_pass; /* the last pass over the roots that scanned it */
    bool is_dirty;
    struct refgc_stack *host;        /* the stack that it was carved from, or NULL */
    LIST_HEAD(, refgc_stack) carved; /* by rising address */
    LIST_ENTRY(refgc_stack) link, dirty_link, carved_link;
};

struct stacks {
    struct refgc_stack main, *running;
    uintptr_t entry;                     /* like `saved`, for the call now inside refgc */
    LIST_HEAD(, refgc_stack) all, dirty; /* dirty: to be scanned (stack.dirty) */
    uint64_t pass;
};

struct finalizer {
    void *object;
    refgc_finalizer_fn *function;
    void *data;
    STAILQ_ENTRY(finalizer) link;
};

STAILQ_HEAD(finalizer_list, finalizer);

struct finalizers {
    struct finalizer_list young, old, pending;
    bool running;
};

struct policy {
    uint64_t next_work;     /* the count of allocated bytes at which to collect or step */
    uint64_t nursery_start; /* that count when the last marking ended */
    uint64_t last_major;    /* and when the last major's did */
    size_t target_bytes;    /* live bytes plus the room to allocate in */
    size_t major_live;      /* live bytes after the last major */
    size_t last_live;       /* the same after the last collection */
    size_t minors_to_skip, skip_length;
    size_t external_floor;  /* the fewest external bytes since the last collection */
    size_t major_external;  /* the same since the last major */
    size_t max_unprotected; /* remembered ones, before a major is due */
};

struct verifier {
    struct edge *edges; /* an open-addressed set */
    size_t count, capacity;
    bool incomplete; /* malloc failed, so nothing can be proved until the next snapshot */
    void *newest;
    struct refgc_missed_barrier finding;
};

struct checker {
    uint64_t work; /* cells and slots walked so far */
    bool walks_this_pause;
    uint64_t pass_before_marking; /* stacks.pass when the present marking began */
    size_t flagged_holders;       /* this and the next last for one walk */
    struct vector sorted_grey;
};

struct refgc_heap {
    struct refgc_fast_paths fast; /* first: the inline paths read it */
    struct refgc_options options;
    struct refgc_stats stats;
    enum refgc_phase phase;
    struct arena arena;

    struct refgc_type small[2][REFGC_INLINE_WORDS + 1], medium[2][MEDIUM_CLASSES], large[2];
    struct refgc_type weak_type, ephemeron_type;
    SLIST_HEAD(, refgc_type) defined_types, allocating_types;
    size_t allocations_until_failure;

    struct marker marker;
    uint8_t aged[UINT8_MAX + 1];
    unsigned root_rescans; /* by the present incremental marking */
    uint64_t slots_scanned_singly;

    SLIST_HEAD(, block) young_blocks; /* all that may hold a young object: what a minor sweeps */
    size_t sweep_cursor;

    struct work_list remembered_holders;
    struct work_list barrier_log; /* this and the next are the barrier's own to use */
    uint8_t *barrier_table;       /* a bit for each word of the arena */
    struct vector unprotected;

    struct vector roots; /* the start and the end of each range */
    struct stacks stacks;
    struct waiter_table waiters;
    struct weak_lists weak;
    struct finalizers finalizers;
    struct policy policy;
    struct verifier verifier;
    refgc_listener_fn *listener;
    void *listener_data;
    struct checker checker;
};

static inline size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t round_up(size_t bytes, size_t unit)
{
    return (bytes + unit - 1) / unit * unit;
}

/* Rotating brings a tag's bits to the top, so one comparison rejects every kind of immediate. */
static inline bool marker_is_reference(const struct marker *marker, const void *value)
{
    uintptr_t offset = (uintptr_t)value - marker->arena_start;
    return (offset >> 3 | offset << 61) < marker->arena_words;
}

static inline bool is_reference(const struct refgc_heap *heap, const void *value)
{
    return marker_is_reference(&heap->marker, value);
}

static inline bool has_state(const struct refgc_heap *heap, const void *object, uint8_t bits)
{
    return *refgc_state(heap, object) & bits;
}

static inline bool is_marked(const struct refgc_heap *heap, const void *object)
{
    return has_state(heap, object, heap->marker.mark);
}

static inline bool is_unmarked_reference(const struct refgc_heap *heap, const void *value)
{
    return is_reference(heap, value) && !is_marked(heap, value);
}

static inline bool is_young_reference(const struct refgc_heap *heap, const void *value)
{
    return is_reference(heap, value) && !has_state(heap, value, STATE_OLD);
}

static inline struct block *block_of(const struct refgc_heap *heap, const void *address)
{
    return &heap->arena.blocks[((uintptr_t)address - heap->arena.start) >> BLOCK_SHIFT];
}

static inline char *block_start(const struct refgc_heap *heap, const struct block *block)
{
    return (char *)heap->arena.start + (block - heap->arena.blocks) * BLOCK_BYTES;
}

static inline bool is_large(const struct refgc_type *type)
{
    return type->layout.bytes == 0;
}

static inline bool is_foreign(const struct refgc_heap *heap, const void *object)
{
    return block_of(heap, object)->tracing == TRACE_FOREIGN;
}

static inline size_t cells_in(const struct block *block)
{
    return is_large(block->type) ? 1 : BLOCK_BYTES / (uint32_t)block->cell_bytes;
}

/* True from the end of a major's marking until the sweep reaches the block. */
static inline bool awaits_sweep(const struct refgc_heap *heap, const struct block *block)
{
    return heap->phase == REFGC_SWEEPING && block->swept_for != heap->marker.mark;
}

static inline bool is_verifying(const struct refgc_heap *heap)
{
    return heap->options.verify != REFGC_VERIFY_OFF;
}

static inline void work_list_push(struct work_list *list, void *item)
{
    *list->top++ = item;
}

static inline bool work_list_is_empty(const struct work_list *list)
{
    return list->top == list->base;
}

#endif
