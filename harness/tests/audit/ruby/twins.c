/* An extension with each mistake that the audit finds. With IS_RIGHT=1 it is their right twins. */
#include <ruby.h>

#include <stdlib.h>
#include <string.h>

struct library *library_open(void (*callback)(void *), void *context);
void library_call(const struct library *library);

struct box {
    long number;
    VALUE value;
    struct cell {
        long number;
        VALUE value;
    } * cell;
    void *memory;
    st_table *table;
};

enum { HEAVY_BYTES = 256 << 10 };

static struct box *box_of(VALUE self)
{
#ifdef TYPED_DATA_EMBEDDED
    if (RTYPEDDATA_P(self))
        return RTYPEDDATA_GET_DATA(self);
#endif
    return DATA_PTR(self);
}

static void mark_value(void *data)
{
    rb_gc_mark(((struct box *)data)->value);
}

static void mark_movable(void *data)
{
    rb_gc_mark_movable(((struct box *)data)->value);
}

static void update_value(void *data)
{
    struct box *box = data;
    box->value = rb_gc_location(box->value);
}

static void mark_cell(void *data)
{
    const struct box *box = data;
    if (box->cell)
        rb_gc_mark(box->cell->value);
}

static void mark_table(void *data)
{
    const struct box *box = data;
    if (IS_RIGHT)
        rb_mark_hash(box->table);
    else
        rb_mark_set(box->table);
}

static void mark_movable_table(void *data)
{
    rb_mark_tbl_no_pin(((struct box *)data)->table);
}

static void update_table(void *data)
{
    rb_gc_update_tbl_refs(((struct box *)data)->table);
}

static void free_box(void *data)
{
    struct box *box = data;
    xfree(box->cell);
    free(box->memory);
    if (box->table)
        st_free_table(box->table);
    if (box->number)
        rb_gc_adjust_memory_usage(-box->number);
    xfree(box);
}

#define IF_RIGHT(function) (IS_RIGHT ? (function) : NULL)
#define DEFINE_TYPE(name, type_flags, ...)                                                         \
    static const rb_data_type_t name##_type = {#name, {__VA_ARGS__}, .flags = (type_flags)};       \
    static VALUE allocate_##name(VALUE class)                                                      \
    {                                                                                              \
        return rb_data_typed_object_zalloc(class, sizeof(struct box), &name##_type);               \
    }
#define PROTECTED RUBY_TYPED_WB_PROTECTED

DEFINE_TYPE(barrier, PROTECTED, .dmark = mark_value, .dfree = free_box)
DEFINE_TYPE(elsewhere, PROTECTED, .dmark = mark_value, .dfree = free_box)
DEFINE_TYPE(argument, PROTECTED, .dmark = mark_value, .dfree = free_box)
DEFINE_TYPE(raising, PROTECTED, .dmark = mark_value, .dfree = free_box)
DEFINE_TYPE(yielding, PROTECTED, .dmark = mark_value, .dfree = free_box)
DEFINE_TYPE(unmarked, 0, .dmark = IF_RIGHT(mark_value), .dfree = free_box)
DEFINE_TYPE(owner, 0, .dmark = IF_RIGHT(mark_cell), .dfree = free_box)
DEFINE_TYPE(movable, 0, .dmark = mark_movable, .dfree = free_box,
            .dcompact = IF_RIGHT(update_value))
DEFINE_TYPE(updated, 0, .dmark = IF_RIGHT(mark_movable), .dfree = free_box,
            .dcompact = update_value)
DEFINE_TYPE(client, 0, .dmark = IS_RIGHT ? mark_value : mark_movable, .dfree = free_box,
            .dcompact = update_value)
DEFINE_TYPE(table, 0, .dmark = mark_table, .dfree = free_box)
DEFINE_TYPE(moving_table, 0, .dmark = mark_movable_table, .dfree = free_box,
            .dcompact = IF_RIGHT(update_table))
DEFINE_TYPE(heavy, 0, .dfree = free_box)

static VALUE allocate_untyped(VALUE class)
{
    return rb_data_object_zalloc(class, sizeof(struct box), IF_RIGHT(mark_value), free_box);
}

#ifdef TYPED_DATA_EMBEDDED
#define EMBEDDED (RUBY_TYPED_EMBEDDABLE | RUBY_TYPED_FREE_IMMEDIATELY)
RUBY_REFERENCES(offsets) = {RUBY_REF_EDGE(struct box, value), RUBY_REF_END};
DEFINE_TYPE(embedded, EMBEDDED, .dmark = IF_RIGHT(mark_value), .dfree = RUBY_DEFAULT_FREE)
DEFINE_TYPE(declared, EMBEDDED | PROTECTED | RUBY_TYPED_DECL_MARKING,
            .dmark = RUBY_REFS_LIST_PTR(offsets), .dfree = RUBY_DEFAULT_FREE)
#endif

/* ---- Barriers ---- */

static VALUE store(VALUE self, VALUE value)
{
    if (IS_RIGHT)
        RB_OBJ_WRITE(self, &box_of(self)->value, value);
    else
        box_of(self)->value = value;
    return Qnil;
}

static VALUE store_for(VALUE self, VALUE value, VALUE other)
{
    RB_OBJ_WRITE(IS_RIGHT ? self : other, &box_of(self)->value, value);
    return Qnil;
}

static VALUE store_into(int count, VALUE *arguments, VALUE self)
{
    (void)count, (void)self;
    return store(arguments[0], arguments[1]);
}

static VALUE store_and_raise(VALUE self, VALUE value)
{
    store(self, value);
    rb_raise(rb_eIOError, "after the store");
}

static VALUE store_yielded(VALUE self)
{
    return store(self, rb_yield(Qnil));
}

/* ---- Marks and updates ---- */

static VALUE describe(VALUE self)
{
    return rb_inspect(box_of(self)->value);
}

static VALUE fetch(VALUE self)
{
    return box_of(self)->value;
}

static VALUE store_in_cell(VALUE self, VALUE value)
{
    box_of(self)->cell = ALLOC(struct cell);
    box_of(self)->cell->value = value;
    return Qnil;
}

static VALUE describe_cell(VALUE self)
{
    return rb_inspect(box_of(self)->cell->value);
}

static VALUE remembered = Qnil;

static VALUE remember(VALUE self, VALUE value)
{
    remembered = value;
    return self;
}

static VALUE recall(VALUE self)
{
    (void)self;
    return rb_inspect(remembered);
}

static VALUE looked_up;

static VALUE make_record(VALUE self)
{
    (void)self;
    return rb_class_new_instance(0, NULL, looked_up);
}

static void call_back(void *context)
{
    rb_funcall((VALUE)context, rb_intern("call"), 0);
}

static VALUE subscribe(VALUE self, VALUE callable)
{
    box_of(self)->value = callable;
    box_of(self)->memory = library_open(call_back, (void *)callable);
    return Qnil;
}

static VALUE notify(VALUE self)
{
    library_call(box_of(self)->memory);
    return Qnil;
}

/* ---- Tables ---- */

/* The table outgrows its first array. */
static VALUE enter(VALUE self, VALUE value)
{
    st_table *table = box_of(self)->table = st_init_numtable();
    for (int i = 0; i < 20; i++)
        st_insert(table, INT2FIX(i), i < 19 ? Qnil : value);
    return Qnil;
}

static VALUE look_up(VALUE self)
{
    st_data_t value = Qnil;
    st_lookup(box_of(self)->table, INT2FIX(19), &value);
    return value;
}

static st_table *names;

static void mark_names(void *table)
{
    rb_mark_set(table);
}

static const rb_data_type_t names_type = {.wrap_struct_name = "names",
                                          .function.dmark = mark_names};

static VALUE add_name(VALUE self, VALUE name)
{
    st_insert(names, name, 1);
    return self;
}

static VALUE first_name(VALUE self)
{
    st_data_t name = Qnil;
    st_keys(names, &name, 1);
    return rb_ary_new_from_args(2, self, rb_inspect(name));
}

/* ---- Inside a call ---- */

enum { ITEMS = 16 };

static VALUE join_items(VALUE self)
{
    VALUE *items = ALLOC_N(VALUE, ITEMS), keeper = rb_ary_new(), text = rb_str_new(NULL, 0);
    for (int i = 0; i < ITEMS; i++) {
        items[i] = rb_sprintf("%d", i);
        if (IS_RIGHT)
            rb_ary_push(keeper, items[i]);
    }
    for (int i = 0; i < ITEMS; i++)
        rb_str_append(text, items[i]);
    RB_GC_GUARD(keeper);
    xfree(items);
    (void)self;
    return text;
}

static VALUE count_letters(VALUE self, VALUE text)
{
    long count = 0;
    const char *letters[ITEMS];
    VALUE keeper = rb_ary_new();
    for (int i = 0; i < ITEMS; i++) {
        VALUE upper = rb_funcall(text, rb_intern("upcase"), 0);
        letters[i] = RSTRING_PTR(upper);
        if (IS_RIGHT)
            rb_ary_push(keeper, upper);
    }
    for (int i = 0; i < ITEMS; i++)
        count += (long)strlen(letters[i]);
    RB_GC_GUARD(keeper);
    (void)self;
    return LONG2NUM(count);
}

/* ---- Memory ---- */

static VALUE fill(VALUE self)
{
    box_of(self)->memory = malloc(HEAVY_BYTES);
    if (IS_RIGHT)
        rb_gc_adjust_memory_usage(box_of(self)->number = HEAVY_BYTES);
    return self;
}

static VALUE define_box(VALUE module, const char *name, rb_alloc_func_t allocate)
{
    VALUE class = rb_define_class_under(module, name, rb_cObject);
    rb_define_alloc_func(class, allocate);
    return class;
}

void Init_twins(void)
{
    VALUE twins = rb_define_module("Twins");
    rb_define_method(define_box(twins, "Barrier", allocate_barrier), "put", store, 1);
    rb_define_method(define_box(twins, "Elsewhere", allocate_elsewhere), "put", store_for, 2);
    define_box(twins, "Argument", allocate_argument);
    rb_define_module_function(twins, "put_into", store_into, -1);
    rb_define_method(define_box(twins, "Raising", allocate_raising), "put", store_and_raise, 1);
    rb_define_method(define_box(twins, "Yielding", allocate_yielding), "put", store_yielded, 0);

    VALUE class = define_box(twins, "Unmarked", allocate_unmarked);
    rb_define_private_method(class, "initialize", store, 1);
    rb_define_method(class, "describe", describe, 0);
    class = define_box(twins, "Untyped", allocate_untyped);
    rb_define_method(class, "set", store, 1);
    rb_define_method(class, "get", describe, 0);
    class = define_box(twins, "Owner", allocate_owner);
    rb_define_method(class, "put", store_in_cell, 1);
    rb_define_method(class, "describe", describe_cell, 0);
    class = define_box(twins, "Movable", allocate_movable);
    rb_define_method(class, "hold", store, 1);
    rb_define_method(class, "fetch", fetch, 0);
    class = define_box(twins, "Updated", allocate_updated);
    rb_define_method(class, "keep", store, 1);
    rb_define_method(class, "show", describe, 0);
    class = define_box(twins, "Client", allocate_client);
    rb_define_method(class, "subscribe", subscribe, 1);
    rb_define_method(class, "notify", notify, 0);

    if (IS_RIGHT)
        rb_gc_register_address(&remembered);
    rb_define_singleton_method(twins, "remember", remember, 1);
    rb_define_method(rb_singleton_class(twins), "recall", recall, 0);

    if (IS_RIGHT)
        rb_gc_register_address(&looked_up);
    looked_up = rb_path2class("Record");
    rb_define_singleton_method(twins, "make_record", make_record, 0);

    class = define_box(twins, "Table", allocate_table);
    rb_define_method(class, "enter", enter, 1);
    rb_define_method(class, "look_up", look_up, 0);
    class = define_box(twins, "MovingTable", allocate_moving_table);
    rb_define_method(class, "add", enter, 1);
    rb_define_method(class, "find", look_up, 0);
    names = st_init_numtable();
    if (IS_RIGHT)
        rb_gc_register_mark_object(rb_data_typed_object_wrap(0, names, &names_type));
    rb_define_singleton_method(twins, "add_name", add_name, 1);
    rb_define_singleton_method(twins, "first_name", first_name, 0);

    rb_define_module_function(twins, "join_items", join_items, 0);
    rb_define_module_function(twins, "count_letters", count_letters, 1);
    rb_define_method(define_box(twins, "Heavy", allocate_heavy), "fill", fill, 0);

#ifdef TYPED_DATA_EMBEDDED
    class = define_box(twins, "Embedded", allocate_embedded);
    rb_define_method(class, "embed", store, 1);
    rb_define_method(class, "read", describe, 0);
    rb_define_method(define_box(twins, "Declared", allocate_declared), "declare", store, 1);
#endif
}
