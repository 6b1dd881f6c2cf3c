/* The benchmarks' view of OCaml: an object is a block, with its number last, and bytes are Bytes.
 * Blocks move, so a reference is one of the adapter's global roots. */
#include "runtime.h"

#include "workloads/handles.h"

typedef void *sc_heap;

/* The primitive behind Array.blit, which no installed header declares. */
value caml_array_blit(value source, value from, value target, value to, value count);

static inline sc_heap sc_heap_of(void *context)
{
    return context;
}

static inline bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap, (void)form, (void)feature;
    return true;
}

static inline sc_ref native_root(value object)
{
    sc_ref ref = sc_claim_handle();
    registers[ref] = object;
    return ref;
}

static inline bool native_is_small(struct sc_form form)
{
    return form.slots + form.is_numbered <= Max_young_wosize;
}

static inline sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number)
{
    (void)heap;
    mlsize_t fields = form.slots + form.is_numbered;
    value block = native_is_small(form) ? caml_alloc_small(fields, 0) : caml_alloc(fields, 0);
    for (uint32_t slot = 0; native_is_small(form) && slot < form.slots; slot++)
        Field(block, slot) = Val_unit;
    if (form.is_numbered)
        Field(block, form.slots) = Val_long(number);
    return native_root(block);
}

static inline uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return (uint32_t)Long_val(Field(registers[object], form.slots));
}

static inline sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    (void)heap;
    value string = caml_alloc_string(bytes);
    sc_payload_fill(Bytes_val(string), bytes, number);
    return native_root(string);
}

static inline bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                        uint32_t number)
{
    (void)heap;
    return sc_payload_matches(Bytes_val(registers[object]), bytes, number);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    (void)heap;
    return native_root(caml_alloc_string(bytes));
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap;
    return Bytes_val(registers[buffer]);
}

static inline sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)heap, (void)form;
    value child = Field(registers[holder], slot);
    return child == Val_unit ? SC_NO_REF : native_root(child);
}

static inline void sc_heap_release(sc_heap heap, sc_ref object)
{
    (void)heap;
    registers[object] = Val_unit;
    sc_return_handle(object);
}

static inline void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref child)
{
    (void)heap, (void)form;
    caml_modify(&Field(registers[holder], slot), registers[child]);
}

static inline void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                   sc_ref child)
{
    (void)heap, (void)form;
    Field(registers[holder], slot) = registers[child];
}

static inline void sc_heap_init(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                sc_ref child)
{
    (native_is_small(form) ? sc_heap_set_raw : sc_heap_set)(heap, holder, form, slot, child);
}

static inline void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)heap, (void)form;
    caml_array_blit(registers[source], Val_long(first), registers[holder], Val_long(first),
                    Val_long(count));
}
