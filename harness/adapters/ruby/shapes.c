/* The kinds of object: how each is made and read. */
#include "cruby.h"

#include "adapters/support/addresses.h"

enum {
    ANY_SIZE = 1 << 24,
    VARIABLES = 64,
    NARROW_MEMBERS = 3,
    WIDE_MEMBERS = 80,   /* too many for the largest slot, so they live outside the object */
    MOST_FIBERS = 25000, /* Linux allows 65,530 mappings, and a stack with its guard is two */
};

static VALUE narrow_struct, wide_struct, weak_map_class;
static ID variable_names[VARIABLES];

ID cruby_variable_name(int32_t slot)
{
    return variable_names[slot < 0 ? 0 : slot];
}

static VALUE new_array(const struct sc_allocation *allocation)
{
    return rb_ary_resize(rb_ary_new_capa(allocation->elements), allocation->elements);
}

static VALUE new_hash(const struct sc_allocation *allocation)
{
    (void)allocation;
    return rb_hash_new();
}

static VALUE new_identity_hash(const struct sc_allocation *allocation)
{
    return rb_funcall(new_hash(allocation), rb_intern("compare_by_identity"), 0);
}

static VALUE new_struct(const struct sc_allocation *allocation)
{
    return rb_class_new_instance(
        0, NULL, allocation->elements == WIDE_MEMBERS ? wide_struct : narrow_struct);
}

static VALUE new_object(const struct sc_allocation *allocation)
{
    (void)allocation;
    return rb_obj_alloc(rb_cObject);
}

static VALUE new_class(const struct sc_allocation *allocation)
{
    (void)allocation;
    return rb_class_new_instance(0, NULL, rb_cClass);
}

static VALUE new_closure(const struct sc_allocation *allocation)
{
    (void)allocation;
    return rb_funcall(cruby_helpers, rb_intern("closure"), 0);
}

static VALUE new_string(const struct sc_allocation *allocation)
{
    VALUE string = rb_str_new(NULL, allocation->payload_bytes);
    sc_payload_fill(RSTRING_PTR(string), allocation->payload_bytes, allocation->id);
    return string;
}

static VALUE new_weak_map(const struct sc_allocation *allocation)
{
    (void)allocation;
    return rb_class_new_instance(0, NULL, weak_map_class);
}

static VALUE read_data(VALUE holder, int32_t slot)
{
    return cruby_data_slots(holder)[slot];
}

static VALUE read_array(VALUE holder, int32_t slot)
{
    return rb_ary_entry(holder, slot);
}

static VALUE read_hash(VALUE holder, int32_t slot)
{
    return rb_hash_lookup(holder, INT2FIX(slot));
}

static VALUE read_default(VALUE holder, int32_t slot)
{
    return rb_hash_aref(holder, INT2FIX(slot));
}

/* The key has to be found by its hash too, which a move must not change. */
static VALUE read_key(VALUE holder, int32_t slot)
{
    (void)slot;
    VALUE key = CRUBY_SEND(holder, "key", Qtrue);
    return rb_hash_lookup(holder, key) == Qtrue ? key : Qnil;
}

static VALUE read_struct(VALUE holder, int32_t slot)
{
    return rb_struct_aref(holder, INT2FIX(slot));
}

static VALUE read_variable(VALUE holder, int32_t slot)
{
    return rb_attr_get(holder, cruby_variable_name(slot));
}

static VALUE read_class(VALUE holder, int32_t slot)
{
    ID variable = rb_intern("@@held"), constant = rb_intern("Held");
    if (slot == SC_NAMED_SLOT(0))
        return RTEST(rb_cvar_defined(holder, variable)) ? rb_cvar_get(holder, variable) : Qnil;
    if (slot == SC_NAMED_SLOT(1))
        return rb_const_defined_at(holder, constant) ? rb_const_get_at(holder, constant) : Qnil;
    return read_variable(holder, slot);
}

static VALUE read_captured(VALUE holder, int32_t slot)
{
    (void)slot;
    return rb_proc_call_with_block(holder, 2, (VALUE[]){Qfalse, Qnil}, Qnil);
}

static VALUE read_weak_map(VALUE holder, int32_t slot)
{
    return CRUBY_SEND(holder, "[]", INT2FIX(slot));
}

static VALUE read_weak_key(VALUE holder, int32_t slot)
{
    (void)slot;
    VALUE keys = rb_funcall(holder, rb_intern("keys"), 0);
    /* If the map gave a dead key, let it be freed now, so that this load gets the blame. */
    if (RARRAY_LEN(keys) > 0)
        cruby_finish_sweeping();
    return rb_ary_entry(keys, 0);
}

enum {
    DATA = SC_OWNS_BUFFER | SC_FINALIZABLE,
    COMMON = SC_FINALIZABLE | SC_UNPROTECTABLE,
    WEAK_MAP = RUBY_API_VERSION_CODE < 30300 ? SC_UNPROTECTED : 0,
};

static const struct kind {
    VALUE (*create)(const struct sc_allocation *allocation);
    VALUE (*read)(VALUE holder, int32_t slot);
    struct sc_shape shape;
} kinds[] = {
    {cruby_new_data, read_data, {"data", ANY_SIZE, .flags = DATA | SC_UNPROTECTABLE}},
    {cruby_new_pinning_data, read_data, {"pinning-data", 8, .flags = DATA}},
    {cruby_new_deferred_data, read_data, {"deferred-data", 8, .flags = DATA}},
    {cruby_new_unprotected_data,
     read_data,
     {"unprotected-data", ANY_SIZE, .flags = DATA | SC_UNPROTECTED}},
    {new_array, read_array, {"array", ANY_SIZE, .flags = COMMON}},
    /* No path makes this one share its elements, so writing through its pointer is allowed. */
    {new_array, read_array, {"unshared-array", ANY_SIZE, .flags = COMMON}},
    {new_hash, read_hash, {"hash", ANY_SIZE, .flags = COMMON}},
    {new_hash, read_default, {"default-hash", .named = {{.name = "default"}}}},
    /* Only these are hashed by identity, and not by their changing contents. */
    {new_hash, read_key, {"key-hash", .named = {{"key", .accepts = "data object class"}}}},
    {new_identity_hash, read_key, {"identity-hash", .named = {{.name = "key"}}}},
    {new_struct, read_struct, {"struct", NARROW_MEMBERS, NARROW_MEMBERS, .flags = COMMON}},
    {new_struct, read_struct, {"wide-struct", WIDE_MEMBERS, .min_elements = WIDE_MEMBERS}},
    {new_object, read_variable, {"object", VARIABLES, .flags = COMMON}},
    {new_class,
     read_class,
     {"class", VARIABLES, .named = {{.name = "class-variable"}, {.name = "constant"}}}},
    {new_closure,
     read_captured,
     {"closure", .flags = SC_FINALIZABLE, .named = {{.name = "captured"}}}},
    {new_string,
     read_variable,
     {"string", .flags = SC_PAYLOAD | COMMON, .named = {{.name = "variable"}}}},
    {new_weak_map, read_weak_map, {"weak-map", ANY_SIZE, .strength = SC_WEAK, .flags = WEAK_MAP}},
    {new_weak_map,
     read_weak_key,
     {"weak-keyed-map", .flags = WEAK_MAP, .named = {{"weak-key", .strength = SC_WEAK}}}},
    {cruby_new_fiber,
     NULL,
     {"fiber", .flags = SC_COROUTINE | SC_UNPROTECTED, .max_objects = MOST_FIBERS}},
};
enum { KINDS = sizeof kinds / sizeof *kinds };

const struct sc_shape *cruby_start_shapes(void)
{
    static struct sc_shape shapes[KINDS + 1];
    narrow_struct = cruby_keep(CRUBY_SEND(cruby_helpers, "struct", INT2FIX(NARROW_MEMBERS)));
    wide_struct = cruby_keep(CRUBY_SEND(cruby_helpers, "struct", INT2FIX(WIDE_MEMBERS)));
    weak_map_class = cruby_keep(rb_path2class("ObjectSpace::WeakMap"));
    for (int slot = 0; slot < VARIABLES; slot++)
        variable_names[slot] = rb_intern_str(rb_sprintf("@v%d", slot));
    for (unsigned kind = 0; kind < KINDS; kind++)
        shapes[kind] = kinds[kind].shape;
    return shapes;
}

bool cruby_allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    cruby_registers[allocation->to] = kinds[allocation->shape].create(allocation);
    sc_address_add(cruby_registers[allocation->to], allocation->id, 0);
    /* As the interpreter does after each C method. Deferred frees run nowhere else. */
    rb_thread_check_ints();
    return true;
}

/* The table is believed only if the slot agrees. A zeroed word is `false`, and so not empty. */
static sc_id id_of(VALUE object)
{
    sc_id id = RB_SPECIAL_CONST_P(object) ? UINT32_MAX : sc_address_id(object);
    if (id == UINT32_MAX)
        return id;
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    return type == RUBY_T_NONE || type == RUBY_T_ZOMBIE || type == RUBY_T_MOVED ? UINT32_MAX : id;
}

sc_id cruby_load(void *context, const struct sc_load *load)
{
    (void)context;
    VALUE object = cruby_registers[load->holder];
    if (load->slot != SC_SELF)
        object = kinds[load->shape].read(object, load->slot);
    cruby_registers[load->to] = object;
    return NIL_P(object) ? 0 : id_of(object);
}

bool cruby_payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    VALUE string = cruby_registers[reg];
    return RSTRING_LEN(string) == bytes && sc_payload_matches(RSTRING_PTR(string), bytes, id);
}
