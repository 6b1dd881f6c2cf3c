/* The kinds of object, and questions about one. */
#include "hotspot.h"

enum { ID_BYTES = 4, MOST_ELEMENTS = 1 << 24 };

static struct sc_shape shapes[] = {
    [JVM_ARRAY] = {"array", MOST_ELEMENTS, .flags = SC_FINALIZABLE},
    [JVM_OBJECT] = {"object", .flags = SC_FINALIZABLE,
                    .named = {{.name = "first"}, {.name = "second"}}},
    [JVM_BYTES] = {"bytes", .flags = SC_PAYLOAD},
    [JVM_VECTOR] = {"vector", .max_elements = MOST_ELEMENTS},
    [JVM_BOX] = {"box", 2, .min_elements = 2},
    [JVM_LIST] = {"list", .max_elements = MOST_ELEMENTS},
    [JVM_WEAK] = {"weak", MOST_ELEMENTS, .strength = SC_WEAK},
    [JVM_HUGE_ARRAY] = {"huge-array", 2, 2, .max_objects = 4},
    [JVM_CLASS] = {"class", .named = {{.name = "static"}}, .max_objects = 2},
    [JVM_UNWATCHED] = {"unwatched", .flags = SC_UNWATCHED},
    {0},
};

jint jvm_length_of(const struct sc_allocation *allocation)
{
    /* An array this long is born old, under the adapter's flags. The store of its id then dirties
     * a card, which must not be that of any slot. */
    enum { HUGE = 140000, LONG = 60000, CARD = 256 };
    jint elements = (jint)allocation->elements;
    switch (allocation->shape) {
    case JVM_ARRAY:
        return elements + 1 + (elements >= LONG ? CARD : 0);
    case JVM_HUGE_ARRAY:
        return HUGE;
    case JVM_BYTES:
        return ID_BYTES + (jint)allocation->payload_bytes;
    default:
        return elements;
    }
}

jfieldID jvm_static_slot(struct jvm *jvm, jclass holder)
{
    return JNI(GetStaticFieldID, holder, "value", JVM_OBJECT_TYPE);
}

static jclass make_class(struct jvm *jvm, sc_id id)
{
    jclass loaders = JVM_CLASS_OF("sweepcheck/Loader");
    jobject loader =
        JNI(NewObject, loaders, JVM_ONCE(jvm_find_method(jvm, loaders, "<init>", "()V", false)));
    jclass made = loader ? jvm_define_class(jvm, "sweepcheck/Statics", loader) : NULL;
    if (!made)
        return NULL;
    jfieldID field = JNI(GetStaticFieldID, made, "id", "I");
    if (!field)
        return NULL;
    JNI(SetStaticIntField, made, field, (jint)id);
    return made;
}

static void fill_bytes(struct jvm *jvm, jbyteArray array, sc_id id, uint32_t payload_bytes)
{
    unsigned char *bytes = JNI(GetPrimitiveArrayCritical, array, NULL);
    for (int i = 0; i < ID_BYTES; i++)
        bytes[i] = (unsigned char)(id >> 8 * (ID_BYTES - 1 - i));
    sc_payload_fill(bytes + ID_BYTES, payload_bytes, id);
    JNI(ReleasePrimitiveArrayCritical, array, bytes, 0);
}

jobject jvm_make(struct jvm *jvm, const struct sc_allocation *allocation)
{
    if (allocation->shape == JVM_CLASS)
        return make_class(jvm, allocation->id);
    jobject made = JVM_CALL_STATIC(Object, "sweepcheck/Shapes", "make", "(III)" JVM_OBJECT_TYPE,
                                   allocation->shape, allocation->id, jvm_length_of(allocation));
    if (made && allocation->shape == JVM_BYTES)
        fill_bytes(jvm, made, allocation->id, allocation->payload_bytes);
    return made;
}

sc_id jvm_id_of(struct jvm *jvm, jobject object)
{
    enum { NOBODYS_ID = (1 << 30) - 2 };
    if (!object)
        return 0;
    jint id = JVM_CALL_STATIC(Int, "sweepcheck/Shapes", "idOf", "(" JVM_OBJECT_TYPE ")I", object);
    jvm_check(jvm);
    if (id < 0 && JNI(IsInstanceOf, object, JVM_CLASS_OF("java/lang/Class"))) {
        jfieldID field = JNI(GetStaticFieldID, object, "id", "I");
        jvm_check(jvm);
        id = JNI(GetStaticIntField, object, field);
    }
    return id > 0 ? (sc_id)id : NOBODYS_ID;
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    struct jvm *jvm = context;
    jvm_enter(jvm);
    jobject made = jvm_make(jvm, allocation);
    bool is_made = jvm_had_memory(jvm);
    if (is_made) {
        jvm_watch(jvm, made, allocation);
        jvm_put(jvm, allocation->to, made);
    }
    jvm_leave(jvm);
    jvm_catch_up(jvm);
    return is_made;
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t payload_bytes)
{
    struct jvm *jvm = context;
    jbyteArray array = jvm_get(jvm, reg);
    if (JNI(GetArrayLength, array) != ID_BYTES + (jsize)payload_bytes)
        return false;
    unsigned char *bytes = JNI(GetPrimitiveArrayCritical, array, NULL);
    bool is_intact = sc_payload_matches(bytes + ID_BYTES, payload_bytes, id);
    JNI(ReleasePrimitiveArrayCritical, array, bytes, JNI_ABORT);
    return is_intact;
}

static uint64_t identity(void *context, unsigned reg)
{
    struct jvm *jvm = context;
    return (uint32_t)JVM_CALL_STATIC(Int, "java/lang/System", "identityHashCode",
                                     "(" JVM_OBJECT_TYPE ")I", jvm_get(jvm, reg));
}

static uint64_t location(void *context, unsigned reg)
{
    struct jvm *jvm = context;
    uint64_t address = (uint64_t)JVM_WHITE_BOX(Long, "getObjectAddress0", "(" JVM_OBJECT_TYPE ")J",
                                               jvm_get(jvm, reg));
    return jvm->collector == JVM_Z ? address % (UINT64_C(1) << JVM_Z_OFFSET_BITS) : address;
}

void jvm_start_shapes(struct sc_adapter *adapter)
{
    if (!adapter->reports_only_at_majors)
        shapes[JVM_UNWATCHED].name = NULL;
    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->payload_intact = payload_intact;
    adapter->identity = identity;
    adapter->location = location;
}
