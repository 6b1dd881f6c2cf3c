/* Blocks and holds, which are methods of FramesInTierX.java, and the calls that they make back. */
#include "hotspot.h"

#define EVERY SC_IN_EVERY_TIER
#define COMPILED (SC_IN_TIER(JVM_C1) | SC_IN_TIER(JVM_C2))

static const struct {
    struct sc_block block;
    const char *method;
} blocks[] = {
    {{"new-object", "object", "new first gap", EVERY}, "newObject"},
    {{"new-array", "array", "new 0 gap", EVERY}, "newArray"},
    {{"new-huge-array", "huge-array", "new 0 gap", EVERY}, "newArray"},
    {{"new-object-gap", "object", "new gap first gap", EVERY}, "newObjectGap"},
    {{"new-array-gap", "array", "new gap 0", EVERY}, "newArrayGap"},
    {{"same-field", "object", "take first gap first", EVERY}, "sameField"},
    {{"other-field", "object", "take first gap second gap", EVERY}, "otherField"},
    {{"same-element", "array", "take 0 gap 0", EVERY}, "sameElement"},
    {{"field-loop", "object", "new gap first gap first gap first", EVERY}, "fieldLoop"},
    {{"element-loop", "array", "take gap 0 gap 1 gap 2", EVERY}, "elementLoop"},
    {{"deoptimized", "object", "new gap first gap", COMPILED}, "deoptimized"},
    {{"raw-block", "array", "new gap 0 gap", EVERY | SC_NO_BARRIER}, "raw"},
    {{"raw-take", "array", "take gap 0", EVERY | SC_NO_BARRIER}, "rawTake"},
};

/* The first places are the tiers. */
enum { JNI_LOCAL = JVM_TIERS, JNI_GLOBAL };
static const struct sc_place places[] = {
    [JVM_INTERPRETER] = {"interpreter-frame"},
    [JVM_C1] = {"c1-frame"},
    [JVM_C2] = {"c2-frame"},
    [JNI_LOCAL] = {"jni-local"},
    [JNI_GLOBAL] = {"jni-global"},
    {0},
};

struct jvm_frame {
    int reg;        /* that take() empties and keep() fills; SC_DISCARD for none */
    unsigned value; /* a register */
    const struct sc_allocation *allocation; /* if the frame makes its holder */
    const struct sc_hold *hold;
    struct jvm_code *code; /* of a block, for as long as it has to stay in its tier */
    const struct jvm_frame *outer;
    jobject stand_in; /* for every object, in a rehearsal */
};

static jobject take_register(struct jvm *jvm, unsigned reg, bool is_hidden)
{
    jobject taken = is_hidden ? NULL : JNI(NewLocalRef, jvm_get(jvm, reg));
    jvm_put(jvm, reg, NULL);
    return taken;
}

/* Each native method starts with this. It is false in a rehearsal, which has no registers. */
static bool come_back(struct jvm *jvm)
{
    if (jvm->frame->stand_in)
        return false;
    jvm_unpack_registers(jvm);
    return true;
}

static jobject JNICALL take(JNIEnv *env, jclass host)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    const struct jvm_frame *frame = jvm->frame;
    if (!come_back(jvm))
        return jvm->frame->stand_in;
    return jvm_pack_registers(
        jvm, take_register(jvm, (unsigned)frame->reg, frame->hold && frame->hold->mask));
}

static jobject JNICALL value(JNIEnv *env, jclass host)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    const struct jvm_frame *frame = jvm->frame;
    return come_back(jvm) ? jvm_pack_registers(jvm, jvm_get(jvm, frame->value))
                          : jvm->frame->stand_in;
}

static void report_tier_of_block(struct jvm *jvm, uintptr_t return_address)
{
    jvm->running = jvm->frame->code;
    jvm_report_tier(jvm, return_address);
}

static jobject run_gap(struct jvm *jvm, uintptr_t return_address)
{
    report_tier_of_block(jvm, return_address);
    jvm_catch_up(jvm);
    return jvm_get(jvm, sc_gap());
}

static jobject JNICALL gap(JNIEnv *env, jclass host)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    if (!come_back(jvm))
        return jvm->frame->stand_in;
    return jvm_pack_registers(jvm, run_gap(jvm, JVM_RETURN_ADDRESS()));
}

static jobject JNICALL deoptimizing_gap(JNIEnv *env, jclass host)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    if (!come_back(jvm))
        return jvm->frame->stand_in;
    jobject next = run_gap(jvm, JVM_RETURN_ADDRESS());
    /* The first call spares the outer frames, and the second spares compiling the method again. */
    if (jvm->frame->outer)
        JVM_WHITE_BOX(Int, "deoptimizeMethod0", "(Ljava/lang/reflect/Executable;Z)I",
                      jvm->frame->code->reflected, JNI_FALSE);
    else
        JVM_WHITE_BOX(Int, "deoptimizeFrames", "(Z)I", JNI_FALSE);
    jvm->frame->code = NULL;
    return jvm_pack_registers(jvm, next);
}

static void JNICALL gap_then_raw_store(JNIEnv *env, jclass host, jobject holder)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    if (!come_back(jvm))
        return;
    jvm_store_raw(jvm, holder, 0, run_gap(jvm, JVM_RETURN_ADDRESS()));
    jvm_pack_registers(jvm, NULL);
}

static void JNICALL keep(JNIEnv *env, jclass host, jobject object)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    const struct jvm_frame *frame = jvm->frame;
    if (!come_back(jvm))
        return;
    report_tier_of_block(jvm, JVM_RETURN_ADDRESS());
    if (frame->allocation)
        jvm_watch(jvm, object, frame->allocation);
    if (frame->reg != SC_DISCARD)
        jvm_put(jvm, (unsigned)frame->reg, JNI(NewLocalRef, object));
    jvm_pack_registers(jvm, NULL);
}

static void JNICALL proceed(JNIEnv *env, jclass host)
{
    (void)host;
    struct jvm *jvm = jvm_of(env);
    struct jvm_frame *frame = jvm->frame;
    if (!come_back(jvm))
        return;
    if (jvm_witness(jvm, JVM_RETURN_ADDRESS()) != (int)frame->hold->place && !sc_is_benchmark())
        sc_fatal("the VM did not run a hold in a %s", places[frame->hold->place].name);
    jvm_catch_up(jvm);
    frame->reg = sc_continue();
    jvm_pack_registers(jvm, NULL);
}

static void JNICALL hold_in_jni(JNIEnv *env, jclass host, jint id, jint length)
{
    (void)host, (void)id, (void)length;
    struct jvm *jvm = jvm_of(env);
    const struct sc_hold *hold = jvm->frame->hold;
    jvm_unpack_registers(jvm);
    bool is_global = hold->place == JNI_GLOBAL;
    jvm_enter(jvm);
    jobject held = take_register(jvm, hold->from, hold->mask);
    jobject global = is_global ? JNI(NewGlobalRef, held) : NULL;
    held = JNI(PopLocalFrame, is_global ? NULL : held);
    held = jvm_pack_registers(jvm, held); /* which leaves it in this method's own frame */
    jvm_unpack_registers(jvm);
    int to = sc_continue();
    if (to != SC_DISCARD)
        jvm_put(jvm, (unsigned)to, JNI(NewLocalRef, is_global ? global : held));
    JNI(DeleteGlobalRef, global);
    jvm_pack_registers(jvm, NULL);
}

static void call(struct jvm *jvm, struct jvm_code *code, struct jvm_frame *frame,
                 const struct sc_allocation *allocation)
{
    struct jvm_frame *outer = jvm->frame;
    frame->outer = outer;
    jvm->frame = frame;
    if (!frame->stand_in)
        jvm_pack_registers(jvm, NULL);
    JNI(CallStaticVoidMethod, code->class, code->method, allocation->id, jvm_length_of(allocation));
    jvm_check(jvm);
    if (!frame->stand_in)
        jvm_unpack_registers(jvm);
    jvm->frame = outer;
}

static void prepare(struct jvm *jvm, struct jvm_code *code, const char *method, unsigned tier,
                    unsigned shape)
{
    static jclass classes[JVM_TIERS];
    jvm_enter(jvm);
    if (!code->method) {
        if (!classes[tier])
            classes[tier] = jvm_define_for_tier(jvm, "sweepcheck/FramesInTierX", tier);
        jvm_find_code(jvm, code, classes[tier], method, "(II)V", tier);
        code->reflected = JNI(NewGlobalRef, code->reflected);
        struct sc_allocation small = {0, 1, shape == JVM_OBJECT ? JVM_OBJECT : JVM_ARRAY, 4, 0};
        struct jvm_frame frame = {.stand_in = jvm_make(jvm, &small)};
        jvm_check(jvm);
        call(jvm, code, &frame, &small);
    }
    jvm_compile(jvm, code);
    jvm_leave(jvm);
    jvm->running = code;
}

static void run_block(void *context, const struct sc_block_call *block)
{
    static struct jvm_code codes[SC_COUNT(blocks)][JVM_TIERS];
    struct jvm *jvm = context;
    struct jvm_code *code = &codes[block->block][block->tier];
    bool makes_holder = blocks[block->block].block.steps[0] == 'n';
    struct jvm_frame frame = {.reg = (int)block->holder.to,
                              .value = block->value,
                              .code = code,
                              .allocation = makes_holder ? &block->holder : NULL};
    prepare(jvm, code, blocks[block->block].method, block->tier, block->holder.shape);
    call(jvm, code, &frame, &block->holder);
    jvm_catch_up(jvm);
}

static void hold(void *context, const struct sc_hold *hold)
{
    static struct jvm_code codes[JNI_LOCAL + 1];
    struct jvm *jvm = context;
    struct jvm_code *code = &codes[hold->place < JNI_LOCAL ? hold->place : JNI_LOCAL];
    if (hold->place < JNI_LOCAL) {
        prepare(jvm, code, "hold", hold->place, JVM_OBJECT);
    } else if (!code->method) {
        code->class = JVM_CLASS_OF("sweepcheck/Host");
        code->method = jvm_find_method(jvm, code->class, "holdInJni", "(II)V", true);
    }
    call(jvm, code, &(struct jvm_frame){.reg = (int)hold->from, .hold = hold},
         &(struct sc_allocation){0});
}

void jvm_start_frames(struct jvm *jvm, struct sc_adapter *adapter)
{
    static struct sc_block offered[SC_COUNT(blocks) + 1];
    for (size_t i = 0; i < SC_COUNT(blocks); i++)
        offered[i] = blocks[i].block;
    adapter->blocks = offered;
    adapter->run_block = run_block;
    adapter->places = places;
    adapter->hold = hold;
    jvm_bind(jvm, "take", "()" JVM_OBJECT_TYPE, take);
    jvm_bind(jvm, "value", "()" JVM_OBJECT_TYPE, value);
    jvm_bind(jvm, "gap", "()" JVM_OBJECT_TYPE, gap);
    jvm_bind(jvm, "deoptimizingGap", "()" JVM_OBJECT_TYPE, deoptimizing_gap);
    jvm_bind(jvm, "keep", "(" JVM_OBJECT_TYPE ")V", keep);
    jvm_bind(jvm, "holdInJni", "(II)V", hold_in_jni);
    jvm_bind(jvm, "proceed", "()V", proceed);
    jvm_bind(jvm, "gapThenRawStore", "([" JVM_OBJECT_TYPE ")V", gap_then_raw_store);
}
