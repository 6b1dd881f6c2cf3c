/* The kinds of object: how each is made and read. */
#include "sgen.h"

enum { ANY_SIZE = 1 << 24, FIELDS = 3 };

/* The structs mix references with numbers, so that the collector needs their layout. */
#define PAIR "System.Collections.Generic.KeyValuePair`2[System.Int64,System.Object]"
#define VALUE_TUPLE "System.ValueTuple`4[System.Object,System.Object,System.Object,System.Int64]"

enum shape {
    SHAPE_ARRAY,
    SHAPE_STRUCT_ARRAY,
    SHAPE_OBJECT,
    SHAPE_BOXED_STRUCT,
    SHAPE_BYTES,
    SHAPE_LIST,
    SHAPE_DICTIONARY,
    SHAPE_KEYED_DICTIONARY,
    SHAPE_WEAK_REFERENCE,
    SHAPE_WEAK_TABLE,
    SHAPE_COUNT
};

static const struct sc_shape shapes[SHAPE_COUNT + 1] = {
    [SHAPE_ARRAY] = {"array", ANY_SIZE, .flags = SC_FINALIZABLE | SC_OWNS_BUFFER | SC_PINNABLE},
    [SHAPE_STRUCT_ARRAY] = {"struct-array", ANY_SIZE, .flags = SC_PINNABLE},
    [SHAPE_OBJECT] = {"object", FIELDS, FIELDS, .flags = SC_FINALIZABLE | SC_PINNABLE},
    [SHAPE_BOXED_STRUCT] = {"boxed-struct", FIELDS, .min_elements = FIELDS},
    [SHAPE_BYTES] = {"bytes", .flags = SC_PAYLOAD | SC_FINALIZABLE | SC_PINNABLE},
    [SHAPE_LIST] = {"list", ANY_SIZE, .flags = SC_FINALIZABLE},
    [SHAPE_DICTIONARY] = {"dictionary", .max_elements = ANY_SIZE},
    /* Only these are hashed by identity, and not by their changing contents. */
    [SHAPE_KEYED_DICTIONARY] = {"identity-dictionary",
                                .named = {{"identity-key",
                                           .accepts = "array struct-array bytes list dictionary"}}},
    [SHAPE_WEAK_REFERENCE] = {"weak-reference", .named = {{"target", .strength = SC_WEAK}}},
    [SHAPE_WEAK_TABLE] = {"conditional-weak-table",
                          .named = {{"key", .strength = SC_EPHEMERON_KEY},
                                    {"value", .strength = SC_EPHEMERON_VALUE}}},
};

/* ---- Allocation ---- */

static MonoObject *new_array(MonoClass *class, uint32_t length)
{
    return (MonoObject *)mono_array_new(mono_domain_get(), class, length);
}

/* A constructor may collect before it has set any field. */
#define UNCONSTRUCTED(name)                                                                        \
    ({                                                                                             \
        MonoObject *object_ = SGEN_NEW(name);                                                      \
        sc_may_collect();                                                                          \
        object_;                                                                                   \
    })

static MonoObject *new_object(const struct sc_allocation *allocation)
{
    MonoObject *object;
    switch (allocation->shape) {
    case SHAPE_ARRAY:
        return new_array(mono_get_object_class(), allocation->elements);
    case SHAPE_STRUCT_ARRAY:
        return new_array(SGEN_CLASS(PAIR), allocation->elements);
    case SHAPE_OBJECT:
        return SGEN_NEW(SGEN_TUPLE);
    case SHAPE_BOXED_STRUCT:
        return SGEN_NEW(VALUE_TUPLE);
    case SHAPE_BYTES:
        object = new_array(mono_get_byte_class(), allocation->payload_bytes);
        if (object)
            sc_payload_fill(sgen_element(object, 0), allocation->payload_bytes, allocation->id);
        return object;
    case SHAPE_LIST:
        object = UNCONSTRUCTED(SGEN_LIST);
        SGEN_CALL(SGEN_LIST, ".ctor()", object, NULL);
        for (uint32_t added = 0; added < allocation->elements; added++)
            SGEN_CALL(SGEN_LIST, "Add", object, NULL);
        return object;
    case SHAPE_DICTIONARY:
        object = UNCONSTRUCTED(SGEN_DICTIONARY);
        SGEN_CALL(SGEN_DICTIONARY, ".ctor()", object, NULL);
        return object;
    case SHAPE_KEYED_DICTIONARY:
        object = UNCONSTRUCTED(SGEN_KEYED_DICTIONARY);
        SGEN_CALL(SGEN_KEYED_DICTIONARY, ".ctor()", object, NULL);
        return object;
    case SHAPE_WEAK_REFERENCE:
        object = UNCONSTRUCTED(SGEN_WEAK_REFERENCE);
        SGEN_CALL(SGEN_WEAK_REFERENCE, ".ctor(object)", object, NULL);
        return object;
    default:
        object = UNCONSTRUCTED(SGEN_WEAK_TABLE);
        SGEN_CALL(SGEN_WEAK_TABLE, ".ctor()", object, NULL);
        return object;
    }
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    MonoObject *object = new_object(allocation);
    if (object)
        sgen_put(allocation->to, object);
    sgen_catch_up();
    if (object)
        sgen_watch(object, allocation->id,
                   allocation->shape == SHAPE_WEAK_REFERENCE ||
                       allocation->shape == SHAPE_WEAK_TABLE);
    return object != NULL;
}

/* ---- Reading ---- */

void *sgen_element(MonoObject *array, int32_t index)
{
    int size = mono_array_element_size(mono_object_get_class(array));
    return mono_array_addr_with_size((MonoArray *)array, size, (uintptr_t)index);
}

MonoClassField *sgen_field_of(MonoObject *holder, int32_t slot)
{
    void *iterator = NULL;
    MonoClassField *field = NULL;
    for (int32_t index = 0; index <= slot; index++)
        field = mono_class_get_fields(mono_object_get_class(holder), &iterator);
    return field;
}

MonoObject **sgen_slot_address(unsigned shape, MonoObject *holder, int32_t slot)
{
    if (shape == SHAPE_ARRAY)
        return sgen_element(holder, slot);
    if (shape == SHAPE_STRUCT_ARRAY) {
        MonoClassField *field =
            SGEN_ONCE(MonoClassField, sgen_find_field(SGEN_CLASS(PAIR), "value"));
        size_t offset = mono_field_get_offset(field) - sizeof(MonoObject); /* it is not boxed */
        return (MonoObject **)((char *)sgen_element(holder, slot) + offset);
    }
    if (shape == SHAPE_OBJECT || shape == SHAPE_BOXED_STRUCT)
        return (MonoObject **)((char *)holder + mono_field_get_offset(sgen_field_of(holder, slot)));
    return NULL;
}

static MonoObject *read_list(MonoObject *holder, int32_t slot)
{
    return SGEN_CALL(SGEN_LIST, "get_Item", holder, &slot);
}

static MonoObject *first_key(MonoObject *keys)
{
    sc_may_collect(); /* boxing the count could */
    int32_t *count = mono_object_unbox(SGEN_CALL(SGEN_LIST, "get_Count", keys, NULL));
    return *count ? read_list(keys, 0) : NULL;
}

static bool is_true(MonoObject *boxed)
{
    return *(MonoBoolean *)mono_object_unbox(boxed);
}

/* In both tables the key has to be found by its hash too, which a move must not change. */
static MonoObject *read_identity_key(MonoObject *holder)
{
    MonoObject *keys = SGEN_NEW(SGEN_LIST);
    SGEN_CALL(SGEN_LIST, ".ctor()", keys, NULL);
    SGEN_CALL(SGEN_LIST, "AddRange", keys,
              SGEN_CALL(SGEN_KEYED_DICTIONARY, "get_Keys", holder, NULL));
    MonoObject *key = first_key(keys);
    return key && is_true(SGEN_CALL(SGEN_KEYED_DICTIONARY, "ContainsKey", holder, key)) ? key
                                                                                        : NULL;
}

static MonoObject *read_weak_table(MonoObject *holder, int32_t slot)
{
    MonoObject *key = first_key(SGEN_CALL(SGEN_WEAK_TABLE, "get_Keys", holder, NULL)), *value;
    if (!key || !is_true(SGEN_CALL(SGEN_WEAK_TABLE, "TryGetValue", holder, key, &value)))
        return NULL;
    return slot == SC_NAMED_SLOT(0) ? key : value;
}

static MonoObject *read_slot(MonoObject *holder, unsigned shape, int32_t slot)
{
    MonoObject *value = NULL;
    switch (shape) {
    case SHAPE_LIST:
        return read_list(holder, slot);
    case SHAPE_DICTIONARY:
        SGEN_CALL(SGEN_DICTIONARY, "TryGetValue", holder, &slot, &value);
        return value;
    case SHAPE_KEYED_DICTIONARY:
        return read_identity_key(holder);
    case SHAPE_WEAK_REFERENCE:
        return SGEN_CALL(SGEN_WEAK_REFERENCE, "get_Target", holder, NULL);
    case SHAPE_WEAK_TABLE:
        return read_weak_table(holder, slot);
    default:
        return *sgen_slot_address(shape, holder, slot);
    }
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    MonoObject *object = sgen_get(load->holder);
    if (load->slot != SC_SELF)
        object = read_slot(object, load->shape, load->slot);
    sgen_catch_up();
    sc_id id = object ? sgen_id_of(object) : 0;
    sgen_put(load->to, id == UINT32_MAX ? NULL : object); /* a stale address must not be a root */
    return id;
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    MonoObject *object = sgen_get(reg);
    return mono_array_length((MonoArray *)object) == bytes &&
           sc_payload_matches(sgen_element(object, 0), bytes, id);
}

void sgen_start_shapes(struct sc_adapter *adapter)
{
    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
}
