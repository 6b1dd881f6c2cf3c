/* The kinds of object: making them and reading them. */
#include "runtime.h"

#include <mruby/class.h>
#include <stdio.h>
#include <stdlib.h>

enum { MANY = 1 << 24 };

/* The references to one block's code are counted in 16 bits. */
enum { MOST_BLOCKS = 65000 };

static const struct sc_shape shape_list[SHAPE_COUNT + 1] = {
    [SHAPE_ARRAY] = {"array", .max_elements = MANY},
    [SHAPE_HASH] = {"hash", .max_elements = MANY},
    /* Other keys would be hashed by their contents. */
    [SHAPE_KEYED_HASH] = {"keyed-hash", .named = {{"key", SC_STRONG, "object data"},
                                                  {"default", SC_STRONG, NULL}}},
    [SHAPE_OBJECT] = {"object", .max_elements = MOST_VARIABLES},
    [SHAPE_STRUCT] = {"struct", .max_elements = 3, .min_elements = 3},
    [SHAPE_STRING] = {"string", .flags = SC_PAYLOAD},
    [SHAPE_DATA] = {"data", MOST_VARIABLES, .flags = SC_OWNS_BUFFER | SC_FINALIZABLE},
    /* Its elements are class variables. A module in a constant would point back at its holder. */
    [SHAPE_MODULE] = {"module", MOST_VARIABLES,
                      .named = {{"constant", SC_STRONG, "array hash object struct string data"}}},
    [SHAPE_CLOSURE] = {"closure", .max_elements = 3, .min_elements = 3,
                       .max_objects = MOST_BLOCKS / 2},
    /* Its variables still live in the frame of a suspended fiber. */
    [SHAPE_OPEN_CLOSURE] = {"open-closure", .max_elements = 3, .min_elements = 3,
                            .max_objects = MOST_BLOCKS / 2},
    [SHAPE_C_CLOSURE] = {"c-closure", .max_elements = 255, .min_elements = 1},
    [SHAPE_FIBER] = {"fiber", .flags = SC_COROUTINE, .max_objects = MOST_BLOCKS},
};

struct shape_names shape_names;
static struct RClass *object_class, *struct_class, *data_class;

/* ---- Data objects ---- */

struct data {
    void *buffer;
    sc_id to_finalize;
};

static void free_data(mrb_state *state, void *pointer)
{
    (void)state;
    struct data *data = pointer;
    if (data->to_finalize)
        sc_finalized(data->to_finalize);
    free(data->buffer);
    free(data);
}

static mrb_value new_data(void)
{
    static const mrb_data_type type = {"data", free_data};
    mrb_value object = mrb_obj_value(mrb_data_object_alloc(mrb, data_class, NULL, NULL));
    struct data *data = sc_buffer_new(sizeof *data);
    *data = (struct data){0};
    mrb_data_init(object, data, &type);
    return object;
}

/* mruby cannot be told of the buffer. */
static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context, (void)reported;
    struct data *data = DATA_PTR(root_get(reg));
    free(data->buffer);
    data->buffer = bytes ? sc_buffer_new(bytes) : NULL;
}

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context, (void)revive;
    ((struct data *)DATA_PTR(root_get(reg)))->to_finalize = id;
}

/* ---- Allocation ---- */

static mrb_value do_nothing(mrb_state *state, mrb_value self)
{
    (void)state;
    return self;
}

static mrb_value new_string(const struct sc_allocation *allocation)
{
    mrb_value string = mrb_str_new(mrb, NULL, allocation->payload_bytes);
    sc_payload_fill(RSTRING_PTR(string), allocation->payload_bytes, allocation->id);
    return string;
}

static mrb_value new_object(mrb_state *state, void *request)
{
    const struct sc_allocation *allocation = request;
    mrb_int elements = allocation->elements;
    switch (allocation->shape) {
    case SHAPE_ARRAY:
        return mrb_ary_resize(state, mrb_ary_new_capa(state, elements), elements);
    case SHAPE_HASH: /* an absent key reads as nil */
    case SHAPE_KEYED_HASH:
        return mrb_hash_new(state);
    case SHAPE_OBJECT:
        return mrb_obj_new(state, object_class, 0, NULL);
    case SHAPE_STRUCT:
        return mrb_obj_new(state, struct_class, 0, NULL);
    case SHAPE_STRING:
        return new_string(allocation);
    case SHAPE_DATA:
        return new_data();
    case SHAPE_MODULE:
        return mrb_obj_value(mrb_module_new(state));
    case SHAPE_CLOSURE:
        return mrb_funcall(state, mrb_top_self(state), "new_closure", 0);
    case SHAPE_OPEN_CLOSURE:
        return mrb_funcall(state, mrb_top_self(state), "new_open_closure", 0);
    case SHAPE_C_CLOSURE:
        return mrb_obj_value(mrb_proc_new_cfunc_with_env(state, do_nothing, elements, NULL));
    default:
        return mrb_funcall(state, mrb_top_self(state), "new_fiber", 0);
    }
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    allocator.may_fail_once = true;
    /* An error raised as a method with a closure returns also unwinds the harness's own frames. */
    allocator.may_run_out = allocation->shape != SHAPE_CLOSURE &&
                            allocation->shape != SHAPE_OPEN_CLOSURE &&
                            allocation->shape != SHAPE_FIBER;
    mrb_value object = collection_around(new_object, allocation);
    if (mrb_undef_p(object))
        return false;
    memory_watch(object, allocation->id);
    root_set(allocation->to, object);
    return true;
}

/* ---- Reading ---- */

struct RBasic *shape_cell_owner(mrb_value holder)
{
    return mrb_proc_p(holder) ? (struct RBasic *)MRB_PROC_ENV(mrb_proc_ptr(holder))
                              : mrb_basic_ptr(holder);
}

mrb_value *shape_cells(mrb_value holder, unsigned shape)
{
    enum { SELF_AND_BLOCK = 2 }; /* come before a method's variables */
    if (!mrb_proc_p(holder))
        return RARRAY_PTR(holder);
    mrb_value *frame = ((struct REnv *)shape_cell_owner(holder))->stack;
    return frame + (shape == SHAPE_C_CLOSURE ? 0 : SELF_AND_BLOCK);
}

static int note_key(mrb_state *state, mrb_value key, mrb_value value, void *found)
{
    (void)state, (void)value;
    *(mrb_value *)found = key;
    return 1;
}

mrb_value shape_only_key(mrb_value hash)
{
    mrb_value key = mrb_nil_value();
    mrb_hash_foreach(mrb, mrb_hash_ptr(hash), note_key, &key);
    return key;
}

static mrb_value read_slot(mrb_value holder, unsigned shape, int32_t slot)
{
    switch (shape) {
    case SHAPE_HASH:
        return mrb_hash_fetch(mrb, holder, mrb_fixnum_value(slot), mrb_nil_value());
    case SHAPE_KEYED_HASH:
        return slot == SLOT_KEY ? shape_only_key(holder)
                                : mrb_iv_get(mrb, holder, mrb_intern_lit(mrb, "ifnone"));
    case SHAPE_OBJECT:
    case SHAPE_DATA:
        return mrb_iv_get(mrb, holder, shape_names.instance[slot]);
    case SHAPE_MODULE:
        return mrb_iv_get(mrb, holder, slot < 0 ? shape_names.constant : shape_names.class[slot]);
    default:
        return shape_cells(holder, shape)[slot];
    }
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    mrb_value found = root_get(load->holder);
    if (load->slot != SC_SELF)
        found = read_slot(found, load->shape, load->slot);
    root_set(load->to, found);
    return mrb_nil_p(found) ? 0 : memory_id_of(found);
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    mrb_value string = root_get(reg);
    return RSTRING_LEN(string) == bytes && sc_payload_matches(RSTRING_PTR(string), bytes, id);
}

void shape_start(struct sc_adapter *adapter)
{
    for (unsigned index = 0; index < MOST_VARIABLES; index++) {
        char name[16];
        snprintf(name, sizeof name, "@@v%u", index);
        shape_names.class[index] = mrb_intern_cstr(mrb, name);
        shape_names.instance[index] = mrb_intern_cstr(mrb, name + 1);
    }
    shape_names.constant = mrb_intern_lit(mrb, "HELD");
    object_class = mrb_class_get(mrb, "Holder");
    struct_class = mrb_class_get(mrb, "Triple");
    data_class = mrb_define_class(mrb, "DataHolder", object_class);
    MRB_SET_INSTANCE_TT(data_class, MRB_TT_DATA);

    adapter->shapes = shape_list;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
    adapter->attach = attach;
    adapter->add_finalizer = add_finalizer;
}
