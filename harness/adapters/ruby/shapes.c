/* The kinds of object: how each is made and read. */
#include "cruby.h"

#include "adapters/support/addresses.h"

enum {
    ANY_SIZE = 1 << 24,
    VARIABLES = 64,
    CALLING_KEYS = 64,
    NARROW_MEMBERS = 3,
    WIDE_MEMBERS = 80,   /* too many for the largest slot, so they live outside the object */
    MOST_FIBERS = 25000, /* Linux allows 65,530 mappings, and a stack with its guard is two */
};

enum {
    DATA = SC_OWNS_BUFFER | SC_FINALIZABLE,
    COMMON = SC_FINALIZABLE | SC_UNPROTECTABLE,
    WEAK_MAP = RUBY_API_VERSION_CODE < 30300 ? SC_UNPROTECTED : 0,
};

/* The first shapes are the foreign objects, one for each cruby_data_type. */
enum shape {
    SHAPE_ARRAY = CRUBY_UNPROTECTED_DATA + 1,
    SHAPE_UNSHARED_ARRAY,
    SHAPE_HASH,
    SHAPE_DEFAULT_HASH,
    SHAPE_KEY_HASH,
    SHAPE_IDENTITY_HASH,
    SHAPE_CALLING_HASH,
    SHAPE_STRUCT,
    SHAPE_WIDE_STRUCT,
    SHAPE_OBJECT,
    SHAPE_CLASS,
    SHAPE_CLOSURE,
    SHAPE_STRING,
    SHAPE_WEAK_MAP,
    SHAPE_WEAK_KEYED_MAP,
    SHAPE_FIBER,
    SHAPE_SET,
    SHAPE_IDENTITY_SET,
    SHAPE_COUNT
};

/* Only these are hashed by identity, and not by their changing contents. */
#define STEADY_KEYS "data object class"

static const struct sc_shape shapes[SHAPE_COUNT + 1] = {
    [CRUBY_DATA] = {"data", ANY_SIZE, .flags = DATA | SC_UNPROTECTABLE},
    [CRUBY_PINNING_DATA] = {"pinning-data", 8, .flags = DATA},
    [CRUBY_DEFERRED_DATA] = {"deferred-data", 8, .flags = DATA},
    [CRUBY_UNPROTECTED_DATA] = {"unprotected-data", ANY_SIZE, .flags = DATA | SC_UNPROTECTED},
    [SHAPE_ARRAY] = {"array", ANY_SIZE, .flags = COMMON},
    /* No path makes this one share its elements, so writing through its pointer is allowed. */
    [SHAPE_UNSHARED_ARRAY] = {"unshared-array", ANY_SIZE, .flags = COMMON},
    [SHAPE_HASH] = {"hash", ANY_SIZE, .flags = COMMON},
    [SHAPE_DEFAULT_HASH] = {"default-hash", .named = {{.name = "default"}}},
    [SHAPE_KEY_HASH] = {"key-hash", .named = {{"key", .accepts = STEADY_KEYS}}},
    [SHAPE_IDENTITY_HASH] = {"identity-hash", .named = {{.name = "key"}}},
    [SHAPE_CALLING_HASH] = {"calling-hash", CALLING_KEYS, .flags = COMMON},
    [SHAPE_STRUCT] = {"struct", NARROW_MEMBERS, NARROW_MEMBERS, .flags = COMMON},
    [SHAPE_WIDE_STRUCT] = {"wide-struct", WIDE_MEMBERS, .min_elements = WIDE_MEMBERS},
    [SHAPE_OBJECT] = {"object", VARIABLES, .flags = COMMON},
    [SHAPE_CLASS] = {"class", VARIABLES,
                     .named = {{.name = "class-variable"}, {.name = "constant"}}},
    [SHAPE_CLOSURE] = {"closure", .flags = SC_FINALIZABLE, .named = {{.name = "captured"}}},
    [SHAPE_STRING] = {"string", .flags = SC_PAYLOAD | COMMON, .named = {{.name = "variable"}}},
    [SHAPE_WEAK_MAP] = {"weak-map", ANY_SIZE, .strength = SC_WEAK, .flags = WEAK_MAP},
    [SHAPE_WEAK_KEYED_MAP] = {"weak-keyed-map", .flags = WEAK_MAP,
                              .named = {{"weak-key", .strength = SC_WEAK}}},
    [SHAPE_FIBER] = {"fiber", .flags = SC_COROUTINE | SC_THREAD_BOUND | SC_UNPROTECTED,
                     .max_objects = MOST_FIBERS},
    [SHAPE_SET] = {CRUBY_HAS_SETS ? "set" : NULL, .named = {{"member", .accepts = STEADY_KEYS}}},
    [SHAPE_IDENTITY_SET] = {"identity-set", .named = {{.name = "member"}}},
};

static VALUE narrow_struct, wide_struct, weak_map_class;
static ID variable_names[VARIABLES];

ID cruby_variable_name(int32_t slot)
{
    return variable_names[slot < 0 ? 0 : slot];
}

/* ---- Allocation ---- */

static VALUE new_string(const struct sc_allocation *allocation)
{
    VALUE string = rb_str_new(NULL, allocation->payload_bytes);
    sc_payload_fill(RSTRING_PTR(string), allocation->payload_bytes, allocation->id);
    return string;
}

static VALUE new_calling_hash(uint32_t size)
{
    VALUE hash = rb_hash_new();
    for (uint32_t slot = 0; slot < size; slot++)
        rb_hash_aset(hash, cruby_new_key((int32_t)slot), Qnil);
    return hash;
}

static VALUE new_set(void)
{
    return rb_class_new_instance(0, NULL, rb_path2class("Set"));
}

static VALUE new_object(const struct sc_allocation *allocation)
{
    switch (allocation->shape) {
    case SHAPE_ARRAY:
    case SHAPE_UNSHARED_ARRAY:
        return rb_ary_resize(rb_ary_new_capa(allocation->elements), allocation->elements);
    case SHAPE_HASH:
    case SHAPE_DEFAULT_HASH:
    case SHAPE_KEY_HASH:
        return rb_hash_new();
    case SHAPE_IDENTITY_HASH:
        return rb_funcall(rb_hash_new(), rb_intern("compare_by_identity"), 0);
    case SHAPE_CALLING_HASH:
        return new_calling_hash(allocation->elements);
    case SHAPE_SET:
        return new_set();
    case SHAPE_IDENTITY_SET:
        return rb_funcall(new_set(), rb_intern("compare_by_identity"), 0);
    case SHAPE_STRUCT:
        return rb_class_new_instance(0, NULL, narrow_struct);
    case SHAPE_WIDE_STRUCT:
        return rb_class_new_instance(0, NULL, wide_struct);
    case SHAPE_OBJECT:
        return rb_obj_alloc(rb_cObject);
    case SHAPE_CLASS:
        return rb_class_new_instance(0, NULL, rb_cClass);
    case SHAPE_CLOSURE:
        return rb_funcall(cruby_helpers, rb_intern("closure"), 0);
    case SHAPE_STRING:
        return new_string(allocation);
    case SHAPE_WEAK_MAP:
    case SHAPE_WEAK_KEYED_MAP:
        return rb_class_new_instance(0, NULL, weak_map_class);
    case SHAPE_FIBER:
        return cruby_new_fiber();
    default:
        return cruby_new_data(allocation->shape, allocation->elements);
    }
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    cruby_registers[allocation->to] = new_object(allocation);
    sc_address_add(cruby_registers[allocation->to], allocation->id, 0);
    /* As the interpreter does after each C method. Deferred frees run nowhere else. */
    rb_thread_check_ints();
    return true;
}

/* ---- Reading ---- */

/* The key has to be found by its hash too, which a move must not change. */
static VALUE read_key(VALUE holder)
{
    VALUE key = CRUBY_SEND(holder, "key", Qtrue);
    return rb_hash_lookup(holder, key) == Qtrue ? key : Qnil;
}

static VALUE read_member(VALUE holder)
{
    VALUE member = rb_funcall(holder, rb_intern("first"), 0);
    return RTEST(CRUBY_SEND(holder, "include?", member)) ? member : Qnil;
}

static VALUE read_class(VALUE holder, int32_t slot)
{
    ID variable = rb_intern("@@held"), constant = rb_intern("Held");
    if (slot == SC_NAMED_SLOT(0))
        return RTEST(rb_cvar_defined(holder, variable)) ? rb_cvar_get(holder, variable) : Qnil;
    if (slot == SC_NAMED_SLOT(1))
        return rb_const_defined_at(holder, constant) ? rb_const_get_at(holder, constant) : Qnil;
    return rb_attr_get(holder, cruby_variable_name(slot));
}

static VALUE read_weak_key(VALUE holder)
{
    VALUE keys = rb_funcall(holder, rb_intern("keys"), 0);
    /* If the map gave a dead key, let it be freed now, so that this load gets the blame. */
    if (RARRAY_LEN(keys) > 0)
        cruby_finish_sweeping();
    return rb_ary_entry(keys, 0);
}

static VALUE read_slot(VALUE holder, unsigned shape, int32_t slot)
{
    switch (shape) {
    case SHAPE_ARRAY:
    case SHAPE_UNSHARED_ARRAY:
        return rb_ary_entry(holder, slot);
    case SHAPE_HASH:
        return rb_hash_lookup(holder, INT2FIX(slot));
    case SHAPE_DEFAULT_HASH:
        return rb_hash_aref(holder, INT2FIX(slot));
    case SHAPE_KEY_HASH:
    case SHAPE_IDENTITY_HASH:
        return read_key(holder);
    case SHAPE_CALLING_HASH:
        return rb_hash_lookup(holder, cruby_new_key(slot));
    case SHAPE_SET:
    case SHAPE_IDENTITY_SET:
        return read_member(holder);
    case SHAPE_STRUCT:
    case SHAPE_WIDE_STRUCT:
        return rb_struct_aref(holder, INT2FIX(slot));
    case SHAPE_OBJECT:
    case SHAPE_STRING:
        return rb_attr_get(holder, cruby_variable_name(slot));
    case SHAPE_CLASS:
        return read_class(holder, slot);
    case SHAPE_CLOSURE:
        return rb_proc_call_with_block(holder, 2, (VALUE[]){Qfalse, Qnil}, Qnil);
    case SHAPE_WEAK_MAP:
        return CRUBY_SEND(holder, "[]", INT2FIX(slot));
    case SHAPE_WEAK_KEYED_MAP:
        return read_weak_key(holder);
    default:
        return cruby_data_slots(holder)[slot];
    }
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

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    VALUE object = cruby_registers[load->holder];
    if (load->slot != SC_SELF)
        object = read_slot(object, load->shape, load->slot);
    cruby_registers[load->to] = object;
    return NIL_P(object) ? 0 : id_of(object);
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    VALUE string = cruby_registers[reg];
    return RSTRING_LEN(string) == bytes && sc_payload_matches(RSTRING_PTR(string), bytes, id);
}

void cruby_start_shapes(struct sc_adapter *adapter)
{
    narrow_struct = cruby_keep(CRUBY_SEND(cruby_helpers, "struct", INT2FIX(NARROW_MEMBERS)));
    wide_struct = cruby_keep(CRUBY_SEND(cruby_helpers, "struct", INT2FIX(WIDE_MEMBERS)));
    weak_map_class = cruby_keep(rb_path2class("ObjectSpace::WeakMap"));
    for (int slot = 0; slot < VARIABLES; slot++)
        variable_names[slot] = rb_intern_str(rb_sprintf("@v%d", slot));
    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
}
