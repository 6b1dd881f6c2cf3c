/* The ways to write a reference. */
#include "cruby.h"

/* An sc_store, with objects in place of registers. */
struct write {
    VALUE holder, value, source;
    VALUE index; /* the slot, as an Integer */
    int32_t slot;
    uint32_t from, count;
};

/* ---- Foreign objects ---- */

static void obj_write(const struct write *w)
{
    RB_OBJ_WRITE(w->holder, &cruby_data_slots(w->holder)[w->slot], w->value);
}

static void data_raw(const struct write *w)
{
    cruby_data_slots(w->holder)[w->slot] = w->value;
}

static void obj_written(const struct write *w)
{
    data_raw(w);
    RB_OBJ_WRITTEN(w->holder, Qundef, w->value);
}

/* ---- Arrays ---- */

static void ary_store(const struct write *w)
{
    rb_ary_store(w->holder, w->slot, w->value);
}

static void rarray_aset(const struct write *w)
{
    RARRAY_ASET(w->holder, w->slot, w->value);
}

/* Ruby stops relying on barriers for an array whose pointer has been handed out. */
static void rarray_ptr(const struct write *w)
{
    rb_ary_modify(w->holder);
    RARRAY_PTR(w->holder)[w->slot] = w->value;
}

static void array_raw(const struct write *w)
{
    RARRAY_PTR_USE(w->holder, elements, elements[w->slot] = w->value);
}

static void ary_push(const struct write *w)
{
    rb_ary_push(w->holder, w->value);
}

static void ary_cat(const struct write *w)
{
    rb_ary_cat(w->holder, &w->value, 1);
}

static void ary_unshift(const struct write *w)
{
    rb_ary_unshift(w->holder, w->value);
}

static void array_insert(const struct write *w)
{
    CRUBY_SEND(w->holder, "insert", w->index, w->value);
}

/* These two first take the array's elements back from any array that it shares them with. That
 * one would go on referring to what is removed. */
static void ary_pop(const struct write *w)
{
    rb_ary_modify(w->holder);
    rb_ary_pop(w->holder);
}

static void ary_shift(const struct write *w)
{
    rb_ary_modify(w->holder);
    rb_ary_shift(w->holder);
}

static void ary_delete_at(const struct write *w)
{
    rb_ary_delete_at(w->holder, w->slot);
}

static void array_fill(const struct write *w)
{
    CRUBY_SEND(w->holder, "fill", w->value, w->index, INT2FIX(w->count));
}

static void array_splice(const struct write *w)
{
    VALUE part = rb_ary_new_capa(w->count);
    for (uint32_t offset = 0; offset < w->count; offset++)
        rb_ary_push(part, rb_ary_entry(w->source, w->from + offset));
    CRUBY_SEND(w->holder, "[]=", w->index, INT2FIX(w->count), part);
}

static void ary_concat(const struct write *w)
{
    rb_ary_concat(w->holder, w->source);
}

static void ary_replace(const struct write *w)
{
    rb_ary_replace(w->holder, w->source);
}

static void ary_resize(const struct write *w)
{
    rb_ary_resize(w->holder, w->count);
}

/* ---- Arrays, by methods that call a block for each element ---- */

static void array_fill_by_block(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "fill", w->holder, w->value, w->index, INT2FIX(w->count));
}

static void array_map(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "map", rb_ary_resize(w->holder, w->count), w->source);
}

static void array_initialize(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "remake", w->holder, w->source);
}

static void array_reject(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "reject", w->holder, w->index);
}

static void array_sort_by(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "sort_last_to", rb_ary_push(w->holder, w->value), w->index);
}

/* ---- Hashes ---- */

static void hash_aset(const struct write *w)
{
    rb_hash_aset(w->holder, w->index, w->value);
}

static void hash_reinsert(const struct write *w)
{
    rb_hash_delete(w->holder, w->index);
    if (!NIL_P(w->value))
        hash_aset(w);
}

static void hash_transform_values(const struct write *w)
{
    rb_hash_aset(w->holder, w->index, Qtrue);
    CRUBY_SEND(cruby_helpers, "transform", w->holder, w->value);
}

static void hash_bulk_insert(const struct write *w)
{
    VALUE storage;
    VALUE *pairs = ALLOCV_N(VALUE, storage, 2L * w->count);
    for (long pair = 0; pair < w->count; pair++) {
        pairs[2 * pair] = LONG2FIX(w->slot + pair);
        pairs[2 * pair + 1] = w->value;
    }
    rb_hash_bulk_insert(2L * w->count, pairs, w->holder);
    ALLOCV_END(storage);
}

static VALUE part_to_copy(const struct write *w)
{
    VALUE part = rb_hash_new();
    for (long offset = 0; offset < w->count; offset++)
        rb_hash_aset(part, LONG2FIX(w->slot + offset),
                     rb_hash_lookup(w->source, LONG2FIX(w->from + offset)));
    return part;
}

static void hash_update(const struct write *w)
{
    CRUBY_SEND(w->holder, "update", part_to_copy(w));
}

/* The block is called only for a key that is there already. */
static void hash_update_by_block(const struct write *w)
{
    VALUE part = part_to_copy(w);
    for (long slot = w->slot; slot < (long)w->slot + w->count; slot++)
        rb_hash_aset(w->holder, LONG2FIX(slot), Qnil);
    CRUBY_SEND(cruby_helpers, "update", w->holder, part);
}

static void calling_aset(const struct write *w)
{
    rb_hash_aset(w->holder, cruby_new_key(w->slot), w->value);
}

static void calling_delete(const struct write *w)
{
    rb_hash_delete(w->holder, cruby_new_key(w->slot));
}

static void calling_rehash(const struct write *w)
{
    calling_aset(w);
    rb_funcall(w->holder, rb_intern("rehash"), 0);
}

static void calling_update(const struct write *w)
{
    CRUBY_SEND(rb_hash_clear(w->holder), "update", w->source);
}

static void hash_set_ifnone(const struct write *w)
{
    rb_hash_set_ifnone(w->holder, w->value);
}

static void hash_aset_key(const struct write *w)
{
    rb_hash_aset(rb_hash_clear(w->holder), w->value, Qtrue);
}

static void hash_rehash_key(const struct write *w)
{
    hash_aset_key(w);
    rb_funcall(w->holder, rb_intern("rehash"), 0);
}

static void weak_key_assign(const struct write *w)
{
    CRUBY_SEND(w->holder, "[]=", w->value, Qtrue);
}

/* ---- Sets ---- */

static VALUE cleared(VALUE set)
{
    return rb_funcall(set, rb_intern("clear"), 0);
}

static void set_add(const struct write *w)
{
    CRUBY_SEND(cleared(w->holder), "add", w->value);
}

static void set_merge(const struct write *w)
{
    CRUBY_SEND(cleared(w->holder), "merge", rb_ary_new_from_args(1, w->value));
}

static void set_reset(const struct write *w)
{
    set_add(w);
    rb_funcall(w->holder, rb_intern("reset"), 0);
}

static void set_map(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "map_set", w->holder, w->value);
}

/* ---- Members and variables ---- */

static void struct_aset(const struct write *w)
{
    rb_struct_aset(w->holder, w->index, w->value);
}

static void ivar_set(const struct write *w)
{
    rb_ivar_set(w->holder, cruby_variable_name(w->slot), w->value);
}

static void ivar_redefine(const struct write *w)
{
    ID name = cruby_variable_name(w->slot);
    if (RTEST(rb_ivar_defined(w->holder, name)))
        rb_obj_remove_instance_variable(w->holder, ID2SYM(name));
    if (!NIL_P(w->value))
        ivar_set(w);
}

static void ivar_assign(const struct write *w)
{
    CRUBY_SEND(w->holder, "assign_variable", w->value);
}

static void cvar_set(const struct write *w)
{
    rb_cvar_set(w->holder, rb_intern("@@held"), w->value);
}

static void const_set(const struct write *w)
{
    ID name = rb_intern("Held");
    if (rb_const_defined_at(w->holder, name))
        rb_const_remove(w->holder, name);
    rb_const_set(w->holder, name, w->value);
}

static void captured_assign(const struct write *w)
{
    rb_proc_call_with_block(w->holder, 2, (VALUE[]){Qtrue, w->value}, Qnil);
}

static void binding_set(const struct write *w)
{
    VALUE binding = rb_funcall(w->holder, rb_intern("binding"), 0);
    CRUBY_SEND(binding, "local_variable_set", ID2SYM(rb_intern("captured")), w->value);
}

/* ---- Whatever has the method ---- */

static void index_assign(const struct write *w)
{
    CRUBY_SEND(cruby_helpers, "assign", w->holder, w->index, w->value);
}

static void initialize_copy(const struct write *w)
{
    CRUBY_SEND(w->holder, "initialize_copy", w->source);
}

#define DATA "data pinning-data deferred-data unprotected-data"
#define ARRAYS "array unshared-array"
#define STRUCTS "struct wide-struct"
#define KEYED "key-hash identity-hash"

static const struct way {
    void (*write)(const struct write *w);
    struct sc_path path;
} ways[] = {
    {obj_write, {"rb_obj_write", SC_SET, .shapes = DATA}},
    {obj_written, {"rb_obj_written", SC_SET, .shapes = DATA}},
    {data_raw, {"raw", SC_SET, DATA, .flags = SC_NO_BARRIER}},
    {ary_store, {"rb_ary_store", SC_SET, .shapes = ARRAYS}},
    {rarray_aset, {"rarray_aset", SC_SET, .shapes = "unshared-array"}},
    {rarray_ptr, {"rarray_ptr", SC_SET, .shapes = "array"}},
    {array_raw, {"raw-element", SC_SET, "unshared-array", .flags = SC_NO_BARRIER}},
    {ary_push, {"rb_ary_push", SC_APPEND, .shapes = ARRAYS}},
    {ary_cat, {"rb_ary_cat", SC_APPEND, .shapes = "array"}},
    {ary_unshift, {"rb_ary_unshift", SC_INSERT, "array", .flags = SC_AT_FRONT}},
    {array_insert, {"array.insert", SC_INSERT, .shapes = "array"}},
    {ary_pop, {"rb_ary_pop", SC_REMOVE, ARRAYS, .flags = SC_AT_BACK}},
    {ary_shift, {"rb_ary_shift", SC_REMOVE, "array", .flags = SC_AT_FRONT}},
    {ary_delete_at, {"rb_ary_delete_at", SC_REMOVE, .shapes = "array"}},
    {array_fill, {"array.fill", SC_FILL, .shapes = "array"}},
    {array_splice, {"array.splice", SC_COPY, .shapes = "array"}},
    {ary_concat, {"rb_ary_concat", SC_CONCAT, .shapes = "array"}},
    {ary_replace, {"rb_ary_replace", SC_REPLACE, .shapes = "array"}},
    {ary_resize, {"rb_ary_resize", SC_RESIZE, .shapes = "array"}},
    {array_fill_by_block, {"array.fill.block", SC_FILL, .shapes = "array"}},
    {array_map, {"array.map", SC_REPLACE, .shapes = "array"}},
    {array_initialize, {"array.initialize", SC_REPLACE, .shapes = "array"}},
    {array_reject, {"array.reject", SC_REMOVE, .shapes = "array"}},
    {array_sort_by, {"array.sort_by", SC_INSERT, .shapes = "array"}},
    {hash_aset, {"rb_hash_aset", SC_SET, .shapes = "hash"}},
    {hash_aset, {"rb_hash_aset.new", SC_APPEND, .shapes = "hash"}},
    {hash_reinsert, {"rb_hash_delete", SC_SET, .shapes = "hash"}},
    {hash_transform_values, {"hash.transform_values", SC_SET, .shapes = "hash"}},
    {hash_bulk_insert, {"rb_hash_bulk_insert", SC_FILL, .shapes = "hash"}},
    {hash_update, {"hash.update", SC_COPY, .shapes = "hash"}},
    {hash_update_by_block, {"hash.update.block", SC_COPY, .shapes = "hash"}},
    {calling_aset, {"calling-hash.store", SC_SET, .shapes = "calling-hash"}},
    {calling_aset, {"calling-hash.store.new", SC_APPEND, .shapes = "calling-hash"}},
    {calling_delete, {"calling-hash.delete", SC_REMOVE, "calling-hash", .flags = SC_AT_BACK}},
    {calling_rehash, {"calling-hash.rehash", SC_SET, .shapes = "calling-hash"}},
    {calling_update, {"calling-hash.update", SC_REPLACE, .shapes = "calling-hash"}},
    {hash_set_ifnone, {"rb_hash_set_ifnone", SC_SET, .slot = "default"}},
    {hash_aset_key, {"rb_hash_aset.key", SC_SET, KEYED, .slot = "key"}},
    {hash_rehash_key, {"hash.rehash", SC_SET, KEYED, .slot = "key"}},
    {weak_key_assign,
     {"weak-key-assignment", SC_SET, .slot = "weak-key", .flags = SC_ONCE | SC_NEEDS_VALUE}},
    {struct_aset, {"rb_struct_aset", SC_SET, .shapes = STRUCTS}},
    {ivar_set, {"rb_ivar_set", SC_SET, .shapes = "object class"}},
    {ivar_redefine, {"remove_instance_variable", SC_SET, .shapes = "object class"}},
    {ivar_set, {"rb_ivar_set.generic", SC_SET, .slot = "variable"}},
    {ivar_assign, {"variable-assignment", SC_SET, .slot = "variable"}},
    {cvar_set, {"rb_cvar_set", SC_SET, .slot = "class-variable"}},
    {const_set, {"rb_const_set", SC_SET, .slot = "constant"}},
    {captured_assign, {"captured-assignment", SC_SET, .slot = "captured"}},
    {binding_set, {"binding.local_variable_set", SC_SET, .slot = "captured"}},
    {index_assign, {"index-assignment", SC_SET, .shapes = "array hash struct weak-map"}},
    {initialize_copy, {"initialize_copy", SC_REPLACE, .shapes = "hash " STRUCTS}},
    {set_add, {CRUBY_HAS_SETS ? "set.add" : NULL, SC_SET, .slot = "member"}},
    {set_merge, {"set.merge", SC_SET, .slot = "member"}},
    {set_reset, {"set.reset", SC_SET, .slot = "member"}},
    {set_map, {"set.map", SC_SET, "set", .slot = "member"}},
};

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    ways[store->path].write(&(struct write){
        .holder = cruby_registers[store->holder],
        .value = cruby_registers[store->value],
        .source = cruby_registers[store->source],
        .index = INT2FIX(store->slot),
        .slot = store->slot,
        .from = store->from,
        .count = store->count,
    });
    return true;
}

void cruby_start_paths(struct sc_adapter *adapter)
{
    adapter->paths = SC_PATHS_OF(ways);
    adapter->store = store;
}
