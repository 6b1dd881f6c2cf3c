/* heap.h for a collector whose references are plain pointers that it finds on the stack. An object
 * is the collector's header, if it has one, then its slots, and then its number as an odd word.
 *
 * The native.h that includes this first defines sc_heap, sc_heap_of() and:
 *   void *sc_native_allocate(heap, bytes)        zeroed and scanned; NULL when out of memory
 *   void *sc_native_allocate_bytes(heap, bytes)  never scanned
 *   void sc_native_store(heap, holder, slot, value)
 *   void sc_native_init(heap, holder, slot, value)
 *   void sc_native_copy(heap, holder, slots, from, count)
 *
 * If a reference points at a header, it also defines SC_NATIVE_HEADER_WORDS. `bytes` leaves the
 * header out: both allocators add it, fill it in, and return its address. */
#pragma once

#ifndef SC_NATIVE_HEADER_WORDS
#define SC_NATIVE_HEADER_WORDS 0
#endif

typedef void **sc_ref;
#define SC_NO_REF NULL
#define SC_PLAIN_POINTERS true

static inline void **sc_body_of(sc_ref object)
{
    return object + SC_NATIVE_HEADER_WORDS;
}

static inline bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap, (void)form, (void)feature;
    return true;
}

__attribute__((always_inline)) static inline sc_ref sc_heap_new(sc_heap heap, struct sc_form form,
                                                                uint32_t number)
{
    sc_ref object = sc_native_allocate(heap, sc_form_bytes(form));
    if (!object)
        sc_out_of_memory();
    if (form.is_numbered)
        sc_body_of(object)[form.slots] = (void *)((uintptr_t)number << 1 | 1);
    return object;
}

static inline uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return (uint32_t)((uintptr_t)sc_body_of(object)[form.slots] >> 1);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    sc_ref buffer = sc_native_allocate_bytes(heap, bytes);
    if (!buffer)
        sc_out_of_memory();
    return buffer;
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap;
    return sc_body_of(buffer);
}

static inline sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    sc_ref object = sc_heap_new_buffer(heap, bytes);
    sc_payload_fill(sc_body_of(object), bytes, number);
    return object;
}

static inline bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                        uint32_t number)
{
    (void)heap;
    return sc_payload_matches(sc_body_of(object), bytes, number);
}

static inline sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)heap, (void)form;
    return sc_body_of(holder)[slot];
}

static inline void sc_heap_release(sc_heap heap, sc_ref object)
{
    (void)heap, (void)object;
}

static inline void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    (void)form;
    sc_native_store(heap, holder, &sc_body_of(holder)[slot], value);
}

static inline void sc_heap_init(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                sc_ref value)
{
    (void)form;
    sc_native_init(heap, holder, &sc_body_of(holder)[slot], value);
}

static inline void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                   sc_ref value)
{
    (void)heap, (void)form;
    sc_body_of(holder)[slot] = value;
}

static inline void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)form;
    sc_native_copy(heap, holder, &sc_body_of(holder)[first], &sc_body_of(source)[first], count);
}
