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

#define SC_NATIVE_WEAK

static inline sc_ref sc_heap_new_weak(sc_heap heap, sc_ref target)
{
    struct refgc_weak *weak = refgc_weak_new(heap, target);
    if (!weak)
        sc_out_of_memory();
    return (sc_ref)weak;
}

static inline sc_ref sc_heap_weak_target(sc_heap heap, sc_ref weak)
{
    (void)heap;
    return refgc_weak_get((struct refgc_weak *)weak);
}

#define SC_NATIVE_FINALIZERS

static inline void sc_refgc_run_finalizer(struct refgc_heap *heap, void *object, void *data)
{
    (void)heap, (void)object;
    struct sc_finalizer *finalizer = data;
    finalizer->run(finalizer);
}

static inline void sc_heap_add_finalizer(sc_heap heap, sc_ref object,
                                         struct sc_finalizer *finalizer)
{
    if (!refgc_add_finalizer(heap, object, sc_refgc_run_finalizer, finalizer))
        sc_out_of_memory();
}

static inline void sc_heap_run_finalizers(sc_heap heap)
{
    refgc_run_finalizers(heap);
}
