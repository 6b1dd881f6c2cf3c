/* The benchmarks' view of mruby: an object is an Array, with its number last, and bytes are a
 * String. A reference is one of the adapter's slots in the arena. */
#include "runtime.h"

#include "workloads/handles.h"

typedef int sc_heap; /* the height of the arena between allocations */

static inline sc_heap sc_heap_of(void *context)
{
    (void)context;
    allocator.may_run_out = true;
    collection_report_natively();
    return mrb_gc_arena_save(mrb);
}

static inline bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap, (void)form, (void)feature;
    return true;
}

static inline sc_ref native_root(mrb_value object)
{
    sc_ref ref = sc_claim_handle();
    root_set(ref, object);
    return ref;
}

static inline sc_ref native_root_new(sc_heap heap, mrb_value object)
{
    mrb_gc_arena_restore(mrb, heap);
    collection_report_natively();
    return native_root(object);
}

static inline sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number)
{
    mrb_int length = (mrb_int)form.slots + form.is_numbered;
    mrb_value array = mrb_ary_new_capa(mrb, length);
    for (uint32_t slot = 0; slot < form.slots; slot++)
        RARRAY_PTR(array)[slot] = mrb_nil_value();
    if (form.is_numbered)
        RARRAY_PTR(array)[form.slots] = mrb_fixnum_value(number);
    ARY_SET_LEN(mrb_ary_ptr(array), length);
    return native_root_new(heap, array);
}

static inline uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return (uint32_t)mrb_fixnum(RARRAY_PTR(root_get(object))[form.slots]);
}

static inline sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    mrb_value string = mrb_str_new(mrb, NULL, bytes);
    sc_payload_fill(RSTRING_PTR(string), bytes, number);
    return native_root_new(heap, string);
}

static inline bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                        uint32_t number)
{
    (void)heap;
    return sc_payload_matches(RSTRING_PTR(root_get(object)), bytes, number);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    return native_root_new(heap, mrb_str_new(mrb, NULL, bytes));
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap;
    return RSTRING_PTR(root_get(buffer));
}

static inline sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)heap, (void)form;
    mrb_value child = RARRAY_PTR(root_get(holder))[slot];
    return mrb_nil_p(child) ? SC_NO_REF : native_root(child);
}

static inline void sc_heap_release(sc_heap heap, sc_ref object)
{
    (void)heap;
    root_set(object, mrb_nil_value());
    sc_return_handle(object);
}

static inline void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                   sc_ref value)
{
    (void)heap, (void)form;
    RARRAY_PTR(root_get(holder))[slot] = root_get(value);
}

static inline void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    sc_heap_set_raw(heap, holder, form, slot, value);
    mrb_field_write_barrier_value(mrb, mrb_basic_ptr(root_get(holder)), root_get(value));
}

#define sc_heap_init sc_heap_set

static inline void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)form;
    mrb_value part = mrb_ary_new_from_values(mrb, count, RARRAY_PTR(root_get(source)) + first);
    mrb_ary_splice(mrb, root_get(holder), first, count, part);
    mrb_gc_arena_restore(mrb, heap);
}
