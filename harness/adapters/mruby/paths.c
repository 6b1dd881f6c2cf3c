/* The ways to write a reference. */
#include "runtime.h"

struct writing {
    const struct sc_store *store;
    mrb_value holder, value, index;
    const char *method;
};

/* ---- Ruby methods, by the arguments that they take ---- */

static void send_nothing(const struct writing *w)
{
    mrb_funcall(mrb, w->holder, w->method, 0);
}

static void send_value(const struct writing *w)
{
    SEND(w->holder, w->method, w->value);
}

static void send_index(const struct writing *w)
{
    SEND(w->holder, w->method, w->index);
}

static void send_index_and_value(const struct writing *w)
{
    SEND(w->holder, w->method, w->index, w->value);
}

static void send_name_and_value(const struct writing *w)
{
    const mrb_sym *names =
        w->store->shape == SHAPE_MODULE ? shape_names.class : shape_names.instance;
    SEND(w->holder, w->method, mrb_symbol_value(names[w->store->slot]), w->value);
}

static void send_source(const struct writing *w)
{
    SEND(w->holder, w->method, root_get(w->store->source));
}

static void send_value_and_range(const struct writing *w)
{
    SEND(w->holder, w->method, w->value, w->index, mrb_fixnum_value(w->store->count));
}

/* ---- Arrays ---- */

static void by_ary_set(const struct writing *w)
{
    mrb_ary_set(mrb, w->holder, w->store->slot, w->value);
}

static void by_ary_push(const struct writing *w)
{
    mrb_ary_push(mrb, w->holder, w->value);
}

static void by_ary_unshift(const struct writing *w)
{
    mrb_ary_unshift(mrb, w->holder, w->value);
}

static void by_ary_shift(const struct writing *w)
{
    mrb_ary_shift(mrb, w->holder);
}

static void by_ary_splice(const struct writing *w)
{
    mrb_value part = SEND(root_get(w->store->source), "slice", mrb_fixnum_value(w->store->from),
                          mrb_fixnum_value(w->store->count));
    mrb_ary_splice(mrb, w->holder, w->store->slot, w->store->count, part);
}

static void by_ary_concat(const struct writing *w)
{
    mrb_ary_concat(mrb, w->holder, root_get(w->store->source));
}

static void by_ary_replace(const struct writing *w)
{
    mrb_ary_replace(mrb, w->holder, root_get(w->store->source));
}

static void by_ary_resize(const struct writing *w)
{
    mrb_ary_resize(mrb, w->holder, w->store->count);
}

/* ---- Hashes ---- */

static void by_hash_set(const struct writing *w)
{
    mrb_hash_set(mrb, w->holder, w->index, w->value);
}

static void by_hash_delete(const struct writing *w)
{
    mrb_hash_delete_key(mrb, w->holder, w->index);
}

static void by_hash_merge(const struct writing *w)
{
    mrb_value part = mrb_hash_new(mrb);
    for (mrb_int i = 0; i < w->store->count; i++) {
        mrb_value from = mrb_fixnum_value(w->store->from + i);
        mrb_hash_set(mrb, part, mrb_fixnum_value(w->store->slot + i),
                     mrb_hash_fetch(mrb, root_get(w->store->source), from, mrb_nil_value()));
    }
    mrb_hash_merge(mrb, w->holder, part);
}

static void by_new_key(const struct writing *w)
{
    mrb_hash_delete_key(mrb, w->holder, shape_only_key(w->holder));
    if (!mrb_nil_p(w->value))
        mrb_hash_set(mrb, w->holder, w->value, mrb_true_value());
}

/* ---- Variables and constants ---- */

static void by_iv_set(const struct writing *w)
{
    mrb_iv_set(mrb, w->holder, shape_names.instance[w->store->slot], w->value);
}

static void by_iv_remove(const struct writing *w)
{
    mrb_iv_remove(mrb, w->holder, shape_names.instance[w->store->slot]);
}

static void by_iv_copy(const struct writing *w)
{
    mrb_iv_copy(mrb, w->holder, root_get(w->store->source));
}

static void by_cv_set(const struct writing *w)
{
    mrb_cv_set(mrb, w->holder, shape_names.class[w->store->slot], w -> value);
}

static void by_const_set(const struct writing *w)
{
    mrb_const_set(mrb, w->holder, shape_names.constant, w->value);
}

/* ---- Closures ---- */

static void by_calling_it(const struct writing *w)
{
    mrb_yield_argv(mrb, w->holder, 2, (mrb_value[]){w->index, w->value});
}

/* When the frame returns, its variables move to the heap, with a barrier. The frame makes the
 * assignment itself, since the closure's would run another barrier and hide the lack of that one.
 */
static void by_assigning_and_returning(const struct writing *w)
{
    const struct REnv *variables = (struct REnv *)shape_cell_owner(w->holder);
    if (MRB_ENV_ONSTACK_P(variables))
        SEND(mrb_top_self(mrb), "finish_frame", mrb_obj_value(variables->cxt->fib), w->index,
             w->value);
    else
        by_calling_it(w);
}

/* ---- What a C extension does ---- */

static void by_raw_write(const struct writing *w)
{
    /* This gives a shared array its own buffer, like mrb_ary_modify but without a barrier. */
    if (!mrb_proc_p(w->holder))
        mrb_ary_resize(mrb, w->holder, RARRAY_LEN(w->holder));
    shape_cells(w->holder, w->store->shape)[w->store->slot] = w->value;
}

static void announce(void *context, const struct sc_store *store)
{
    (void)context;
    mrb_value value = root_get(store->value);
    mrb_field_write_barrier_value(mrb, shape_cell_owner(root_get(store->holder)), value);
}

static void by_field_barrier(const struct writing *w)
{
    by_raw_write(w);
    announce(NULL, w->store);
}

static void by_object_barrier(const struct writing *w)
{
    by_raw_write(w);
    mrb_write_barrier(mrb, shape_cell_owner(w->holder));
}

/* ---- The list ---- */

#define CELLS "array struct closure c-closure"
#define OBJECTS "object data"

static const struct way {
    struct sc_path path;
    void (*write)(const struct writing *w);
    const char *method;
} ways[] = {
    {{"mrb_ary_set", SC_SET, .shapes = "array"}, by_ary_set, NULL},
    {{"mrb_hash_set", SC_SET, .shapes = "hash"}, by_hash_set, NULL},
    {{"aset", SC_SET, .shapes = "array hash struct"}, send_index_and_value, "[]="},
    {{"mrb_ary_push", SC_APPEND, .shapes = "array"}, by_ary_push, NULL},
    {{"mrb_ary_set.append", SC_APPEND, .shapes = "array"}, by_ary_set, NULL},
    {{"push", SC_APPEND, .shapes = "array"}, send_value, "push"},
    {{"insert", SC_INSERT, .shapes = "array"}, send_index_and_value, "insert"},
    {{"mrb_ary_unshift", SC_INSERT, "array", .flags = SC_AT_FRONT}, by_ary_unshift, NULL},
    {{"unshift", SC_INSERT, "array", .flags = SC_AT_FRONT}, send_value, "unshift"},
    {{"delete_at", SC_REMOVE, .shapes = "array"}, send_index, "delete_at"},
    {{"mrb_ary_shift", SC_REMOVE, "array", .flags = SC_AT_FRONT}, by_ary_shift, NULL},
    {{"pop", SC_REMOVE, "array", .flags = SC_AT_BACK}, send_nothing, "pop"},
    /* Given nil, Array#fill does nothing. */
    {{"fill", SC_FILL, "array", .flags = SC_NEEDS_VALUE}, send_value_and_range, "fill"},
    {{"mrb_ary_splice", SC_COPY, .shapes = "array"}, by_ary_splice, NULL},
    {{"mrb_ary_concat", SC_CONCAT, .shapes = "array"}, by_ary_concat, NULL},
    {{"mrb_ary_replace", SC_REPLACE, .shapes = "array"}, by_ary_replace, NULL},
    {{"mrb_ary_resize", SC_RESIZE, .shapes = "array"}, by_ary_resize, NULL},
    {{"mrb_hash_set.append", SC_APPEND, .shapes = "hash"}, by_hash_set, NULL},
    {{"mrb_hash_delete_key", SC_REMOVE, "hash", .flags = SC_AT_BACK}, by_hash_delete, NULL},
    {{"mrb_hash_merge", SC_COPY, .shapes = "hash"}, by_hash_merge, NULL},
    {{"replace", SC_REPLACE, .shapes = "hash"}, send_source, "replace"},
    {{"mrb_hash_set.key", SC_SET, .slot = "key"}, by_new_key, NULL},
    {{"set-default", SC_SET, .slot = "default"}, send_value, "default="},
    {{"mrb_iv_set", SC_SET, .shapes = OBJECTS}, by_iv_set, NULL},
    {{"instance_variable_set", SC_SET, .shapes = OBJECTS},
     send_name_and_value,
     "instance_variable_set"},
    {{"op_setiv", SC_SET, OBJECTS, .flags = SC_AT_FRONT}, send_value, "assign"},
    {{"accessor", SC_SET, OBJECTS " struct", .flags = SC_AT_FRONT}, send_value, "v0="},
    {{"mrb_iv_set.append", SC_APPEND, .shapes = OBJECTS}, by_iv_set, NULL},
    {{"mrb_iv_remove", SC_REMOVE, OBJECTS, .flags = SC_AT_BACK}, by_iv_remove, NULL},
    {{"mrb_iv_copy", SC_REPLACE, .shapes = OBJECTS}, by_iv_copy, NULL},
    {{"initialize_copy", SC_REPLACE, .shapes = "struct"}, send_source, "initialize_copy"},
    {{"mrb_cv_set", SC_SET, .shapes = "module"}, by_cv_set, NULL},
    {{"mrb_cv_set.append", SC_APPEND, .shapes = "module"}, by_cv_set, NULL},
    {{"class_variable_set", SC_SET, .shapes = "module"}, send_name_and_value, "class_variable_set"},
    {{"mrb_const_set", SC_SET, .slot = "constant"}, by_const_set, NULL},
    {{"op_setupvar", SC_SET, .shapes = "closure open-closure"}, by_calling_it, NULL},
    {{"op_setupvar.return", SC_SET, .shapes = "open-closure"}, by_assigning_and_returning, NULL},
    {{"mrb_field_write_barrier", SC_SET, .shapes = CELLS}, by_field_barrier, NULL},
    {{"mrb_write_barrier", SC_SET, .shapes = CELLS}, by_object_barrier, NULL},
    {{"raw", SC_SET, CELLS, .flags = SC_NO_BARRIER}, by_raw_write, NULL},
};

static mrb_value write_reference(mrb_state *state, void *request)
{
    (void)state;
    const struct sc_store *store = request;
    const struct way *way = &ways[store->path];
    way->write(&(struct writing){store, root_get(store->holder), root_get(store->value),
                                 mrb_fixnum_value(store->slot), way->method});
    return mrb_nil_value();
}

/* The heap limit spares stores: one that raises half-way leaves its holder changed. */
static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    allocator.may_fail_once = true;
    return !mrb_undef_p(collection_around(write_reference, store));
}

void path_start(struct sc_adapter *adapter)
{
    adapter->paths = SC_PATHS_OF(ways);
    adapter->store = store;
    adapter->announce = announce;
}
