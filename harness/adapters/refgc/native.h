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

#include "workloads/pointers.h"
