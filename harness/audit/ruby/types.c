#include "audit/ruby/types.h"

#include "audit/support/budget.h"
#include "audit/support/copy.h"
#include "audit/support/table.h"

#define CALLER __builtin_return_address(0)

_Thread_local struct type *last_type_made;
static SC_ARRAY(struct type *) types;
static struct audit_table by_key;

/* Untyped objects are told apart by their functions and their class. */
static uintptr_t key_of(VALUE object, const struct data *data)
{
    if (data->type)
        return (uintptr_t)data->type;
    VALUE class = word_of(object, 1) ? ruby.rb_class_real(word_of(object, 1)) : 0;
    uintptr_t key = audit_pair((uintptr_t)data->mark, (uintptr_t)data->free);
    /* By name, since a class may move. */
    for (const char *c = name_of_module(class); *c; c++)
        key = key * 33 + (unsigned char)*c;
    return key | 1;
}

struct type *type_of(VALUE value)
{
    if (!is_kind(value, T_DATA))
        return NULL;
    struct data data = data_of(value);
    return audit_table_get(&by_key, key_of(value, &data));
}

/* A subclass that inherits an extension's allocator has the same struct. Under one name, the
 * struct's mistakes are told once. */
static const char *base_name_of(VALUE object)
{
    VALUE class = word_of(object, 1) ? ruby.rb_class_real(word_of(object, 1)) : 0;
    void *allocator = is_kind(class, T_CLASS) ? ruby.rb_get_alloc_func(class) : NULL;
    if (!allocator || audit_module_has(&ruby.module, allocator))
        return class_name_of(object);
    VALUE parent;
    while (is_kind(parent = ruby.rb_class_superclass(class), T_CLASS) &&
           ruby.rb_get_alloc_func(parent) == allocator)
        class = parent;
    return name_of_module(class);
}

static struct type *add_type(VALUE object, const void *caller)
{
    struct data data = data_of(object);
    const struct method *method = audit_thread.method;
    struct extension *extension = extension_at(data.type ? (void *)data.type : (void *)data.free);
    extension = extension ? extension : extension_at(caller);
    if (!extension && !method)
        return NULL;

    struct type *type = audit_new(sizeof *type);
    *type = (struct type){
        .extension = extension ? extension : method->extension,
        .class_name = audit_format("%s", class_name_of(object)),
        .functions = {data.mark, data.free, data.compact, data.type ? data.type->size : NULL},
        .is_protected = data.type && data.type->flags & TYPE_IS_PROTECTED,
    };
    type->name =
        audit_format("%s", data.type && data.type->name ? data.type->name : base_name_of(object));
    audit_table_put(&by_key, key_of(object, &data), type);
    sc_push(&types, type);
    return type;
}

struct audit_block *block_of(VALUE object, struct type *type)
{
    struct data data = data_of(object);
    struct audit_block *block = audit_block_at(data.start);
    if (data.is_embedded && (!block || block->type != type)) { /* the object has moved here */
        size_t room = ruby.rb_gc_obj_slot_size(object) - DATA_OFFSET;
        audit_note_block(data.start, type->embedded_bytes < room ? type->embedded_bytes : room,
                         AUDIT_EMBEDDED, NULL);
        block = audit_block_at(data.start);
        block->method = NULL;
    }
    if (!block || block->storage == AUDIT_STATIC)
        return NULL;
    if (!block->type)
        block->type = type;
    return block;
}

bool is_current(const struct audit_block *block)
{
    if (block->storage != AUDIT_EMBEDDED)
        return true;
    VALUE object = (VALUE)block->start - DATA_OFFSET;
    return is_object(object) && type_of(object) == block->type && data_of(object).is_embedded &&
           block->bytes <= ruby.rb_gc_obj_slot_size(object) - DATA_OFFSET;
}

struct audit_finding finding_about(const struct type *type, enum audit_kind kind)
{
    return (struct audit_finding){.kind = kind,
                                  .extension = type->extension->name,
                                  .class_name = type->class_name,
                                  .type = type->name};
}

/* ---- Counts ---- */

static void record_count(struct type *type)
{
    if (type->objects > type->recorded_objects && !audit_is_copy)
        audit_record_type(type->extension->name, type->name, type->is_protected,
                          type->objects - type->recorded_objects);
    type->recorded_objects = type->objects;
}

void record_type_counts(void)
{
    SC_EACH (type, &types)
        record_count(*type);
}

void drop_type_counts(void)
{
    SC_EACH (type, &types)
        (*type)->recorded_objects = (*type)->objects;
}

/* ---- New objects ---- */

/* `bytes` is the size of the struct if Ruby allocated it, and otherwise zero. */
static VALUE note_object(VALUE object, size_t bytes, const void *caller)
{
    if (!is_main_ractor())
        return object;
    struct type *type = type_of(object);
    if (!type && !(type = add_type(object, caller)))
        return object;
    last_type_made = type;
    if (audit_is_sampled(++type->objects))
        record_count(type);

    struct data data = data_of(object);
    if (data.is_embedded)
        type->embedded_bytes = bytes;
    audit_lock_blocks();
    if (bytes) {
        audit_note_block(data.start, bytes, data.is_embedded ? AUDIT_EMBEDDED : AUDIT_MANAGED,
                         caller);
        audit_block_at(data.start)->type = type;
    }
    block_of(object, type);
    audit_unlock_blocks();
    return object;
}

static VALUE hook_wrap(VALUE class, void *data, data_function *mark, data_function *free)
{
    return note_object(ruby.rb_data_object_wrap(class, data, mark, free), 0, CALLER);
}

static VALUE hook_zalloc(VALUE class, size_t bytes, data_function *mark, data_function *free)
{
    return note_object(ruby.rb_data_object_zalloc(class, bytes, mark, free), bytes, CALLER);
}

static VALUE hook_typed_wrap(VALUE class, void *data, const struct data_type *type)
{
    return note_object(ruby.rb_data_typed_object_wrap(class, data, type), 0, CALLER);
}

static VALUE hook_typed_zalloc(VALUE class, size_t bytes, const struct data_type *type)
{
    return note_object(ruby.rb_data_typed_object_zalloc(class, bytes, type), bytes, CALLER);
}

const struct audit_hook object_hooks[] = {
    {"rb_data_object_wrap", hook_wrap},
    {"rb_data_object_zalloc", hook_zalloc},
    {"rb_data_typed_object_wrap", hook_typed_wrap},
    {"rb_data_typed_object_zalloc", hook_typed_zalloc},
    {0},
};

/* ---- Ruby's allocator ---- */

static void *hook_xmalloc(size_t bytes)
{
    return audit_note_fresh_block(ruby.ruby_xmalloc(bytes), bytes, AUDIT_MANAGED, CALLER);
}

static void *hook_xmalloc2(size_t count, size_t bytes)
{
    return audit_note_fresh_block(ruby.ruby_xmalloc2(count, bytes), count * bytes, AUDIT_MANAGED,
                                  CALLER);
}

static void *hook_xcalloc(size_t count, size_t bytes)
{
    return audit_note_block(ruby.ruby_xcalloc(count, bytes), count * bytes, AUDIT_MANAGED, CALLER);
}

static void *hook_xrealloc(void *start, size_t bytes)
{
    return (start ? audit_note_resized_block : audit_note_fresh_block)(
        ruby.ruby_xrealloc(start, bytes), bytes, AUDIT_MANAGED, CALLER);
}

static void *hook_xrealloc2(void *start, size_t count, size_t bytes)
{
    return (start ? audit_note_resized_block : audit_note_fresh_block)(
        ruby.ruby_xrealloc2(start, count, bytes), count * bytes, AUDIT_MANAGED, CALLER);
}

const struct audit_hook managed_allocation_hooks[] = {
    {"ruby_xmalloc", hook_xmalloc},     {"ruby_xmalloc2", hook_xmalloc2},
    {"ruby_xcalloc", hook_xcalloc},     {"ruby_xrealloc", hook_xrealloc},
    {"ruby_xrealloc2", hook_xrealloc2}, {0},
};
