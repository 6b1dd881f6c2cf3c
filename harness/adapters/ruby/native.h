/* The benchmarks' view of CRuby: an object is an Array, with its number last, and bytes are a
 * String. References are plain VALUEs, which Ruby finds on the stack. */
#include <ruby.h>

typedef void *sc_heap;
typedef VALUE sc_ref;
#define SC_NO_REF Qnil

static inline sc_heap sc_heap_of(void *context)
{
    return context;
}

static inline bool sc_heap_offers(sc_heap heap, struct sc_form form, enum sc_heap_feature feature)
{
    (void)heap, (void)form, (void)feature;
    return true;
}

static inline VALUE *cruby_element(VALUE array, uint32_t index)
{
    return (VALUE *)&RARRAY_AREF(array, index);
}

static inline sc_ref sc_heap_new(sc_heap heap, struct sc_form form, uint32_t number)
{
    (void)heap;
    long length = (long)form.slots + form.is_numbered;
    VALUE array = rb_ary_new_capa(length);
    /* This fills the rest with nil. rb_ary_resize would double the capacity. */
    rb_ary_store(array, length - 1, form.is_numbered ? LONG2FIX(number) : Qnil);
    return array;
}

static inline uint32_t sc_heap_number(sc_heap heap, sc_ref object, struct sc_form form)
{
    (void)heap;
    return (uint32_t)FIX2LONG(*cruby_element(object, form.slots));
}

static inline sc_ref sc_heap_new_bytes(sc_heap heap, uint32_t bytes, uint32_t number)
{
    (void)heap;
    VALUE string = rb_str_new(NULL, bytes);
    sc_payload_fill(RSTRING_PTR(string), bytes, number);
    return string;
}

static inline bool sc_heap_bytes_intact(sc_heap heap, sc_ref object, uint32_t bytes,
                                        uint32_t number)
{
    (void)heap;
    return sc_payload_matches(RSTRING_PTR(object), bytes, number);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap heap, uint32_t bytes)
{
    (void)heap;
    return rb_str_new(NULL, bytes);
}

static inline void *sc_heap_buffer_bytes(sc_heap heap, sc_ref buffer)
{
    (void)heap;
    return RSTRING_PTR(buffer);
}

static inline sc_ref sc_heap_get(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)heap, (void)form;
    return *cruby_element(holder, slot);
}

/* Until here the compiler must keep the VALUE itself, and not only a pointer to its elements. */
static inline void sc_heap_release(sc_heap heap, sc_ref object)
{
    (void)heap;
    __asm__ volatile("" : : "g"(object));
}

static inline void sc_heap_set(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    (void)heap, (void)form;
    RB_OBJ_WRITE(holder, cruby_element(holder, slot), value);
}

#define sc_heap_init sc_heap_set

static inline void sc_heap_set_raw(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot,
                                   sc_ref value)
{
    (void)heap, (void)form;
    *cruby_element(holder, slot) = value;
}

static inline void sc_heap_copy(sc_heap heap, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)heap, (void)form;
    VALUE arguments[] = {LONG2FIX(first), LONG2FIX(count), rb_ary_subseq(source, first, count)};
    rb_funcallv(holder, rb_intern("[]="), 3, arguments);
}
