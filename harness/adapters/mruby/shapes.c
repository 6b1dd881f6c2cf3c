/* The kinds of object: making them, reading them, and finding out which this mruby has. */
#include "runtime.h"

#include <mruby/error.h>
#include <mruby/range.h>
#include <stdlib.h>
#include <string.h>

static struct RClass *object_class, *data_class;
static uint32_t initialized_range_flags;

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

static mrb_value new_data(const struct sc_allocation *allocation)
{
    (void)allocation;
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

/* ---- Making ---- */

static mrb_value new_array(const struct sc_allocation *allocation)
{
    return mrb_ary_resize(mrb, mrb_ary_new_capa(mrb, allocation->elements), allocation->elements);
}

/* An absent key or variable reads as nil. */
static mrb_value new_hash(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_hash_new(mrb);
}

static mrb_value new_object(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_new(mrb, object_class, 0, NULL);
}

static mrb_value new_struct(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_new(mrb, mrb_class_get(mrb, "Triple"), 0, NULL);
}

static mrb_value new_module(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_value(mrb_module_new(mrb));
}

static mrb_value new_exception(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_new(mrb, mrb_class_get(mrb, "RuntimeError"), 0, NULL);
}

/* As from Range.allocate, since a range cannot change once it is initialized. */
static mrb_value new_range(const struct sc_allocation *allocation)
{
    (void)allocation;
    return mrb_obj_value(mrb_obj_alloc(mrb, MRB_TT_RANGE, mrb->range_class));
}

static mrb_value new_string(const struct sc_allocation *allocation)
{
    mrb_value string = mrb_str_new(mrb, NULL, allocation->payload_bytes);
    sc_payload_fill(RSTRING_PTR(string), allocation->payload_bytes, allocation->id);
    return string;
}

/* ---- Reading ---- */

static mrb_value read_cell(mrb_value holder, int32_t slot)
{
    return cells_of(holder)[slot];
}

static mrb_value read_hash(mrb_value holder, int32_t slot)
{
    return mrb_hash_fetch(mrb, holder, mrb_fixnum_value(slot), mrb_nil_value());
}

static mrb_value read_keyed_hash(mrb_value holder, int32_t slot)
{
    return slot == SC_NAMED_SLOT(0) ? only_key(holder)
                                    : mrb_iv_get(mrb, holder, mrb_intern_lit(mrb, "ifnone"));
}

static mrb_value read_object(mrb_value holder, int32_t slot)
{
    return mrb_iv_get(mrb, holder, variable_name(INSTANCE_VARIABLE, slot));
}

static mrb_value read_module(mrb_value holder, int32_t slot)
{
    return mrb_iv_get(mrb, holder,
                      slot < 0 ? mrb_intern_lit(mrb, "HELD") : variable_name(CLASS_VARIABLE, slot));
}

static mrb_value read_exception(mrb_value holder, int32_t slot)
{
    if (slot >= 0)
        return read_object(holder, slot);
    void *message = mrb_exc_ptr(holder)->mesg;
    return message ? mrb_obj_value(message) : mrb_nil_value();
}

/* Its other end is nil. */
static mrb_value read_range(mrb_value holder, int32_t slot)
{
    (void)slot;
    const struct RRange *range = mrb_range_raw_ptr(holder);
    if (!(range->flags & initialized_range_flags))
        return mrb_nil_value();
    return mrb_nil_p(RANGE_BEG(range)) ? RANGE_END(range) : RANGE_BEG(range);
}

/* ---- The list ---- */

enum {
    MANY = 1 << 24,
    FEW = 40,           /* where a store takes long; enough for a hash to need an index */
    MOST_BLOCKS = 65000 /* the references to one block's code are counted in 16 bits */
};

#define THREE_VARIABLES .max_elements = 3, .min_elements = 3, .max_objects = MOST_BLOCKS / 2

/* A kind is on offer if its script runs and an object can be made. Without `make`, the script
 * defines the function that does so. */
static const struct kind {
    struct sc_shape shape;
    shape_maker *make;
    slot_reader *read;
    const char *function, *script;
    enum { NOTHING, BLOCK, FIBER, FIBER_THAT_MAY_DIE } needs;
} kinds[] = {
    {{"array", MANY}, new_array, read_cell},
    {{"hash", MANY}, new_hash, read_hash},
    /* Other keys would be hashed by their contents. */
    {{"keyed-hash", .named = {{"key", SC_STRONG, "object data"}, {"default"}}},
     new_hash,
     read_keyed_hash},
    {{"object", MOST_VARIABLES}, new_object, read_object},
    {{"struct", 3, 3}, new_struct, read_cell, .script = "Triple = Struct.new(:v0, :v1, :v2)"},
    {{"string", .flags = SC_PAYLOAD}, new_string},
    {{"data", MOST_VARIABLES, .flags = SC_OWNS_BUFFER | SC_FINALIZABLE}, new_data, read_object},
    /* Its elements are class variables. A module in a constant would point back at its holder. */
    {{"module", MOST_VARIABLES,
      .named = {{"constant", SC_STRONG, "array hash object string data"}}},
     new_module,
     read_module},
    {{"closure", THREE_VARIABLES}, NULL, read_cell, "new_closure"},
    /* Its variables still live in the frame of a suspended fiber. */
    {{"open-closure", THREE_VARIABLES}, new_open_closure, read_cell, .needs = FIBER},
    {{"c-closure", 255, 1}, new_c_closure, read_cell},
    {{"fiber", .flags = SC_COROUTINE, .max_objects = MOST_BLOCKS},
     .function = "new_fiber",
     .script = "def new_fiber() Fiber.new { run_harness } end",
     .needs = FIBER},
    /* An open closure with its fiber in a variable, so that it stays open as it ages. */
    {{"fiber-closure", THREE_VARIABLES}, new_fiber_closure, read_cell, .needs = FIBER_THAT_MAY_DIE},
    {{"eval-closure", THREE_VARIABLES},
     NULL,
     read_eval_closure,
     "new_eval_closure",
     "def new_eval_closure\n"
     "  a = b = c = nil\n"
     "  eval '->(slot, value) { slot == 0 ? a = value : slot == 1 ? b = value : c = value }'\n"
     "end"},
    /* Its elements are variables that the binding adds to those of its frame. */
    {{"binding", MOST_VARIABLES, .named = {{"local"}}, .max_objects = MOST_BLOCKS},
     NULL,
     read_binding,
     "new_binding",
     "def new_binding() local = nil; binding end"},
    {{"blank-fiber", .named = {{"block"}}, .max_objects = MOST_BLOCKS},
     new_blank_fiber,
     read_blank_fiber,
     .script = "class Fiber; def start_late() held = stored_value; initialize { held } end end",
     .needs = FIBER},
    {{"short-array", FEW}, new_array, read_cell},
    {{"member-hash", FEW}, new_hash, read_member},
    {{"set", FEW}, NULL, read_member, "new_set", "def new_set() Set.new end"},
    {{"exception", 1, .named = {{"message", SC_STRONG, "string"}}}, new_exception, read_exception},
    {{"endless-range", .named = {{"begin"}}}, new_range, read_range},
    {{"beginless-range", .named = {{"end"}}}, new_range, read_range},
    /* Their elements are variables of a singleton class, which the first gets at its first store.
     */
    {{"singleton", 1}, new_object, read_singleton},
    {{"clone", 1}, new_clone, read_singleton},
    {{"class", .named = {{"method"}, {"ancestor"}}, .max_objects = MOST_BLOCKS},
     NULL,
     read_class,
     "new_class",
     .needs = BLOCK},
};

static const struct kind *offered[SC_COUNT(kinds)];
static struct sc_shape shapes[SC_COUNT(kinds) + 1];
static mrb_value samples[SC_COUNT(kinds)];

static mrb_value make(mrb_state *state, void *request)
{
    (void)state;
    const struct sc_allocation *allocation = request;
    const struct kind *kind = offered[allocation->shape];
    return kind->make ? kind->make(allocation) : call_function(kind->function);
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    const struct kind *kind = offered[allocation->shape];
    allocator.may_fail_once = !(kind->needs >= BLOCK && allocator.spares_blocks);
    /* An error raised as a method with a closure returns also unwinds the harness's own frames. */
    allocator.may_run_out = kind->make && !kind->needs;
    mrb_value object = collection_around(make, allocation);
    if (mrb_undef_p(object))
        return false;
    memory_watch(object, allocation->id);
    root_set(allocation->to, object);
    return true;
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    int arena = mrb_gc_arena_save(mrb);
    mrb_value found = root_get(load->holder);
    if (load->slot != SC_SELF)
        found = offered[load->shape]->read(found, load->slot);
    mrb_gc_arena_restore(mrb, arena);
    root_set(load->to, found);
    return mrb_nil_p(found) ? 0 : memory_id_of(found);
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    mrb_value string = root_get(reg);
    return RSTRING_LEN(string) == bytes && sc_payload_matches(RSTRING_PTR(string), bytes, id);
}

/* ---- Starting ---- */

mrb_value shape_sample(const char *name)
{
    for (unsigned index = 0; shapes[index].name; index++)
        if (strcmp(shapes[index].name, name) == 0)
            return samples[index];
    return mrb_undef_value();
}

/* Returns why it cannot be offered, or NULL. */
static const char *try_kind(const struct kind *kind, unsigned index)
{
    const char *failure = kind->script ? script_failure(kind->script) : NULL;
    struct sc_allocation allocation = {.shape = index, .elements = kind->shape.min_elements};
    offered[index] = kind;
    return failure ? failure : work_failure(make, &allocation, &samples[index]);
}

static mrb_value reserve_array(mrb_state *state, void *length)
{
    return mrb_ary_new_capa(state, *(uint32_t *)length);
}

/* mruby can be built with a limit, which its headers do not show. */
static void fit_array_limit(struct sc_shape *array)
{
    mrb_value unused;
    while (array->max_elements > FEW && work_failure(reserve_array, &array->max_elements, &unused))
        array->max_elements /= 2;
}

static void offer_kinds(void)
{
    const char *no_fibers = stack_start();
    unsigned count = 0;
    for (const struct kind *kind = kinds; kind < kinds + SC_COUNT(kinds); kind++) {
        if (kind->needs == FIBER_THAT_MAY_DIE && !no_fibers && closure_keeps_its_fiber())
            continue;
        const char *failure = kind->needs >= FIBER && no_fibers ? no_fibers : try_kind(kind, count);
        if (failure)
            sc_leave_out(RSTRING_PTR(mrb_format(mrb, "the shape %s", kind->shape.name)), failure);
        else
            shapes[count++] = kind->shape;
    }
}

void shape_start(struct sc_adapter *adapter)
{
    script_require("class Holder\n"
                   "  attr_writer :v0\n"
                   "  def assign(value) @v0 = value end\n"
                   "end");
    object_class = mrb_class_get(mrb, "Holder");
    data_class = mrb_define_class(mrb, "DataHolder", object_class);
    MRB_SET_INSTANCE_TT(data_class, MRB_TT_DATA);
    initialized_range_flags =
        mrb_basic_ptr(mrb_range_new(mrb, mrb_nil_value(), mrb_nil_value(), false))->flags;
    closure_start();
    member_start();
    class_start();
    offer_kinds();
    fit_array_limit(&shapes[0]);

    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
    adapter->attach = attach;
    adapter->add_finalizer = add_finalizer;
}
