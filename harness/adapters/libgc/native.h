/* The benchmarks' view of libgc. Each way of allocating and storing is a variant of its own, so
 * that none pays for a test of the options. */
#include "adapter.h"
#include "variants.h"

#include <string.h>

typedef void *sc_heap;

static const enum sc_libgc_variant sc_libgc_variant = SC_NATIVE_VARIANT;

static inline sc_heap sc_heap_of(void *context)
{
    return context;
}

/* What GC_MALLOC_WORDS does, less a call that only manual dirty bits need. Only the link in a free
 * cell is not zero. */
static inline void *sc_native_allocate(sc_heap heap, size_t bytes)
{
    (void)heap;
    size_t granules = (bytes + GC_GRANULE_BYTES - 1) / GC_GRANULE_BYTES;
    if (sc_libgc_variant != SC_LIBGC_INLINE || granules >= GC_TINY_FREELISTS)
        return GC_MALLOC(bytes);
    void **list = &sc_libgc_free_lists[granules];
    if (__builtin_expect(!*list, 0))
        GC_generic_malloc_many(granules * GC_GRANULE_BYTES, GC_I_NORMAL, list);
    void **cell = *list;
    if (cell) {
        *list = *cell;
        *cell = NULL;
        GC_PREFETCH_FOR_WRITE(*list);
    }
    return cell;
}

static inline void *sc_native_allocate_bytes(sc_heap heap, size_t bytes)
{
    (void)heap;
    return GC_MALLOC_ATOMIC(bytes);
}

static inline void sc_native_store(sc_heap heap, void *holder, void **slot, void *value)
{
    (void)heap, (void)holder;
    if (sc_libgc_variant == SC_LIBGC_MANUAL)
        GC_ptr_store_and_dirty(slot, value);
    else
        *slot = value;
}

#define sc_native_init sc_native_store

/* Dirty bits are kept by block, and the call marks the block of the address that it is given. */
static inline void sc_native_copy(sc_heap heap, void *holder, void **slots, void **from,
                                  size_t count)
{
    enum { SLOTS_PER_BLOCK = 4096 / sizeof(void *) };
    (void)heap, (void)holder;
    memcpy(slots, from, count * sizeof *slots);
    for (size_t slot = 0; sc_libgc_variant == SC_LIBGC_MANUAL && slot < count;
         slot += SLOTS_PER_BLOCK)
        GC_end_stubborn_change(&slots[slot]);
    if (sc_libgc_variant == SC_LIBGC_MANUAL)
        GC_end_stubborn_change(&slots[count - 1]);
}

#define SC_NATIVE_THREADS

/* This starts the parallel markers, as a program's first GC_pthread_create does. */
static inline void sc_heap_allow_threads(sc_heap heap)
{
    (void)heap;
    if (sc_libgc_variant == SC_LIBGC_INLINE)
        sc_skip_workload("allocation=inline has free lists for one thread only");
    sc_libgc_allow_threads();
}

static inline sc_heap sc_heap_attach(sc_heap first)
{
    sc_libgc_thread_calls.attach();
    return first;
}

static inline void sc_heap_detach(sc_heap heap)
{
    (void)heap;
    sc_libgc_thread_calls.detach();
}

/* A signal stops a thread wherever it is, so these two have nothing to tell libgc. */
static inline void sc_heap_block(sc_heap heap, void (*function)(void *), void *argument)
{
    (void)heap;
    function(argument);
}

static inline void sc_heap_poll(sc_heap heap)
{
    (void)heap;
}

#include "workloads/pointers.h"

#define SC_NATIVE_WEAK

/* The link is in a cell that is never scanned. libgc forgets the link when that cell dies. */
static inline sc_ref sc_heap_new_weak(sc_heap heap, sc_ref target)
{
    sc_ref link = sc_heap_new_buffer(heap, sizeof(void *));
    *link = target;
    if (GC_general_register_disappearing_link(link, target) == GC_NO_MEMORY)
        sc_out_of_memory();
    return link;
}

/* With one thread, no collection can be about to clear the link, so this needs no lock. */
static inline sc_ref sc_heap_weak_target(sc_heap heap, sc_ref weak)
{
    (void)heap;
    return *weak;
}

#define SC_NATIVE_FINALIZERS

static inline void sc_libgc_run_finalizer(void *object, void *data)
{
    (void)object;
    struct sc_finalizer *finalizer = data;
    finalizer->run(finalizer);
}

/* The only sign of failure is that libgc does not report the previous finalizer, which is none. */
static inline void sc_heap_add_finalizer(sc_heap heap, sc_ref object,
                                         struct sc_finalizer *finalizer)
{
    (void)heap;
    GC_finalization_proc previous = sc_libgc_run_finalizer;
    GC_register_finalizer_no_order(object, sc_libgc_run_finalizer, finalizer, &previous, NULL);
    if (previous)
        sc_out_of_memory();
}

static inline void sc_heap_run_finalizers(sc_heap heap)
{
    (void)heap;
    GC_invoke_finalizers();
}
