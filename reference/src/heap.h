/* The heap's data structures. Start reading here; docs/refgc.md gives the order of the rest.
 * Names in brackets, such as (gen.sticky), are the ids of invariants, which invariants.h states.
 *
 * Objects never move, so a generation is not a place. Young and old objects lie side by side in
 * *blocks* of equal *cells*, which are made of *pages*. One byte for each object, its *state*, says
 * how old it is and whether it is marked.
 *
 * Threads share the `struct heap`, and each has a `struct mutator` of its own. */
#ifndef REFGC_HEAP_H
#define REFGC_HEAP_H

#include "atomics.h"
#include "refgc/refgc.h"

#include <pthread.h>
#include <sys/queue.h>

/* For a function that scans stacks. Frames have red zones under ASan. And a blocked thread may
 * write to its callers' variables during the scan, which is harmless: it moves no reference. */
#define READS_STACKS __attribute__((no_sanitize_address, no_sanitize("thread")))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum {
    PAGE_BYTES = 4096,   /* the arena's own unit, whatever the system's is */
    MAX_BLOCK_PAGES = 8, /* unless the block is one large object */
    CARD_BYTES = 1 << REFGC_CARD_SHIFT,
    MIN_CELL_BYTES = 1 << REFGC_STATE_SHIFT,
    MEDIUM_CLASSES = 48,
    FIT_HINTS = 64,
    MAX_TYPES = 1 << 18,
    BUFFER_ITEMS = 256,
    BATCH_ENTRIES = 256,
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
    STATE_ANY = 0xff,
};

/* How an object's references are found. */
enum tracing {
    TRACE_SLOTS,       /* consecutive slots, perhaps none */
    TRACE_LARGE_SLOTS, /* every word of a large object */
    TRACE_FOREIGN,     /* the embedder's callback finds them */
    TRACE_WEAK,
    TRACE_EPHEMERON,
};

/* Describes 4 KiB of the arena. The layout is the block's type's, copied to save the marker two
 * loads. It does not change while the page has an object, so a barrier can read it with no lock. */
struct page {
    uint32_t block; /* its index in arena.blocks, or 0 while the page is free */
    union {
        struct {
            uint16_t slot_count;
            uint16_t first_slot : 13, tracing : 3;
        };
        uint32_t has_slots; /* the three as one: 0 if there is nothing to trace */
    };
};

/* Equal cells of one type, or one large object. It owns each page that its cells touch. */
struct block {
    struct refgc_type *type;
    size_t cell_bytes;
    uintptr_t start, end; /* of its cells */
    uintptr_t frontier;   /* the allocator has filled every cell below this since the sweep */
    uintptr_t extent;     /* the last sweep kept nothing that starts at or above this */
    uint16_t live_cells, old_cells;
    bool is_young;         /* it is in heap->young_blocks */
    bool has_room;         /* it is in type->with_room */
    uint8_t swept_for;     /* the mark in force at its last sweep */
    struct refgc_run *run; /* the one that lies in it, or NULL (threads.runs) */
    LIST_ENTRY(block) room_link;
    SLIST_ENTRY(block) link; /* in heap->young_blocks or arena.unused_blocks */
};

struct refgc_type {
    struct refgc_type_head head; /* first: the inline allocator reads it */
    size_t sized_run_offset;     /* not 0 for an inline size, whose run is in the handle itself */
    size_t max_run_bytes;
    size_t least_pages; /* that its cells fill with little waste */
    size_t pages;       /* in all of its blocks */
    enum tracing tracing;
    struct refgc_layout layout; /* `bytes` is 0 for the two types of large objects */
    LIST_HEAD(, block) with_room;
    SLIST_ENTRY(refgc_type) defined_link;
};

/* The address space reserved for objects, and which of its pages are in use. */
struct arena {
    void *mapping; /* also holds every side table and work list */
    size_t mapping_bytes;
    uintptr_t start;
    size_t bytes;
    size_t small_pages_from, small_pages_to; /* the offsets between which no page is huge */

    struct page *pages;
    uint64_t *in_use, *spare; /* a bit for each page; a spare one is free, and may be dirty */
    size_t top;               /* no page from this index on has ever been used */
    size_t lowest_fit[FIT_HINTS + 1]; /* no row of n free pages starts below the nth, */
    size_t lowest_freed;              /* unless it reaches this page, freed since the last search */

    struct block *blocks;
    size_t last_block; /* no later one has ever been used */
    SLIST_HEAD(, block) unused_blocks;
};

/* A stack in address space reserved for its worst case, so that a push cannot fail. */
struct work_list {
    void **base, **top;
};

/* A thread's latest additions to a work list, which it makes with no lock. */
struct buffer {
    struct work_list *list;
    size_t count;
    void *items[BUFFER_ITEMS];
};

struct marker {
    struct work_list grey; /* marked, but not yet scanned */
    uintptr_t arena_start, arena_words, state_bias;
    const struct page *pages;
    const uint8_t *shaded; /* what marking makes of each state: one of heap->shadings */
    uint8_t mark;          /* STATE_MARK_A or STATE_MARK_B */
    bool promotes_at_once; /* whatever the option promotion_age says */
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

/* A weak reference is only the start of one, up to its key, which is its target. */
struct refgc_ephemeron {
    struct refgc_ephemeron *next; /* not NULL while it is in one of the lists below */
    struct waiter waiter;
    void *value;
};

/* Those that the present marking has scanned. */
struct weak_lists {
    struct refgc_ephemeron *references, *undecided_ephemerons, *ephemerons;
};

struct refgc_stack {
    struct waiter waiter; /* the key is the owner, or NULL */
    uintptr_t base, top;
    uintptr_t saved;        /* where its saved registers and frames begin; 0 unless suspended */
    uint64_t scanned_pass;  /* the last pass over the roots that scanned it */
    struct mutator *runner; /* the thread that is running on it, or NULL */
    bool is_main;           /* a thread's own, and not a coroutine's */
    _Atomic bool is_dirty, has_been_host;
    struct refgc_stack *host;        /* the stack that it was carved from, or NULL */
    LIST_HEAD(, refgc_stack) carved; /* by rising address */
    LIST_ENTRY(refgc_stack) link, dirty_link, carved_link;
};

struct stacks {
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
};

struct policy {
    uint64_t next_work;     /* the count of allocated bytes at which to collect or step */
    uint64_t nursery_start; /* that count when the last marking ended */
    uint64_t last_major;    /* and when the last major's did */
    size_t target_bytes;    /* live bytes plus the room to allocate in */
    size_t major_live;      /* live bytes after the last major */
    size_t last_live;       /* and before the last collection's sweep */
    size_t rooms_until_review;
    bool is_review;         /* the last major was one */
    size_t external_floor;  /* the fewest external bytes since the last collection */
    size_t major_external;  /* the same since the last major */
    size_t max_unprotected; /* remembered ones, before a major is due */
};

struct nursery {
    size_t bytes; /* that the next minor would like to come after */
    bool promotes_at_once;
    bool was_growing; /* the heap, at the last major */
    size_t minors_to_skip, skip_length;
    uint64_t work_before; /* of all collections until the next */
};

struct verifier {
    struct edge *edges; /* an open-addressed set */
    size_t count, capacity;
    bool incomplete; /* malloc failed, so nothing can be proved until the next snapshot */
    struct refgc_missed_barrier finding;
};

struct checker {
    uint64_t work; /* cells and slots walked so far */
    bool walks_this_pause;
    uint64_t pass_before_marking; /* stacks.pass when the present marking began */
    size_t flagged_holders;       /* this and the next last for one walk */
    struct vector sorted_grey;
};

enum activity {
    RUNNING,
    PARKED,  /* at a safepoint, until the world resumes */
    QUEUED,  /* at a safepoint, until it is its turn to stop the world */
    BLOCKED, /* in refgc_block */
    DETACHED,
};

/* An attached thread. Its activity and link are under the heap's lock, and the stopper raises
 * handle.must_stop. Others touch the rest only while the world is stopped. */
struct mutator {
    struct refgc_heap handle; /* first: the embedder has its address */
    struct heap *heap;
    pthread_t id;
    enum activity activity;
    LIST_ENTRY(mutator) link;

    struct refgc_run *runs_in_use;
    size_t allocated;       /* bytes that are not yet in the heap's count */
    size_t allowance;       /* how far that may grow before the policy must be asked */
    bool sees_every_object; /* to verify or to fail one, each allocation takes the slow path */
    void *newest;           /* in verify mode: the object that it may still initialize */

    struct refgc_stack main_stack, *running;
    uintptr_t entry; /* like a stack's `saved`, for its call now inside refgc */

    struct finalizer *finalizing;
    uint64_t collections[2]; /* the minors and the majors that it has run */
    struct buffer grey, remembered_holders, barrier_log;
};

/* The attached threads, and the means to stop them. */
struct world {
    pthread_mutex_t lock;
    pthread_cond_t stopped, resumed;
    LIST_HEAD(, mutator) threads;
    struct mutator *stopper; /* the thread that has stopped the others, or is waiting for that */
    bool is_stopped;
    uint64_t next_turn, turn; /* threads that want to stop the world are served in order */
    uint64_t waited_ns;       /* by the stopper, and not yet put down to a pause */
};

/* What a barrier reads changes only while the world is stopped, or is atomic. For the rest, a
 * thread holds the lock or has stopped the world (threads.exclusive). */
struct heap {
    uintptr_t card_bias;
    bool sees_every_store; /* each handle has a copy (threads.mode) */
    struct refgc_options options;
    _Atomic enum refgc_phase phase;
    struct arena arena;
    struct marker marker;
    uint8_t shadings[2][2][2][UINT8_MAX + 1]; /* see refgc_choose_shading */
    void **batch[BATCH_ENTRIES];              /* here, since a coroutine's stack may be small */

    struct world world;
    struct refgc_stats stats;

    struct refgc_type small[2][REFGC_INLINE_WORDS + 1], medium[2][MEDIUM_CLASSES], large[2];
    struct refgc_type weak_type, ephemeron_type;
    SLIST_HEAD(, refgc_type) defined_types;
    size_t type_count;
    size_t allocations_until_failure;

    unsigned root_rescans; /* by the present incremental marking */
    uint64_t slots_scanned_singly, root_words_scanned;

    SLIST_HEAD(, block) young_blocks; /* all that may hold a young object: what a minor sweeps */
    size_t sweep_cursor;              /* a page */
    size_t marking_cost;              /* of the live bytes: see marking_cost() */

    struct work_list remembered_holders;
    struct work_list barrier_log; /* this and the next are the barrier's own to use */
    uint8_t *barrier_table;       /* a bit for each word of the arena */
    struct vector unprotected;
    _Atomic size_t remembered_unprotected;

    struct vector roots; /* the start and the end of each range */
    struct stacks stacks;
    struct waiter_table waiters;
    struct weak_lists weak;
    struct finalizers finalizers;
    struct policy policy;
    struct nursery nursery;
    struct verifier verifier;
    refgc_listener_fn *listener;
    void *listener_data;
    struct checker checker;
    struct mutator creator; /* its handle must outlive its thread */
};

#define FOR_EACH_THREAD(thread, heap)                                                              \
    for (struct mutator * (thread) = LIST_FIRST(&(heap)->world.threads); (thread);                 \
         (thread) = LIST_NEXT(thread, link))

static inline struct mutator *mutator_of(const struct refgc_heap *handle)
{
    return (struct mutator *)handle;
}

static inline struct heap *heap_of(const struct refgc_heap *handle)
{
    return mutator_of(handle)->heap;
}

/* The lock is held briefly, and never across a safepoint or a finalizer. */
static inline void lock_heap(struct heap *heap)
{
    if (!is_only_thread())
        pthread_mutex_lock(&heap->world.lock);
}

static inline void unlock_heap(struct heap *heap)
{
    if (!is_only_thread())
        pthread_mutex_unlock(&heap->world.lock);
}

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

static inline bool is_reference(const struct heap *heap, const void *value)
{
    return marker_is_reference(&heap->marker, value);
}

static inline uint8_t *marker_state(const struct marker *marker, const void *object)
{
    return (uint8_t *)(marker->state_bias + ((uintptr_t)object >> REFGC_STATE_SHIFT));
}

static inline uint8_t *state_of(const struct heap *heap, const void *object)
{
    return marker_state(&heap->marker, object);
}

static inline uint8_t *card_of(const struct heap *heap, const void *slot)
{
    return (uint8_t *)(heap->card_bias + ((uintptr_t)slot >> REFGC_CARD_SHIFT));
}

static inline bool has_state(const struct heap *heap, const void *object, uint8_t bits)
{
    return load_byte(state_of(heap, object)) & bits;
}

static inline bool is_marked(const struct heap *heap, const void *object)
{
    return has_state(heap, object, heap->marker.mark);
}

static inline bool is_unmarked_reference(const struct heap *heap, const void *value)
{
    return is_reference(heap, value) && !is_marked(heap, value);
}

static inline bool is_young_reference(const struct heap *heap, const void *value)
{
    return is_reference(heap, value) && !has_state(heap, value, STATE_OLD);
}

static inline size_t page_index(const struct arena *arena, uintptr_t address)
{
    return (address - arena->start) / PAGE_BYTES;
}

static inline uintptr_t page_start(const struct arena *arena, size_t index)
{
    return arena->start + index * PAGE_BYTES;
}

static inline const struct page *page_of(const struct heap *heap, const void *address)
{
    return &heap->arena.pages[page_index(&heap->arena, (uintptr_t)address)];
}

/* The address must be in a page that is in use. */
static inline struct block *block_of(const struct heap *heap, const void *address)
{
    return &heap->arena.blocks[page_of(heap, address)->block];
}

static inline size_t pages_in(const struct block *block)
{
    return (block->end - 1) / PAGE_BYTES - block->start / PAGE_BYTES + 1;
}

static inline bool is_large(const struct refgc_type *type)
{
    return type->layout.bytes == 0;
}

static inline struct refgc_run *run_for(const struct mutator *thread, const struct refgc_type *type)
{
    if (type->sized_run_offset)
        return (struct refgc_run *)((const char *)&thread->handle + type->sized_run_offset);
    return refgc_typed_run(&thread->handle, type);
}

/* The run's thread has filled every cell of the block below this. */
static inline uintptr_t run_frontier(const struct refgc_run *run)
{
    const struct block *block = run->block;
    return run->holes ? refgc_first_hole(run, block->cell_bytes) : run->cursor;
}

static inline bool is_foreign(const struct heap *heap, const void *object)
{
    return page_of(heap, object)->tracing == TRACE_FOREIGN;
}

static inline bool is_ephemeron(const struct heap *heap, const void *object)
{
    return page_of(heap, object)->tracing == TRACE_EPHEMERON;
}

/* A large object counts for all of its pages. */
static inline size_t bytes_per_object(const struct block *block)
{
    return is_large(block->type) ? pages_in(block) * PAGE_BYTES : block->cell_bytes;
}

/* True from the end of a major's marking until the sweep reaches the block. */
static inline bool awaits_sweep(const struct heap *heap, const struct block *block)
{
    return heap->phase == REFGC_SWEEPING && block->swept_for != heap->marker.mark;
}

static inline bool is_verifying(const struct heap *heap)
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
