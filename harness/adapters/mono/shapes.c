/* The kinds of object: how each is made and read. */
#include "sgen.h"

enum { ANY_SIZE = 1 << 24, FIELDS = 3 };

/* The structs mix references with numbers, so that the collector needs their layout. */
#define PAIR "System.Collections.Generic.KeyValuePair`2[System.Int64,System.Object]"
#define TUPLE "System.Tuple`3[System.Object,System.Object,System.Object]"
#define VALUE_TUPLE "System.ValueTuple`4[System.Object,System.Object,System.Object,System.Int64]"

static MonoObject *new_array_of(MonoClass *class, uint32_t length)
{
    return (MonoObject *)mono_array_new(mono_domain_get(), class, length);
}

static MonoObject *new_instance(MonoClass *class)
{
    return mono_object_new(mono_domain_get(), class);
}

static MonoObject *new_array(const struct sc_allocation *allocation)
{
    return new_array_of(mono_get_object_class(), allocation->elements);
}

static MonoObject *new_struct_array(const struct sc_allocation *allocation)
{
    return new_array_of(SGEN_CLASS(PAIR), allocation->elements);
}

static MonoObject *new_object(const struct sc_allocation *allocation)
{
    (void)allocation;
    return new_instance(SGEN_CLASS(TUPLE));
}

static MonoObject *new_boxed_struct(const struct sc_allocation *allocation)
{
    (void)allocation;
    return new_instance(SGEN_CLASS(VALUE_TUPLE));
}

static void *payload_of(MonoObject *bytes)
{
    return mono_array_addr_with_size((MonoArray *)bytes, 1, 0);
}

static MonoObject *new_bytes(const struct sc_allocation *allocation)
{
    MonoObject *bytes = new_array_of(mono_get_byte_class(), allocation->payload_bytes);
    if (bytes)
        sc_payload_fill(payload_of(bytes), allocation->payload_bytes, allocation->id);
    return bytes;
}

static MonoObject *new_list(const struct sc_allocation *allocation)
{
    MonoObject *list = new_instance(SGEN_CLASS(SGEN_LIST));
    SGEN_CALL(SGEN_LIST, ".ctor()", list, NULL);
    for (uint32_t added = 0; added < allocation->elements; added++)
        SGEN_CALL(SGEN_LIST, "Add", list, NULL);
    return list;
}

static MonoObject *new_dictionary(const struct sc_allocation *allocation)
{
    (void)allocation;
    MonoObject *dictionary = new_instance(SGEN_CLASS(SGEN_DICTIONARY));
    SGEN_CALL(SGEN_DICTIONARY, ".ctor()", dictionary, NULL);
    return dictionary;
}

static MonoObject *new_weak_reference(const struct sc_allocation *allocation)
{
    (void)allocation;
    MonoObject *reference = new_instance(SGEN_CLASS(SGEN_WEAK_REFERENCE));
    SGEN_CALL(SGEN_WEAK_REFERENCE, ".ctor(object)", reference, NULL);
    return reference;
}

static MonoObject *new_weak_table(const struct sc_allocation *allocation)
{
    (void)allocation;
    MonoObject *table = new_instance(SGEN_CLASS(SGEN_WEAK_TABLE));
    SGEN_CALL(SGEN_WEAK_TABLE, ".ctor()", table, NULL);
    return table;
}

static void *element_address(MonoObject *holder, int32_t slot)
{
    return mono_array_addr_with_size((MonoArray *)holder, sizeof(MonoObject *), (uintptr_t)slot);
}

static void *struct_element_address(MonoObject *holder, int32_t slot)
{
    MonoClass *pair = SGEN_CLASS(PAIR);
    MonoClassField *field = SGEN_ONCE(MonoClassField, sgen_find_field(pair, "value"));
    char *element = mono_array_addr_with_size((MonoArray *)holder,
                                              mono_class_array_element_size(pair), (uintptr_t)slot);
    return element + mono_field_get_offset(field) - sizeof(MonoObject); /* it is not boxed */
}

MonoClassField *sgen_field_of(MonoObject *holder, int32_t slot)
{
    void *iterator = NULL;
    MonoClassField *field = NULL;
    for (int32_t index = 0; index <= slot; index++)
        field = mono_class_get_fields(mono_object_get_class(holder), &iterator);
    return field;
}

static void *field_address(MonoObject *holder, int32_t slot)
{
    return (char *)holder + mono_field_get_offset(sgen_field_of(holder, slot));
}

static MonoObject *read_list(MonoObject *holder, int32_t slot)
{
    return SGEN_CALL(SGEN_LIST, "get_Item", holder, &slot);
}

static MonoObject *read_dictionary(MonoObject *holder, int32_t slot)
{
    MonoObject *value = NULL;
    SGEN_CALL(SGEN_DICTIONARY, "TryGetValue", holder, &slot, &value);
    return value;
}

static MonoObject *read_weak_reference(MonoObject *holder, int32_t slot)
{
    (void)slot;
    return SGEN_CALL(SGEN_WEAK_REFERENCE, "get_Target", holder, NULL);
}

static MonoObject *read_weak_table(MonoObject *holder, int32_t slot)
{
    MonoObject *keys = SGEN_CALL(SGEN_WEAK_TABLE, "get_Keys", holder, NULL);
    if (*(int32_t *)mono_object_unbox(SGEN_CALL(SGEN_LIST, "get_Count", keys, NULL)) == 0)
        return NULL;
    MonoObject *found = read_list(keys, 0);
    if (slot == SC_NAMED_SLOT(1))
        SGEN_CALL(SGEN_WEAK_TABLE, "TryGetValue", holder, found, &found);
    return found;
}

/* A shape has either `address` or `read`, unless it has no slots. */
static const struct kind {
    MonoObject *(*create)(const struct sc_allocation *allocation);
    void *(*address)(MonoObject *holder, int32_t slot);
    MonoObject *(*read)(MonoObject *holder, int32_t slot);
    struct sc_shape shape;
} kinds[] = {
    {new_array, element_address,
     .shape = {"array", ANY_SIZE, .flags = SC_FINALIZABLE | SC_OWNS_BUFFER}},
    {new_struct_array, struct_element_address, .shape = {"struct-array", .max_elements = ANY_SIZE}},
    {new_object, field_address, .shape = {"object", FIELDS, FIELDS, .flags = SC_FINALIZABLE}},
    {new_boxed_struct, field_address, .shape = {"boxed-struct", FIELDS, .min_elements = FIELDS}},
    {new_bytes, .shape = {"bytes", .flags = SC_PAYLOAD | SC_FINALIZABLE}},
    {new_list, .read = read_list, {"list", ANY_SIZE, .flags = SC_FINALIZABLE}},
    {new_dictionary, .read = read_dictionary, {"dictionary", .max_elements = ANY_SIZE}},
    {new_weak_reference,
     .read = read_weak_reference,
     {"weak-reference", .named = {{"target", .strength = SC_WEAK}}}},
    {new_weak_table,
     .read = read_weak_table,
     {"conditional-weak-table",
      .named = {{"key", .strength = SC_EPHEMERON_KEY}, {"value", .strength = SC_EPHEMERON_VALUE}}}},
};
enum { KINDS = sizeof kinds / sizeof *kinds };

const struct sc_shape *sgen_list_shapes(void)
{
    static struct sc_shape shapes[KINDS + 1];
    for (unsigned kind = 0; kind < KINDS; kind++)
        shapes[kind] = kinds[kind].shape;
    return shapes;
}

MonoObject **sgen_slot_address(unsigned shape, MonoObject *holder, int32_t slot)
{
    return kinds[shape].address ? kinds[shape].address(holder, slot) : NULL;
}

bool sgen_allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    const struct kind *kind = &kinds[allocation->shape];
    MonoObject *object = kind->create(allocation);
    if (object)
        sgen_put(allocation->to, object);
    sgen_catch_up(); /* first, since it may lie where another was before a collection */
    if (object)
        sgen_watch(object, allocation->id,
                   kind->create == new_weak_reference || kind->create == new_weak_table);
    return object != NULL;
}

sc_id sgen_load(void *context, const struct sc_load *load)
{
    (void)context;
    const struct kind *kind = &kinds[load->shape];
    MonoObject *object = sgen_get(load->holder);
    if (load->slot != SC_SELF)
        object = kind->read ? kind->read(object, load->slot)
                            : *sgen_slot_address(load->shape, object, load->slot);
    sgen_catch_up();
    sc_id id = object ? sgen_id_of(object) : 0;
    sgen_put(load->to, id == UINT32_MAX ? NULL : object); /* a stale address must not be a root */
    return id;
}

bool sgen_payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    MonoObject *object = sgen_get(reg);
    return mono_array_length((MonoArray *)object) == bytes &&
           sc_payload_matches(payload_of(object), bytes, id);
}
