/* The ways to write a reference. */
#include "runtime.h"

#include <string.h>

/* Stores that mruby makes with what a block gives it. */
static const char script[] =
    "class Array\n"
    "  def store_by_map\n"
    "    index = -1\n"
    "    map! { |old| (index += 1) == stored_slot ? stored_value : old }\n"
    "  end\n"
    "  def store_by_fill() fill(stored_slot, 1) { stored_value } end\n"
    "  def store_by_sort\n"
    "    index = -1\n"
    "    map! { |old| [index += 1, index == stored_slot ? stored_value : old] }\n"
    "    reverse!.sort! { |a, b| stored_slot; a[0] <=> b[0] }.map! { |pair| pair[1] }\n"
    "  end\n"
    "  def store_by_reject\n"
    "    index = -1\n"
    "    reject! { (index += 1) == stored_slot }\n"
    "  end\n"
    "end\n"
    "class Hash\n"
    "  FILL = ->(hash, key) { hash[key] = stored_value }\n"
    "  def store_by_default_proc\n"
    "    delete(stored_slot)\n"
    "    self.default_proc = FILL\n"
    "    self[stored_slot]\n"
    "    self.default = nil\n"
    "  end\n"
    "  def store_by_merge\n"
    "    self[stored_slot] = nil\n"
    "    merge!({ stored_slot => nil }) { stored_value }\n"
    "  end\n"
    "end\n";

/* Any method may allocate, so mruby could collect in either of these. */
static mrb_value stored_slot(mrb_state *state, mrb_value self)
{
    (void)state, (void)self;
    collection_point();
    return writing.index;
}

static mrb_value stored_value(mrb_state *state, mrb_value self)
{
    (void)state, (void)self;
    collection_point();
    return writing.value;
}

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
    enum variable_kind kind = mrb_module_p(w->holder)                ? CLASS_VARIABLE
                              : mrb_type(w->holder) == MRB_TT_STRUCT ? LOCAL_VARIABLE
                                                                     : INSTANCE_VARIABLE;
    SEND(w->holder, w->method, mrb_symbol_value(variable_name(kind, w->store->slot)), w->value);
}

static void send_source(const struct writing *w)
{
    SEND(w->holder, w->method, root_get(w->store->source));
}

static void send_value_and_range(const struct writing *w)
{
    SEND(w->holder, w->method, w->value, w->index, mrb_fixnum_value(w->store->count));
}

static void send_value_and_nil(const struct writing *w)
{
    SEND(w->holder, w->method, w->value, mrb_nil_value());
}

static void send_nil_and_value(const struct writing *w)
{
    SEND(w->holder, w->method, mrb_nil_value(), w->value);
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

/* ---- Variables and constants ---- */

static void by_iv_set(const struct writing *w)
{
    mrb_iv_set(mrb, w->holder, variable_name(INSTANCE_VARIABLE, w->store->slot), w->value);
}

static void by_iv_remove(const struct writing *w)
{
    mrb_iv_remove(mrb, w->holder, variable_name(INSTANCE_VARIABLE, w->store->slot));
}

static void by_iv_copy(const struct writing *w)
{
    mrb_iv_copy(mrb, w->holder, root_get(w->store->source));
}

static void by_cv_set(const struct writing *w)
{
    mrb_cv_set(mrb, w->holder, variable_name(CLASS_VARIABLE, w->store->slot), w->value);
}

static void by_const_set(const struct writing *w)
{
    mrb_const_set(mrb, w->holder, mrb_intern_lit(mrb, "HELD"), w->value);
}

/* ---- What a C extension does ---- */

static void by_raw_write(const struct writing *w)
{
    /* This gives a shared array its own buffer, like mrb_ary_modify but without a barrier. */
    if (!mrb_proc_p(w->holder))
        mrb_ary_resize(mrb, w->holder, RARRAY_LEN(w->holder));
    cells_of(w->holder)[w->store->slot] = w->value;
}

static void announce(void *context, const struct sc_store *store)
{
    (void)context;
    mrb_value value = root_get(store->value);
    mrb_field_write_barrier_value(mrb, cell_owner(root_get(store->holder)), value);
}

static void by_field_barrier(const struct writing *w)
{
    by_raw_write(w);
    announce(NULL, w->store);
}

static void by_object_barrier(const struct writing *w)
{
    by_raw_write(w);
    mrb_write_barrier(mrb, cell_owner(w->holder));
}

/* The barrier is mruby's own, and comes first. */
static void by_ary_modify(const struct writing *w)
{
    mrb_ary_modify(mrb, mrb_ary_ptr(w->holder));
    RARRAY_PTR(w->holder)[w->store->slot] = w->value;
}

/* ---- The list ---- */

#define CELLS "array struct closure c-closure"
#define OBJECTS "object data"
#define OPEN "open-closure fiber-closure"
#define FIRST_VALUE (SC_ONCE | SC_NEEDS_VALUE)

/* A path is on offer for each of its shapes that is, and that has its method. */
static const struct way {
    struct sc_path path;
    slot_writer *write;
    const char *method;
    const char *needs; /* a method of mruby's that the path uses with or in a block */
} ways[] = {
    {{"mrb_ary_set", SC_SET, "array"}, by_ary_set},
    {{"mrb_hash_set", SC_SET, "hash"}, by_hash_set},
    {{"aset", SC_SET, "array hash struct"}, send_index_and_value, "[]="},
    {{"mrb_ary_push", SC_APPEND, "array"}, by_ary_push},
    {{"mrb_ary_set.append", SC_APPEND, "array"}, by_ary_set},
    {{"push", SC_APPEND, "array"}, send_value, "push"},
    {{"insert", SC_INSERT, "array"}, send_index_and_value, "insert"},
    {{"mrb_ary_unshift", SC_INSERT, "array", .flags = SC_AT_FRONT}, by_ary_unshift},
    {{"unshift", SC_INSERT, "array", .flags = SC_AT_FRONT}, send_value, "unshift"},
    {{"delete_at", SC_REMOVE, "array"}, send_index, "delete_at"},
    {{"mrb_ary_shift", SC_REMOVE, "array", .flags = SC_AT_FRONT}, by_ary_shift},
    {{"pop", SC_REMOVE, "array", .flags = SC_AT_BACK}, send_nothing, "pop"},
    /* Given nil, Array#fill does nothing. */
    {{"fill", SC_FILL, "array", .flags = SC_NEEDS_VALUE}, send_value_and_range, "fill"},
    {{"mrb_ary_splice", SC_COPY, "array"}, by_ary_splice},
    {{"mrb_ary_concat", SC_CONCAT, "array"}, by_ary_concat},
    {{"mrb_ary_replace", SC_REPLACE, "array"}, by_ary_replace},
    {{"mrb_ary_resize", SC_RESIZE, "array"}, by_ary_resize},
    {{"mrb_hash_set.append", SC_APPEND, "hash"}, by_hash_set},
    {{"mrb_hash_delete_key", SC_REMOVE, "hash", .flags = SC_AT_BACK}, by_hash_delete},
    {{"mrb_hash_merge", SC_COPY, "hash"}, by_hash_merge},
    {{"replace", SC_REPLACE, "hash"}, send_source, "replace"},
    {{"mrb_hash_set.key", SC_SET, "keyed-hash", "key"}, by_new_key},
    {{"set-default", SC_SET, "keyed-hash", "default"}, send_value, "default="},
    {{"mrb_iv_set", SC_SET, OBJECTS " exception"}, by_iv_set},
    {{"instance_variable_set", SC_SET, OBJECTS}, send_name_and_value, "instance_variable_set"},
    {{"op_setiv", SC_SET, OBJECTS, .flags = SC_AT_FRONT}, send_value, "assign"},
    {{"accessor", SC_SET, OBJECTS " struct", .flags = SC_AT_FRONT}, send_value, "v0="},
    {{"mrb_iv_set.append", SC_APPEND, OBJECTS}, by_iv_set},
    {{"mrb_iv_remove", SC_REMOVE, OBJECTS, .flags = SC_AT_BACK}, by_iv_remove},
    {{"mrb_iv_copy", SC_REPLACE, OBJECTS}, by_iv_copy},
    {{"initialize_copy", SC_REPLACE, "struct"}, send_source, "initialize_copy"},
    {{"mrb_cv_set", SC_SET, "module"}, by_cv_set},
    {{"mrb_cv_set.append", SC_APPEND, "module"}, by_cv_set},
    {{"class_variable_set", SC_SET, "module"}, send_name_and_value, "class_variable_set"},
    {{"mrb_const_set", SC_SET, "module", "constant"}, by_const_set},
    {{"op_setupvar", SC_SET, "closure eval-closure " OPEN}, by_calling_it},
    {{"op_setupvar.return", SC_SET, OPEN}, by_assigning_and_returning},
    {{"mrb_field_write_barrier", SC_SET, CELLS}, by_field_barrier},
    {{"mrb_write_barrier", SC_SET, CELLS}, by_object_barrier},
    {{"raw", SC_SET, CELLS, .flags = SC_NO_BARRIER}, by_raw_write},
    {{"mrb_ary_modify", SC_SET, "array"}, by_ary_modify},
    {{"aset.name", SC_SET, "struct"}, send_name_and_value, "[]="},
    {{"op_move", SC_SET, OPEN}, by_assigning_in_frame},
    {{"local_variable_set", SC_SET, "binding"}, by_binding, "local_variable_set"},
    {{"local_variable_set.append", SC_APPEND, "binding"}, by_binding, "local_variable_set"},
    {{"local_variable_set.local", SC_SET, "binding", "local"}, by_binding, "local_variable_set"},
    {{"local_variable_set.outer", SC_SET, "closure"}, by_new_binding, .needs = "binding"},
    {{"initialize.block", SC_SET, "blank-fiber", "block", FIRST_VALUE}, send_nothing, "start_late"},
    {{"map.block", SC_SET, "short-array"}, send_nothing, "store_by_map", "map!"},
    {{"fill.block", SC_SET, "short-array"}, send_nothing, "store_by_fill", "fill"},
    {{"sort.block", SC_SET, "short-array"}, send_nothing, "store_by_sort", "sort!"},
    {{"reject.block", SC_REMOVE, "short-array"}, send_nothing, "store_by_reject", "reject!"},
    {{"default_proc", SC_SET, "hash"}, send_nothing, "store_by_default_proc", "default_proc="},
    {{"merge.block", SC_SET, "hash"}, send_nothing, "store_by_merge", "merge!"},
    {{"mrb_hash_set.member", SC_SET, "member-hash"}, by_member_as_key},
    {{"mrb_hash_set.under-member", SC_SET, "member-hash"}, by_value_under_member},
    {{"mrb_hash_set.member.append", SC_APPEND, "member-hash"}, by_member_as_key},
    {{"mrb_hash_merge.member", SC_SET, "member-hash"}, by_merging_member},
    {{"add", SC_SET, "set"}, by_adding_member, "add"},
    {{"add.append", SC_APPEND, "set"}, by_adding_member, "add"},
    {{"merge.set", SC_SET, "set"}, by_merging_member, "merge"},
    {{"replace.set", SC_REPLACE, "set"}, send_source, "replace"},
    {{"initialize.message", SC_SET, "exception", "message", SC_NEEDS_VALUE},
     send_value,
     "initialize"},
    {{"initialize.begin", SC_SET, "endless-range", "begin", FIRST_VALUE},
     send_value_and_nil,
     "initialize"},
    {{"initialize.end", SC_SET, "beginless-range", "end", FIRST_VALUE},
     send_nil_and_value,
     "initialize"},
    {{"mrb_singleton_class", SC_SET, "singleton clone"}, by_singleton_class},
    {{"mrb_define_method_raw", SC_SET, "class", "method"}, by_defining_method},
    {{"mrb_alias_method", SC_SET, "class", "method"}, by_aliasing},
    {{"mrb_class_path", SC_SET, "class", "method"}, by_naming},
    {{"mrb_include_module", SC_SET, "class", "ancestor", FIRST_VALUE}, by_including},
    {{"mrb_prepend_module", SC_SET, "class", "ancestor", FIRST_VALUE}, by_prepending},
    {{"mrb_prepend_module.included", SC_SET, "class", "ancestor", FIRST_VALUE},
     by_including_and_prepending},
};

static const struct way *offered[SC_COUNT(ways)];

static mrb_value write_reference(mrb_state *state, void *request)
{
    (void)state;
    const struct sc_store *store = request;
    const struct way *way = offered[store->path];
    writing = (struct writing){store, root_get(store->holder), root_get(store->value),
                               mrb_fixnum_value(store->slot), way->method};
    way->write(&writing);
    return mrb_nil_value();
}

/* The heap limit spares stores: one that raises half-way leaves its holder changed. */
static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    allocator.may_fail_once = !(offered[store->path]->needs && allocator.spares_blocks);
    return !mrb_undef_p(collection_around(write_reference, store));
}

/* Returns those of its shapes that it works on here, in a string that is never freed, or NULL. */
static const char *fitting_shapes(const struct way *way)
{
    const char *method = way->needs ? way->needs : way->method;
    char names[128], fitting[sizeof names + 1] = "", *rest = names;
    snprintf(names, sizeof names, "%s", way->path.shapes);
    size_t length = 0;
    for (const char *name; (name = strsep(&rest, " "));) {
        mrb_value sample = shape_sample(name);
        if (mrb_undef_p(sample))
            continue;
        if (!method ||
            mrb_obj_respond_to(mrb, mrb_class(mrb, sample), mrb_intern_cstr(mrb, method)))
            length += snprintf(fitting + length, sizeof fitting - length, " %s", name);
        else
            sc_leave_out(RSTRING_PTR(mrb_format(mrb, "the path %s", way->path.name)),
                         RSTRING_PTR(mrb_format(mrb, "%T has no method `%s`", sample, method)));
    }
    return length ? strdup(fitting + 1) : NULL;
}

void path_start(struct sc_adapter *adapter)
{
    static struct sc_path paths[SC_COUNT(ways) + 1];
    script_require(script);
    mrb_define_method(mrb, mrb->object_class, "stored_slot", stored_slot, MRB_ARGS_NONE());
    mrb_define_method(mrb, mrb->object_class, "stored_value", stored_value, MRB_ARGS_NONE());
    unsigned count = 0;
    for (const struct way *way = ways; way < ways + SC_COUNT(ways); way++) {
        const char *shapes = fitting_shapes(way);
        if (shapes) {
            offered[count] = way;
            paths[count] = way->path;
            paths[count++].shapes = shapes;
        }
    }
    adapter->paths = paths;
    adapter->store = store;
    adapter->announce = announce;
}
