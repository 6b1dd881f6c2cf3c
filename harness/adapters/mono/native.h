/* The benchmarks' view of Mono: a small object is a Tuple of its slots and its number, a wide one
 * is an object[], and bytes are a byte[]. SGen pins what the C stack refers to. */
#include "sgen.h"

#include <mono/metadata/threads.h>
#include <stdlib.h>
#include <string.h>

typedef MonoDomain *sc_heap;
typedef MonoObject *sc_ref;
#define SC_NO_REF NULL

static inline sc_heap sc_heap_of(void *context)
{
    (void)context;
    sgen_start_tuples();
    return mono_domain_get();
}

static inline bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap;
    return feature != SC_HEAP_COPIES || form.slots > SGEN_TUPLE_SLOTS;
}

static inline sc_ref *sgen_native_slot(sc_ref holder, struct sc_form form, uint32_t slot)
{
    size_t header = form.slots > SGEN_TUPLE_SLOTS ? SGEN_ARRAY_HEADER : SGEN_OBJECT_HEADER;
    return (sc_ref *)((char *)holder + header) + slot;
}

static inline sc_ref sgen_native_check(void *object)
{
    if (!object)
        sc_out_of_memory();
    return object;
}

static inline sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number)
{
    if (form.slots > SGEN_TUPLE_SLOTS && form.is_numbered)
        sc_skip_workload("needs a wide object with a number");
    if (form.slots > SGEN_TUPLE_SLOTS)
        return sgen_native_check(mono_array_new(heap, mono_get_object_class(), form.slots));
    sc_ref object =
        sgen_native_check(mono_object_new_fast(sgen_tuples[form.slots][form.is_numbered]));
    if (form.is_numbered)
        *(uint32_t *)sgen_native_slot(object, form, form.slots) = number;
    return object;
}

static inline uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return *(uint32_t *)sgen_native_slot(object, form, form.slots);
}

static inline sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    sc_ref array = sgen_native_check(mono_array_new(heap, mono_get_byte_class(), bytes));
    sc_payload_fill((char *)array + SGEN_ARRAY_HEADER, bytes, number);
    return array;
}

static inline bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                        uint32_t number)
{
    (void)heap;
    return sc_payload_matches((char *)object + SGEN_ARRAY_HEADER, bytes, number);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    return sgen_native_check(mono_array_new(heap, mono_get_byte_class(), bytes));
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap;
    return (char *)buffer + SGEN_ARRAY_HEADER;
}

static inline sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)heap;
    return *sgen_native_slot(holder, form, slot);
}

static inline void sc_heap_release(sc_heap heap, sc_ref object)
{
    (void)heap, (void)object;
}

static inline void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    (void)heap;
    if (form.slots > SGEN_TUPLE_SLOTS)
        mono_gc_wbarrier_set_arrayref((MonoArray *)holder, sgen_native_slot(holder, form, slot),
                                      value);
    else
        mono_gc_wbarrier_set_field(holder, sgen_native_slot(holder, form, slot), value);
}

#define sc_heap_init sc_heap_set

static inline void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                   sc_ref value)
{
    (void)heap;
    *sgen_native_slot(holder, form, slot) = value;
}

static inline void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)heap;
    mono_gc_wbarrier_arrayref_copy(sgen_native_slot(holder, form, first),
                                   sgen_native_slot(source, form, first), (int)count);
}

#define SC_NATIVE_THREADS

/* In its other modes Mono does not stop a thread that is in C, where these use objects. */
static inline void sc_heap_allow_threads(sc_heap heap)
{
    (void)heap;
    const char *mode = getenv("MONO_THREADS_SUSPEND");
    if (!mode || strcmp(mode, "preemptive") != 0)
        sc_skip_workload("needs MONO_THREADS_SUSPEND=preemptive");
}

static inline sc_heap sc_heap_attach(sc_heap first)
{
    mono_thread_attach(first);
    return first;
}

static inline void sc_heap_detach(sc_heap heap)
{
    (void)heap;
    mono_thread_detach(mono_thread_current());
}

/* A signal stops a thread wherever it is, so these two have nothing to tell Mono. */
static inline void sc_heap_block(sc_heap heap, void (*function)(void *), void *argument)
{
    (void)heap;
    function(argument);
}

static inline void sc_heap_poll(sc_heap heap)
{
    (void)heap;
}
