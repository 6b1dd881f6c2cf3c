/* The heap as a workload sees it. Each program in programs/ is compiled twice: against registers.h,
 * which works with any adapter, and against the adapter's own native.h if it has one.
 *
 * Either header defines the types sc_heap and sc_ref, both passed by value, the constant
 * SC_NO_REF, and the functions declared below, which in a native.h are static inline. A reference
 * is a root until it is released; under a conservative collector it is a plain pointer, and
 * pointers.h supplies most of this. */
#pragma once

#include "sweepcheck/adapter.h"
#include "workloads/catalog.h"
#include "workloads/workload.h"

#ifndef SC_NATIVE_VARIANT
#define SC_NATIVE_VARIANT 0
#endif

#ifdef SC_NATIVE_HEADER
#include SC_NATIVE_HEADER
#define SC_HEAP_CALL static inline
#define SC_WORKLOAD_ENTRY(name)                                                                    \
    static void start_##name(void *context, uint32_t size);                                        \
    __attribute__((constructor)) static void offer_##name(void)                                    \
    {                                                                                              \
        sc_offer_native(SC_WORKLOAD_##name, SC_NATIVE_VARIANT, start_##name);                      \
    }                                                                                              \
    static void start_##name
#else
#include "workloads/registers.h"
#define SC_HEAP_CALL
#define SC_WORKLOAD_ENTRY(name) void sc_registers_##name
#endif

#ifndef SC_PLAIN_POINTERS
#define SC_PLAIN_POINTERS false
#endif

/* How many references a workload may hold at once. A header with a limit defines this. */
#ifndef SC_MAX_REFERENCES
#define SC_MAX_REFERENCES UINT32_MAX
#endif

/* Begins a workload's definition. Its body has the parameters `heap` and `size`. */
#define SC_WORKLOAD(name)                                                                          \
    static void run_##name(sc_heap heap, uint32_t size);                                           \
    SC_WORKLOAD_ENTRY(name)(void *context, uint32_t size)                                          \
    {                                                                                              \
        sc_heap heap = sc_heap_of(context);                                                        \
        sc_work_starts(SC_PLAIN_POINTERS);                                                         \
        run_##name(heap, size);                                                                    \
    }                                                                                              \
    static void run_##name(sc_heap heap, uint32_t size)

// NOLINTBEGIN(readability-redundant-declaration): these check the header's definitions

/* `context` is what the adapter gave to sc_serve(). It is called once, and not timed. */
SC_HEAP_CALL sc_heap sc_heap_of(void *context);
SC_HEAP_CALL bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature);

/* Slots start empty. A number is from 1 to 2^30 - 1, and is kept only if the form is numbered.
 * Out of memory, both call sc_out_of_memory(). */
SC_HEAP_CALL sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number);
SC_HEAP_CALL uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form);

/* Pointer-free bytes that hold sc_payload_fill()'s pattern for the number. */
SC_HEAP_CALL sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number);
SC_HEAP_CALL bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                       uint32_t number);

/* SC_NO_REF if the slot is empty. Releasing that does nothing. */
SC_HEAP_CALL sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot);
SC_HEAP_CALL void sc_heap_release(sc_heap heap, sc_ref object);

SC_HEAP_CALL void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                              sc_ref value);
/* The same, into the newest object, with no allocation since. */
SC_HEAP_CALL void sc_heap_init(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value);
/* With no barrier. Used only to write what the slot holds already. Needs SC_HEAP_RAW_STORES. */
SC_HEAP_CALL void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                  sc_ref value);
/* Copies the same range of slots between two objects of one form. Needs SC_HEAP_COPIES. */
SC_HEAP_CALL void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                               uint32_t first, uint32_t count);

/* Threads are optional. A native.h that defines SC_NATIVE_THREADS supplies these five, and lets all
 * of the calls above run on several threads at once. A reference that one thread holds may be used
 * by the others meanwhile. Two threads never use one slot at once, unless both only read it. */
#ifdef SC_NATIVE_THREADS

/* On the first thread, before there is another. It may call sc_skip_workload(). */
SC_HEAP_CALL void sc_heap_allow_threads(sc_heap heap);
/* First and last on each other thread. The result is what that thread passes to every call. */
SC_HEAP_CALL sc_heap sc_heap_attach(sc_heap first);
SC_HEAP_CALL void sc_heap_detach(sc_heap heap);
/* Calls `function`, which waits for other threads and uses no object. They may collect meanwhile.
 */
SC_HEAP_CALL void sc_heap_block(sc_heap heap, void (*function)(void *), void *argument);
/* A safepoint. */
SC_HEAP_CALL void sc_heap_poll(sc_heap heap);

#else

#define sc_heap_allow_threads(heap)                                                                \
    sc_skip_workload(sc_is_native()                                                                \
                         ? "the adapter's native.h has no thread calls"                            \
                         : "needs a port or a native.h with threads, and not registers")
#define sc_heap_attach(first) (first)
#define sc_heap_detach(heap) ((void)(heap))
#define sc_heap_block(heap, function, argument) ((void)(heap), (function)(argument))
#define sc_heap_poll(heap) ((void)(heap))

#endif

/* Three more groups are optional, and are used by one thread only. A workload that needs a group
 * first calls its sc_heap_require_ macro, which skips the workload unless the native.h has it. */
#define SC_HEAP_LACKS(what)                                                                        \
    sc_skip_workload(sc_is_native() ? "the adapter's native.h has no " what                        \
                                    : "needs a native.h with " what ", and not registers")

#ifdef SC_NATIVE_BUFFERS

#define sc_heap_require_buffers() ((void)0)
/* Pointer-free bytes, at least one, which start with any content. */
SC_HEAP_CALL sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes);
/* The address of a buffer's bytes, which need not be aligned. It is good until the next allocation
 * or the buffer's release. */
SC_HEAP_CALL void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer);

#else

#define sc_heap_require_buffers() SC_HEAP_LACKS("access to bytes")

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    (void)heap, (void)bytes;
    sc_heap_require_buffers();
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap, (void)buffer;
    sc_heap_require_buffers();
}

#endif

#ifdef SC_NATIVE_WEAK

#define sc_heap_require_weak() ((void)0)
/* An object that refers to the target without keeping it. It may be stored in a slot. */
SC_HEAP_CALL sc_ref sc_heap_new_weak(sc_heap heap, sc_ref target);
/* SC_NO_REF once the collector has found the target unreachable. */
SC_HEAP_CALL sc_ref sc_heap_weak_target(sc_heap heap, sc_ref weak);

#else

#define sc_heap_require_weak() SC_HEAP_LACKS("weak references")

static inline sc_ref sc_heap_new_weak(sc_heap heap, sc_ref target)
{
    (void)heap, (void)target;
    sc_heap_require_weak();
}

static inline sc_ref sc_heap_weak_target(sc_heap heap, sc_ref weak)
{
    (void)heap, (void)weak;
    sc_heap_require_weak();
}

#endif

#ifdef SC_NATIVE_FINALIZERS

#define sc_heap_require_finalizers() ((void)0)
/* At most one for an object. This counts as an allocation. Once the object is unreachable, the
 * finalizer runs in some allocation or collection, or in the call below. */
SC_HEAP_CALL void sc_heap_add_finalizer(sc_heap heap, sc_ref object,
                                        struct sc_finalizer *finalizer);
/* Runs all that are due. */
SC_HEAP_CALL void sc_heap_run_finalizers(sc_heap heap);

#else

#define sc_heap_require_finalizers() SC_HEAP_LACKS("finalizers")

static inline void sc_heap_add_finalizer(sc_heap heap, sc_ref object,
                                         struct sc_finalizer *finalizer)
{
    (void)heap, (void)object, (void)finalizer;
    sc_heap_require_finalizers();
}

static inline void sc_heap_run_finalizers(sc_heap heap)
{
    (void)heap;
}

#endif

// NOLINTEND(readability-redundant-declaration)

/* sc_heap_set, which also releases the value. */
static inline void sc_heap_put(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    sc_heap_set(heap, holder, form, slot, value);
    sc_heap_release(heap, value);
}

/* sc_heap_get, which also releases the holder. */
static inline sc_ref sc_heap_follow(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    sc_ref child = sc_heap_get(heap, holder, form, slot);
    sc_heap_release(heap, holder);
    return child;
}

/* sc_heap_number, which also releases the object. 0 for SC_NO_REF. */
static inline uint32_t sc_heap_take_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    uint32_t number = object == SC_NO_REF ? 0 : sc_heap_number(heap, object, form);
    sc_heap_release(heap, object);
    return number;
}
