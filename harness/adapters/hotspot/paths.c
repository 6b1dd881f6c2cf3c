/* The ways to store and to load. Most are methods of PathsInTierX.java. */
#include "hotspot.h"

/* For a call that C1 has no intrinsic for. It would only call the same code as the interpreter. */
#define NOT_IN_C1 (SC_IN_TIER(JVM_INTERPRETER) | SC_IN_TIER(JVM_C2))
#define EVERY SC_IN_EVERY_TIER
#define ARRAYS "array huge-array"

enum means { IN_JAVA, BY_JNI, RAW, BY_PUTSTATIC };

static const struct way {
    struct sc_path path;
    const char *method;
    enum means means;
} ways[] = {
    {{"jni", SC_SET, .shapes = ARRAYS}, .means = BY_JNI},
    {{"aastore", SC_SET, ARRAYS, .flags = EVERY}, .method = "aastore"},
    {{"arraycopy", SC_COPY, "array", .flags = EVERY}, .method = "arraycopy"},
    {{"arraycopy-untyped", SC_COPY, "array", .flags = SC_IN_TIER(JVM_C1) | SC_IN_TIER(JVM_C2)},
     .method = "arraycopyUntyped"},
    {{"fill", SC_FILL, "array", .flags = EVERY}, .method = "fill"},
    {{"reflect-element", SC_SET, .shapes = "array"}, .method = "reflectElement"},
    {{"handle-set", SC_SET, "array", .flags = EVERY}, .method = "handleSet"},
    {{"handle-cas", SC_SET, "array", .flags = EVERY}, .method = "handleCas"},
    {{"handle-swap", SC_SET, "array", .flags = EVERY}, .method = "handleSwap"},
    {{"unsafe-put", SC_SET, "array", .flags = EVERY}, .method = "unsafePut"},
    {{"unsafe-exchange", SC_SET, "array", .flags = NOT_IN_C1}, .method = "unsafeExchange"},
    {{"raw", SC_SET, ARRAYS, .flags = SC_NO_BARRIER}, .means = RAW},

    {{"jni-first", SC_SET, "object", .slot = "first"}, .means = BY_JNI},
    {{"jni-second", SC_SET, "object", .slot = "second"}, .means = BY_JNI},
    {{"putfield-first", SC_SET, "object", "first", EVERY}, .method = "putFirst"},
    {{"putfield-second", SC_SET, "object", "second", EVERY}, .method = "putSecond"},
    {{"handle-volatile", SC_SET, "object", "first", EVERY}, .method = "handleVolatile"},
    {{"handle-exchange", SC_SET, "object", "first", NOT_IN_C1}, .method = "handleExchange"},
    {{"unsafe-cas", SC_SET, "object", "second", EVERY}, .method = "unsafeCas"},
    {{"unsafe-swap", SC_SET, "object", "second", EVERY}, .method = "unsafeSwap"},
    {{"reflect-field", SC_SET, "object", .slot = "second"}, .method = "reflectField"},
    {{"raw-first", SC_SET, "object", "first", SC_NO_BARRIER}, .means = RAW},
    {{"raw-second", SC_SET, "object", "second", SC_NO_BARRIER}, .means = RAW},

    {{"jni-static", SC_SET, "class", .slot = "static"}, .means = BY_JNI},
    {{"putstatic", SC_SET, "class", "static", EVERY}, .means = BY_PUTSTATIC},

    {{"vector-set", SC_SET, .shapes = "vector"}, .method = "vectorSet"},
    {{"clone-array", SC_REPLACE, "vector", .flags = NOT_IN_C1}, .method = "cloneArray"},
    {{"copy-of", SC_RESIZE, "vector", .flags = EVERY}, .method = "copyOf"},
    {{"arraycopy-new", SC_CONCAT, "vector", .flags = EVERY}, .method = "arraycopyNew"},
    {{"box-set", SC_SET, .shapes = "box"}, .method = "boxSet"},
    {{"clone-object", SC_REPLACE, "box", .flags = NOT_IN_C1}, .method = "cloneObject"},
    {{"list-set", SC_SET, .shapes = "list"}, .method = "listSet"},
    {{"list-add", SC_APPEND, "list", .flags = EVERY}, .method = "listAdd"},
    {{"list-insert", SC_INSERT, "list", .flags = EVERY}, .method = "listInsert"},
    {{"list-remove", SC_REMOVE, "list", .flags = EVERY}, .method = "listRemove"},
    {{"weak-reference", SC_SET, "weak", .flags = EVERY}, .method = "weakReference"},
    {{"soft-reference", SC_SET, .shapes = "weak"}, .method = "softReference"},

    {{"jni-load", SC_GET, .shapes = "array"}, .means = BY_JNI},
    {{"jni-get-first", SC_GET, "object", .slot = "first"}, .means = BY_JNI},
    {{"aaload", SC_GET, "array", .flags = EVERY}, .method = "aaload"},
    {{"handle-get", SC_GET, "array", .flags = EVERY}, .method = "handleGet"},
    {{"getfield", SC_GET, "object", "first", EVERY}, .method = "getFirst"},
    {{"unsafe-get", SC_GET, "object", "second", EVERY}, .method = "unsafeGet"},
    {{"reference-get", SC_GET, "weak", .flags = EVERY}, .method = "referenceGet"},
    {{"raw-load", SC_GET, "array", .flags = SC_NO_BARRIER}, .means = RAW}, /* keep it last */
};

/* A method takes as many of these as its effect needs. */
enum { HOLDER, SLOT, VALUE, COUNT, SOURCE, FROM, ARGUMENTS };

static const char *signature_of(enum sc_effect effect)
{
    switch (effect) {
    case SC_GET:
        return "(" JVM_OBJECT_TYPE "I)" JVM_OBJECT_TYPE;
    case SC_SET:
    case SC_APPEND:
    case SC_INSERT:
    case SC_REMOVE:
        return "(" JVM_OBJECT_TYPE "I" JVM_OBJECT_TYPE ")V";
    default:
        return "(" JVM_OBJECT_TYPE "I" JVM_OBJECT_TYPE "I" JVM_OBJECT_TYPE "I)V";
    }
}

static jobject call(struct jvm *jvm, struct jvm_code *code, enum sc_effect effect,
                    const jvalue *arguments)
{
    if (effect == SC_GET)
        return JNI(CallStaticObjectMethodA, code->class, code->method, arguments);
    JNI(CallStaticVoidMethodA, code->class, code->method, arguments);
    return NULL;
}

/* A compiler needs the classes loaded and the calls linked. A second run takes the branches for a
 * slot that is not empty. */
static void rehearse(struct jvm *jvm, struct jvm_code *code, enum sc_effect effect, unsigned shape)
{
    struct sc_allocation small = {0, 1, shape == JVM_HUGE_ARRAY ? JVM_ARRAY : shape, 2, 0};
    jobject holder = jvm_make(jvm, &small), source = jvm_make(jvm, &small);
    jvm_check(jvm);
    jvalue arguments[ARGUMENTS] = {
        [HOLDER].l = holder, [VALUE].l = source, [COUNT].i = 1, [SOURCE].l = source};
    for (int run = 0; run < 2; run++) {
        call(jvm, code, effect, arguments);
        jvm_check(jvm);
    }
}

static jobject run_in_java(struct jvm *jvm, unsigned path, unsigned tier, unsigned shape,
                           const jvalue *arguments)
{
    static jclass classes[JVM_TIERS];
    static struct jvm_code codes[SC_COUNT(ways)][JVM_TIERS];
    const struct way *way = &ways[path];
    bool has_tiers = way->path.flags & SC_IN_EVERY_TIER;
    tier = has_tiers ? tier : JVM_INTERPRETER;
    struct jvm_code *code = &codes[path][tier];
    if (!code->method) {
        if (!classes[tier])
            classes[tier] = jvm_define_for_tier(jvm, "sweepcheck/PathsInTierX", tier);
        jvm_find_code(jvm, code, classes[tier], way->method, signature_of(way->path.effect), tier);
        code->reflected = JNI(NewGlobalRef, code->reflected);
        rehearse(jvm, code, way->path.effect, shape);
    }
    jvm_compile(jvm, code);
    jvm->running = has_tiers ? code : NULL;
    jobject found = call(jvm, code, way->path.effect, arguments);
    jvm->running = NULL;
    return found;
}

/* Nothing is remembered of the method, since that would keep its class loaded. */
static void put_static(struct jvm *jvm, jclass holder, jobject value, unsigned tier)
{
    static const char *const names[] = {"put0", "put1", "put2"};
    struct jvm_code code;
    jvm_find_code(jvm, &code, holder, names[tier], "(" JVM_OBJECT_TYPE ")V", tier);
    jvm_compile(jvm, &code);
    jvm->running = &code;
    JNI(CallStaticVoidMethod, holder, code.method, value);
    jvm->running = NULL;
}

static jfieldID field_of(struct jvm *jvm, int32_t slot)
{
    jclass node = JVM_CLASS_OF("sweepcheck/Shapes$Node");
    if (slot == SC_NAMED_SLOT(0))
        return JVM_ONCE(JNI(GetFieldID, node, "first", JVM_OBJECT_TYPE));
    return JVM_ONCE(JNI(GetFieldID, node, "second", JVM_OBJECT_TYPE));
}

static void store_by_jni(struct jvm *jvm, unsigned shape, jobject holder, int32_t slot,
                         jobject value)
{
    if (shape == JVM_CLASS)
        JNI(SetStaticObjectField, holder, jvm_static_slot(jvm, holder), value);
    else if (shape == JVM_OBJECT)
        JNI(SetObjectField, holder, field_of(jvm, slot), value);
    else
        JNI(SetObjectArrayElement, holder, slot, value);
}

static jobject load_by_jni(struct jvm *jvm, unsigned shape, jobject holder, int32_t slot)
{
    if (shape == JVM_CLASS)
        return JNI(GetStaticObjectField, holder, jvm_static_slot(jvm, holder));
    if (shape == JVM_OBJECT)
        return JNI(GetObjectField, holder, field_of(jvm, slot));
    return JNI(GetObjectArrayElement, holder, slot);
}

static bool has_source(enum sc_effect effect)
{
    return effect == SC_COPY || effect == SC_CONCAT || effect == SC_REPLACE;
}

static bool store(void *context, const struct sc_store *store)
{
    struct jvm *jvm = context;
    const struct way *way = &ways[store->path];
    jobject holder = jvm_get(jvm, store->holder), value = jvm_get(jvm, store->value);
    jobject source = has_source(way->path.effect) ? jvm_get(jvm, store->source) : NULL;
    jvm_enter(jvm);
    switch (way->means) {
    case IN_JAVA:
        run_in_java(jvm, store->path, store->tier, store->shape,
                    (jvalue[]){[HOLDER].l = holder,
                               [SLOT].i = store->slot,
                               [VALUE].l = value,
                               [COUNT].i = (jint)store->count,
                               [SOURCE].l = source,
                               [FROM].i = (jint)store->from});
        break;
    case BY_JNI:
        store_by_jni(jvm, store->shape, holder, store->slot, value);
        break;
    case RAW:
        jvm_store_raw(jvm, holder, store->slot, value);
        break;
    case BY_PUTSTATIC:
        put_static(jvm, holder, value, store->tier);
        break;
    }
    bool has_stored = jvm_had_memory(jvm);
    jvm_leave(jvm);
    jvm_catch_up(jvm);
    return has_stored;
}

static jobject find(struct jvm *jvm, const struct sc_load *load)
{
    jobject holder = jvm_get(jvm, load->holder);
    if (load->slot == SC_SELF)
        return holder;
    if (load->path != SC_PLAIN_LOAD && ways[load->path].means == IN_JAVA)
        return run_in_java(jvm, (unsigned)load->path, load->tier, load->shape,
                           (jvalue[]){[HOLDER].l = holder, [SLOT].i = load->slot});
    if (load->path != SC_PLAIN_LOAD || load->shape == JVM_ARRAY || load->shape == JVM_CLASS)
        return load_by_jni(jvm, load->shape, holder, load->slot);
    return JVM_CALL_STATIC(Object, "sweepcheck/Shapes", "load",
                           "(" JVM_OBJECT_TYPE "I)" JVM_OBJECT_TYPE, holder, load->slot);
}

static sc_id load(void *context, const struct sc_load *load)
{
    struct jvm *jvm = context;
    jvm_enter(jvm);
    sc_id id;
    if (jvm_do_loads_mark_now(jvm) && load->path != SC_PLAIN_LOAD &&
        ways[load->path].means == RAW) {
        id = jvm_load_raw(jvm, load->to, jvm_get(jvm, load->holder), load->slot);
    } else {
        jobject found = find(jvm, load);
        jvm_check(jvm);
        id = jvm_id_of(jvm, found);
        jvm_put(jvm, load->to, found);
    }
    jvm_leave(jvm);
    jvm_catch_up(jvm);
    return id;
}

void jvm_start_paths(struct jvm *jvm, struct sc_adapter *adapter)
{
    struct sc_path *paths = SC_PATHS_OF(ways);
    if (!jvm_marks_by_loads(jvm))
        paths[SC_COUNT(ways) - 1].name = NULL;
    adapter->paths = paths;
    adapter->store = store;
    adapter->load = load;
}
