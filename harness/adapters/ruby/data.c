/* Foreign objects (TypedData), and the buffers that they own. */
#include "cruby.h"

struct data {
    void *buffer;
    size_t reported;
    uint32_t size;
    VALUE slots[];
};

static bool uses_xmalloc;

static void mark_with(const struct data *data, void (*mark)(VALUE))
{
    bool holds_any = false;
    for (uint32_t slot = 0; slot < data->size; slot++) {
        mark(data->slots[slot]);
        holds_any |= !NIL_P(data->slots[slot]);
    }
    if (holds_any)
        cruby_brake_after_holder();
}

static void mark_movable(void *data)
{
    mark_with(data, rb_gc_mark_movable);
}

static void mark_pinned(void *data)
{
    mark_with(data, rb_gc_mark);
}

static void follow_moves(void *pointer)
{
    struct data *data = pointer;
    for (uint32_t slot = 0; slot < data->size; slot++)
        data->slots[slot] = rb_gc_location(data->slots[slot]);
}

static void replace_buffer(struct data *data, size_t bytes, size_t reported)
{
    free(data->buffer);
    data->buffer = bytes ? sc_buffer_new(bytes) : NULL;
    rb_gc_adjust_memory_usage((ssize_t)reported - (ssize_t)data->reported);
    data->reported = reported;
}

static void release(void *data)
{
    replace_buffer(data, 0, 0);
    (uses_xmalloc ? ruby_xfree : free)(data);
}

static VALUE data_class(void)
{
    static VALUE class;
    if (!class) {
        class = cruby_keep(rb_define_class("Foreign", rb_cObject));
        rb_undef_alloc_func(class);
    }
    return class;
}

enum { PROTECTED = RUBY_TYPED_WB_PROTECTED, FREED_AT_ONCE = RUBY_TYPED_FREE_IMMEDIATELY };
#define MOVABLE .dmark = mark_movable, .dfree = release, .dcompact = follow_moves
#define PINNED .dmark = mark_pinned, .dfree = release

static const rb_data_type_t types[] = {
    [CRUBY_DATA] = {"data", {MOVABLE}, .flags = PROTECTED | FREED_AT_ONCE},
    [CRUBY_PINNING_DATA] = {"pinning-data", {PINNED}, .flags = PROTECTED | FREED_AT_ONCE},
    [CRUBY_DEFERRED_DATA] = {"deferred-data", {MOVABLE}, .flags = PROTECTED},
    [CRUBY_UNPROTECTED_DATA] = {"unprotected-data", {MOVABLE}, .flags = FREED_AT_ONCE},
};

VALUE cruby_new_data(enum cruby_data_type which, uint32_t size)
{
    const rb_data_type_t *type = &types[which];
    size_t bytes = sizeof(struct data) + size * sizeof(VALUE);
    VALUE object = uses_xmalloc ? rb_data_typed_object_zalloc(data_class(), bytes, type)
                                : rb_data_typed_object_wrap(data_class(), calloc(1, bytes), type);
    struct data *data = RTYPEDDATA_DATA(object);
    if (!data)
        sc_fatal("no memory for a foreign object");
    sc_may_collect(); /* as an extension may, when it allocates what goes into the struct */
    for (; data->size < size; data->size++)
        data->slots[data->size] = Qnil;
    return object;
}

VALUE *cruby_data_slots(VALUE object)
{
    return ((struct data *)RTYPEDDATA_DATA(object))->slots;
}

static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context;
    replace_buffer(RTYPEDDATA_DATA(cruby_registers[reg]), bytes, reported);
}

void cruby_start_data(struct sc_adapter *adapter)
{
    static const char *const allocators[] = {
        "xmalloc foreign objects' structs come from Ruby's allocator",
        "malloc from the C library's, so that Ruby never looks at the bytes reported", NULL};
    uses_xmalloc = sc_option("structs", allocators) == 0;
    adapter->attach = attach;
}
