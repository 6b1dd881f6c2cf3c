/* Puts a method in a tier, and proves where it ran. The VM compiles nothing unless it is asked, and
 * each tier has its own copy of each method. The proof is the address that a native method returns
 * to: in the method's compiled code, or in the interpreter. */
#include "hotspot.h"

#define EXECUTABLE "Ljava/lang/reflect/Executable;"

static const struct sc_tier tiers[] = {
    [JVM_INTERPRETER] = {"interpreter"}, [JVM_C1] = {"c1"}, [JVM_C2] = {"c2"}, {0}};
static const jint levels[] = {[JVM_INTERPRETER] = 0, [JVM_C1] = 1, [JVM_C2] = 4};

void jvm_find_code(struct jvm *jvm, struct jvm_code *code, jclass class, const char *name,
                   const char *signature, unsigned tier)
{
    jmethodID method = jvm_find_method(jvm, class, name, signature, true);
    *code = (struct jvm_code){.class = class,
                              .method = method,
                              .reflected = JNI(ToReflectedMethod, class, method, JNI_TRUE),
                              .tier = tier};
    jvm_check(jvm);
}

static void read_compiled_code(struct jvm *jvm, struct jvm_code *code)
{
    enum { LEVEL = 1, INSTRUCTIONS = 2, ENTRY = 4 };
    jobjectArray facts = JVM_WHITE_BOX(Object, "getNMethod0", "(" EXECUTABLE "Z)[" JVM_OBJECT_TYPE,
                                       code->reflected, JNI_FALSE);
    jvm_check(jvm);
    code->start = code->end = 0;
    if (!facts)
        return;
    code->level = JVM_CALL(Int, JNI(GetObjectArrayElement, facts, LEVEL), "java/lang/Integer",
                           "intValue", "()I");
    code->start = (uintptr_t)JVM_CALL(Long, JNI(GetObjectArrayElement, facts, ENTRY),
                                      "java/lang/Long", "longValue", "()J");
    code->end = code->start +
                (uintptr_t)JNI(GetArrayLength, JNI(GetObjectArrayElement, facts, INSTRUCTIONS));
}

void jvm_compile(struct jvm *jvm, struct jvm_code *code)
{
    enum { AT_ENTRY = -1 };
    if (code->tier == JVM_INTERPRETER || sc_is_benchmark())
        return;
    bool is_ready = JVM_WHITE_BOX(Int, "getMethodCompilationLevel0", "(" EXECUTABLE "Z)I",
                                  code->reflected, JNI_FALSE) == levels[code->tier];
    if (!is_ready)
        JVM_WHITE_BOX(Boolean, "enqueueMethodForCompilation0", "(" EXECUTABLE "II)Z",
                      code->reflected, levels[code->tier], AT_ENTRY);
    jvm_check(jvm);
    if (!is_ready || !code->start)
        read_compiled_code(jvm, code);
}

static bool is_in_interpreter(const struct jvm *jvm, uintptr_t address)
{
    SC_EACH (known, &jvm->interpreter_returns)
        if (*known == address)
            return true;
    return false;
}

int jvm_witness(struct jvm *jvm, uintptr_t return_address)
{
    const struct jvm_code *code = jvm->running;
    jvm->running = NULL;
    if (!code)
        return -1;
    if (is_in_interpreter(jvm, return_address))
        return JVM_INTERPRETER;
    for (int tier = JVM_C1; tier < JVM_TIERS; tier++)
        if (code->level == levels[tier] && code->start < return_address &&
            return_address <= code->end)
            return tier;
    return -1;
}

void jvm_report_tier(struct jvm *jvm, uintptr_t return_address)
{
    int tier = jvm_witness(jvm, return_address);
    if (tier >= 0)
        sc_ran_in((unsigned)tier);
}

static void JNICALL ran(JNIEnv *env, jclass host)
{
    (void)host;
    jvm_report_tier(jvm_of(env), JVM_RETURN_ADDRESS());
}

static jobject JNICALL note_return(JNIEnv *env, jclass host)
{
    (void)host;
    sc_push(&jvm_of(env)->interpreter_returns, JVM_RETURN_ADDRESS());
    return NULL;
}

void jvm_start_tiers(struct jvm *jvm, struct sc_adapter *adapter)
{
    adapter->tiers = tiers;
    jvm_bind(jvm, "ran", "()V", ran);
    jvm_bind(jvm, "noteReturn", "()V", note_return);
    jvm_bind(jvm, "noteReturnOfObject", "()" JVM_OBJECT_TYPE, note_return);
    JVM_CALL_STATIC(Void, "sweepcheck/Host", "showInterpreter", "()V");
    jvm_check(jvm);
}
