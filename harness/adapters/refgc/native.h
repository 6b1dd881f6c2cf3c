/* The benchmarks' view of refgc: its inline allocation and barrier, as any embedder has them. */
#include "refgc/refgc.h"

typedef struct refgc_heap *sc_heap;

extern _Thread_local struct refgc_heap *sc_refgc_heap;

static inline sc_heap sc_heap_of(void *context)
{
    (void)context;
    return sc_refgc_heap;
}

#define sc_native_allocate refgc_alloc
#define sc_native_allocate_bytes refgc_alloc_bytes
#define sc_native_store refgc_store
#define sc_native_copy refgc_copy

static inline void sc_native_init(sc_heap heap, void *holder, void **slot, void *value)
{
    (void)heap, (void)holder;
    *slot = value;
}

#define SC_NATIVE_THREADS

static inline void sc_heap_allow_threads(sc_heap heap)
{
    (void)heap;
}

/* The adapter's listener runs on whichever thread collects, and uses that thread's handle. */
static inline sc_heap sc_heap_attach(sc_heap first)
{
    sc_refgc_heap = refgc_attach(first, NULL);
    if (!sc_refgc_heap)
        sc_out_of_memory();
    return sc_refgc_heap;
}

static inline void sc_heap_detach(sc_heap heap)
{
    refgc_detach(heap);
}

static inline void sc_heap_block(sc_heap heap, void (*function)(void *), void *argument)
{
    refgc_block(heap, function, argument);
}

static inline void sc_heap_poll(sc_heap heap)
{
    refgc_poll(heap);
}

#include "workloads/pointers.h"
