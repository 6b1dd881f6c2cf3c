/* The ways to write a reference. */
#include "sgen.h"

/* An sc_store, with objects in place of registers. It is on the stack, which pins them. */
struct write {
    MonoObject *holder, *value, *source;
    MonoObject **address; /* of the slot */
    int32_t slot, from, count;
};

/* ---- The embedding API ---- */

static void set_arrayref(struct write *w)
{
    mono_gc_wbarrier_set_arrayref((MonoArray *)w->holder, w->address, w->value);
}

static void set_field(struct write *w)
{
    mono_gc_wbarrier_set_field(w->holder, w->address, w->value);
}

static void generic_store(struct write *w)
{
    mono_gc_wbarrier_generic_store(w->address, w->value);
}

static void generic_store_atomic(struct write *w)
{
    mono_gc_wbarrier_generic_store_atomic(w->address, w->value);
}

static void raw(struct write *w)
{
    *w->address = w->value;
}

/* Another thread may stop this one between the two, and then only the stack keeps the value. */
static void generic_nostore(struct write *w)
{
    raw(w);
    sc_may_collect();
    mono_gc_wbarrier_generic_nostore(w->address);
}

static void field_set_value(struct write *w)
{
    mono_field_set_value(w->holder, sgen_field_of(w->holder, w->slot), w->value);
}

static void arrayref_copy(struct write *w)
{
    mono_gc_wbarrier_arrayref_copy(w->address, sgen_element(w->source, w->from), w->count);
}

static void value_copy(struct write *w)
{
    mono_gc_wbarrier_value_copy(sgen_element(w->holder, w->slot), sgen_element(w->source, w->from),
                                w->count,
                                mono_class_get_element_class(mono_object_get_class(w->holder)));
}

static void value_copy_from_stack(struct write *w)
{
    MonoObject *pair[sizeof(int64_t) / sizeof(MonoObject *) * 2] = {0};
    pair[w->address - (MonoObject **)sgen_element(w->holder, w->slot)] = w->value;
    mono_value_copy_array((MonoArray *)w->holder, w->slot, pair, 1);
}

static void value_copy_boxed(struct write *w)
{
    mono_value_copy(mono_object_unbox(w->holder), mono_object_unbox(w->source),
                    mono_object_get_class(w->holder));
}

static void object_copy(struct write *w)
{
    mono_gc_wbarrier_object_copy(w->holder, w->source);
}

/* ---- Managed code, with the barriers that the JIT compiler emits ---- */

static void interlocked_exchange(struct write *w)
{
    SGEN_CALL("System.Threading.Interlocked", "Exchange(object&,object)", NULL, w->address,
              w->value);
}

/* Plain `stfld`s, which is also how C# assigns a captured local. */
static void tuple_constructor(struct write *w)
{
    MonoObject *items[SGEN_TUPLE_SLOTS];
    for (int32_t slot = 0; slot < SGEN_TUPLE_SLOTS; slot++)
        mono_field_get_value(w->holder, sgen_field_of(w->holder, slot), &items[slot]);
    items[w->slot] = w->value;
    SGEN_CALL(SGEN_TUPLE, ".ctor", w->holder, items[0], items[1], items[2]);
}

static void array_set_value(struct write *w)
{
    SGEN_CALL("System.Array", "SetValue(object,int)", w->holder, w->value, &w->slot);
}

static void array_copy(struct write *w)
{
    SGEN_CALL("System.Array", "Copy(Array,int,Array,int,int)", NULL, w->source, &w->from, w->holder,
              &w->slot, &w->count);
}

static void list_set(struct write *w)
{
    SGEN_CALL(SGEN_LIST, "set_Item", w->holder, &w->slot, w->value);
}

static void list_add(struct write *w)
{
    SGEN_CALL(SGEN_LIST, "Add", w->holder, w->value);
}

static void list_insert(struct write *w)
{
    SGEN_CALL(SGEN_LIST, "Insert", w->holder, &w->slot, w->value);
}

static void list_remove_at(struct write *w)
{
    SGEN_CALL(SGEN_LIST, "RemoveAt", w->holder, &w->slot);
}

static void list_add_range(struct write *w)
{
    SGEN_CALL(SGEN_LIST, "AddRange", w->holder, w->source);
}

static void dictionary_set(struct write *w)
{
    SGEN_CALL(SGEN_DICTIONARY, "set_Item", w->holder, &w->slot, w->value);
}

static void dictionary_add(struct write *w)
{
    SGEN_CALL(SGEN_DICTIONARY, "Add", w->holder, &w->slot, w->value);
}

static void dictionary_remove(struct write *w)
{
    SGEN_CALL(SGEN_DICTIONARY, "Remove(int)", w->holder, &w->slot);
    sc_may_collect();
    if (w->value)
        dictionary_add(w);
}

static void dictionary_add_key(struct write *w)
{
    SGEN_CALL(SGEN_KEYED_DICTIONARY, "Clear", w->holder, NULL);
    sc_may_collect();
    if (w->value)
        SGEN_CALL(SGEN_KEYED_DICTIONARY, "Add", w->holder, w->value, &w->slot);
}

/* One that was revived has lost its handle to its own finalizer, and has to be made anew. */
static void weak_reference_set(struct write *w)
{
    MonoClassField *field =
        SGEN_ONCE(MonoClassField, sgen_find_field(mono_object_get_class(w->holder), "gcHandle"));
    uintptr_t handle = 0;
    mono_field_get_value(w->holder, field, &handle);
    if (!handle) {
        SGEN_CALL(SGEN_WEAK_REFERENCE, ".ctor(object)", w->holder, NULL);
        SGEN_CALL("System.GC", "ReRegisterForFinalize", NULL, w->holder);
    }
    SGEN_CALL(SGEN_WEAK_REFERENCE, "set_Target", w->holder, w->value);
}

static void weak_table_add(struct write *w)
{
    SGEN_CALL(SGEN_WEAK_TABLE, "Clear", w->holder, NULL);
    sc_may_collect();
    SGEN_CALL(SGEN_WEAK_TABLE, "Add", w->holder, w->source, w->value);
}

#define FIELDS "object boxed-struct"
#define DIRECT "array struct-array " FIELDS

static const struct way {
    void (*write)(struct write *w);
    struct sc_path path;
} ways[] = {
    {set_arrayref, {"wbarrier_set_arrayref", SC_SET, "array", .flags = SC_CONCURRENT}},
    {set_field, {"wbarrier_set_field", SC_SET, FIELDS, .flags = SC_CONCURRENT}},
    {generic_store, {"wbarrier_generic_store", SC_SET, DIRECT, .flags = SC_CONCURRENT}},
    {generic_store_atomic,
     {"wbarrier_generic_store_atomic", SC_SET, DIRECT, .flags = SC_CONCURRENT}},
    {generic_nostore, {"wbarrier_generic_nostore", SC_SET, DIRECT, .flags = SC_CONCURRENT}},
    {raw, {"raw", SC_SET, DIRECT, .flags = SC_NO_BARRIER}},
    {field_set_value, {"mono_field_set_value", SC_SET, FIELDS, .flags = SC_CONCURRENT}},
    {arrayref_copy, {"wbarrier_arrayref_copy", SC_COPY, .shapes = "array"}},
    {value_copy, {"wbarrier_value_copy", SC_COPY, .shapes = "struct-array"}},
    {value_copy_from_stack,
     {"mono_value_copy_array", SC_SET, "struct-array", .flags = SC_CONCURRENT}},
    {value_copy_boxed, {"mono_value_copy", SC_REPLACE, .shapes = "boxed-struct"}},
    {object_copy, {"wbarrier_object_copy", SC_REPLACE, .shapes = FIELDS}},
    {interlocked_exchange,
     {"interlocked.exchange", SC_SET, "array object", .flags = SC_CONCURRENT}},
    {tuple_constructor, {"stfld", SC_SET, .shapes = "object"}},
    {array_set_value, {"array.setvalue", SC_SET, "array", .flags = SC_CONCURRENT}},
    {array_copy, {"array.copy", SC_COPY, .shapes = "array struct-array"}},
    {list_set, {"list.item", SC_SET, .shapes = "list"}},
    {list_add, {"list.add", SC_APPEND, .shapes = "list"}},
    {list_insert, {"list.insert", SC_INSERT, .shapes = "list"}},
    {list_remove_at, {"list.removeat", SC_REMOVE, .shapes = "list"}},
    {list_add_range, {"list.addrange", SC_CONCAT, .shapes = "list"}},
    {dictionary_set, {"dictionary.item", SC_SET, .shapes = "dictionary"}},
    {dictionary_add, {"dictionary.add", SC_APPEND, .shapes = "dictionary"}},
    {dictionary_remove, {"dictionary.remove", SC_SET, .shapes = "dictionary"}},
    {dictionary_add_key, {"dictionary.add-key", SC_SET, .slot = "identity-key"}},
    {weak_reference_set, {"weakreference.target", SC_SET, .slot = "target"}},
    {weak_table_add, {"conditionalweaktable.add", SC_PAIR, .slot = "key"}},
};

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    MonoObject *holder = sgen_get(store->holder);
    ways[store->path].write(&(struct write){
        .holder = holder,
        .value = sgen_get(store->value),
        .source = sgen_get(store->source),
        .address = sgen_slot_address(store->shape, holder, store->slot),
        .slot = store->slot,
        .from = (int32_t)store->from,
        .count = (int32_t)store->count,
    });
    sgen_catch_up();
    return true;
}

void sgen_start_paths(struct sc_adapter *adapter)
{
    adapter->paths = SC_PATHS_OF(ways);
    adapter->store = store;
}
