/* The fast paths of refgc.h. Nothing declared here is for the embedder to use. */
#ifndef REFGC_INLINE_H
#define REFGC_INLINE_H

#define REFGC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

enum {
    REFGC_WORD = sizeof(void *),
    REFGC_INLINE_WORDS = 32, /* the largest object allocated without a call */
    REFGC_STATE_SHIFT = 4,   /* no object is under 16 bytes, so each starts in its own 16 */
    REFGC_CARD_SHIFT = 9,
    REFGC_HOLE_BITS = 64,
    REFGC_WATCHED = 0x80, /* in an object's state: stores into it take the barrier's slow path */
};

enum refgc_contents { REFGC_SLOTS, REFGC_BYTES };

/* Free, zeroed cells of one type, which are one thread's to allocate. They lie side by side from
 * the cursor to the limit, or else they are holes among the 64 cells that end at the limit. */
struct refgc_run {
    uintptr_t cursor, limit;
    uint64_t holes;         /* a bit for each of those cells, the lowest first */
    void *block;            /* where it lies, or NULL */
    struct refgc_run *next; /* among the thread's runs that have a block */
};

/* The start of every type. */
struct refgc_type_head {
    size_t cell_bytes;
    size_t run_offset; /* in bytes, into each thread's typed_runs */
};

/* The start of a thread's own state. A bias is a side table's address less the heap's scaled
 * address, so that an entry is one shift and one add away from the address that it describes. */
struct refgc_heap {
    uintptr_t state_bias;
    uintptr_t card_bias;
    bool sees_every_store; /* while marking incrementally or verifying */
    bool must_stop;        /* another thread waits for this one to reach a safepoint */
    struct refgc_run *typed_runs;
    struct refgc_run sized_runs[2][REFGC_INLINE_WORDS + 1]; /* by contents and words */
};

void refgc_poll_slow(struct refgc_heap *heap);
void *refgc_alloc_typed_slow(struct refgc_heap *heap, struct refgc_type *type);
void *refgc_alloc_sized_slow(struct refgc_heap *heap, enum refgc_contents contents, size_t bytes);

/* `slot` is NULL for a foreign holder. */
void refgc_barrier_slow(struct refgc_heap *heap, void *holder, void *slot, void *value);

static inline void refgc_poll(struct refgc_heap *heap)
{
    if (REFGC_UNLIKELY(__atomic_load_n(&heap->must_stop, __ATOMIC_RELAXED)))
        refgc_poll_slow(heap);
}

static inline bool refgc_is_watched(const struct refgc_heap *heap, const void *object)
{
    uint8_t *state = (uint8_t *)(heap->state_bias + ((uintptr_t)object >> REFGC_STATE_SHIFT));
    return __atomic_load_n(state, __ATOMIC_RELAXED) & REFGC_WATCHED;
}

static inline uintptr_t refgc_first_hole(const struct refgc_run *run, size_t cell_bytes)
{
    return run->limit - (REFGC_HOLE_BITS - (size_t)__builtin_ctzll(run->holes)) * cell_bytes;
}

/* NULL if the run is empty. */
static inline void *refgc_take_cell(struct refgc_run *run, size_t cell_bytes)
{
    uintptr_t cell = run->cursor;
    if (!REFGC_UNLIKELY(cell == run->limit)) {
        run->cursor = cell + cell_bytes;
    } else if (run->holes) {
        cell = refgc_first_hole(run, cell_bytes);
        run->holes &= run->holes - 1;
    } else {
        return NULL;
    }
    if (cell == 0) /* lets the caller's test for NULL move to the slow path */
        __builtin_unreachable();
    return (void *)cell;
}

static inline void *refgc_alloc_sized(struct refgc_heap *heap, enum refgc_contents contents,
                                      size_t bytes)
{
    if (bytes > (size_t)REFGC_INLINE_WORDS * REFGC_WORD)
        return refgc_alloc_sized_slow(heap, contents, bytes);
    size_t words = bytes <= REFGC_WORD ? 2 : (bytes + REFGC_WORD - 1) / REFGC_WORD;
    void *cell = refgc_take_cell(&heap->sized_runs[contents][words], words * REFGC_WORD);
    return cell ? cell : refgc_alloc_sized_slow(heap, contents, words * REFGC_WORD);
}

static inline struct refgc_run *refgc_typed_run(const struct refgc_heap *heap,
                                                const struct refgc_type *type)
{
    size_t offset = ((const struct refgc_type_head *)type)->run_offset;
    return (struct refgc_run *)((char *)heap->typed_runs + offset);
}

static inline void *refgc_alloc(struct refgc_heap *heap, size_t bytes)
{
    return refgc_alloc_sized(heap, REFGC_SLOTS, bytes);
}

static inline void *refgc_alloc_bytes(struct refgc_heap *heap, size_t bytes)
{
    return refgc_alloc_sized(heap, REFGC_BYTES, bytes);
}

static inline void *refgc_alloc_typed(struct refgc_heap *heap, struct refgc_type *type)
{
    void *cell = refgc_take_cell(refgc_typed_run(heap, type),
                                 ((const struct refgc_type_head *)type)->cell_bytes);
    return cell ? cell : refgc_alloc_typed_slow(heap, type);
}

/* Each library's CMake target and pkg-config file define the name that matches it. */
#if defined(REFGC_BARRIER_CARD)
#include "refgc/barrier/card.h"
#elif defined(REFGC_BARRIER_NONE)
#include "refgc/barrier/none.h"
#else
#include "refgc/barrier/watched.h"
#endif

static inline void refgc_store(struct refgc_heap *heap, void *holder, void *slot, void *value)
{
    *(void **)slot = value;
    refgc_barrier(heap, holder, slot, value);
}

#endif
