/* What the files of the HotSpot adapter share. The context of every call is a struct jvm. */
#pragma once

#include "adapters/support/common.h"

#include <jni.h>

enum jvm_collector { JVM_G1, JVM_SERIAL, JVM_PARALLEL, JVM_SHENANDOAH, JVM_Z };
enum jvm_tier { JVM_INTERPRETER, JVM_C1, JVM_C2, JVM_TIERS };
/* As in Shapes.java. */
enum jvm_shape {
    JVM_ARRAY,
    JVM_OBJECT,
    JVM_BYTES,
    JVM_VECTOR,
    JVM_BOX,
    JVM_LIST,
    JVM_WEAK,
    JVM_HUGE_ARRAY,
    JVM_CLASS,
    JVM_UNWATCHED
};

struct jvm {
    JNIEnv *env;
    enum jvm_collector collector;
    bool has_generations;
    jobject white_box, unsafe;

    /* registers.c */
    jobject roots[SC_REGISTERS];
    bool is_full[SC_REGISTERS];
    jobjectArray packed;

    /* tiers.c */
    struct jvm_code *running; /* that has yet to show its tier */
    SC_ARRAY(uintptr_t) interpreter_returns;

    /* frames.c */
    struct jvm_frame *frame; /* the innermost */

    /* collections.c */
    bool is_automatic, has_control;
    unsigned stops;         /* that the cycle in progress has made; 0 if there is none */
    uint64_t stopped_bytes; /* allocated since it began */
    unsigned long seen_lines[SC_RAN_CYCLE_END + 1];

    bool has_finalizers;
};

/* ZGC without generations has no store barrier. */
static inline bool jvm_marks_by_loads(const struct jvm *jvm)
{
    return jvm->collector == JVM_Z && !jvm->has_generations;
}

/* Then even JNI's use of a reference marks its object, so what is raw has to copy bits. */
static inline bool jvm_do_loads_mark_now(const struct jvm *jvm)
{
    return jvm_marks_by_loads(jvm) && jvm->stops;
}

/* ---- jvm.c: starting the VM, and calling into it ---- */

#define JNI(function, ...) (*jvm->env)->function(jvm->env __VA_OPT__(, ) __VA_ARGS__)
#define JVM_OBJECT_TYPE "Ljava/lang/Object;"

/* Names are looked up at first use, which keeps start-up short. */
#define JVM_ONCE(expression)                                                                       \
    ({                                                                                             \
        static __typeof__(expression) found_;                                                      \
        found_ ? found_ : (found_ = (expression));                                                 \
    })
#define JVM_CLASS_OF(name) JVM_ONCE(jvm_find_class(jvm, name))
#define JVM_CALL(type, object, class, name, signature, ...)                                        \
    JNI(Call##type##Method, object,                                                                \
        JVM_ONCE(jvm_find_method(jvm, JVM_CLASS_OF(class), name, signature, false)) __VA_OPT__(, ) \
            __VA_ARGS__)
#define JVM_CALL_STATIC(type, class, name, signature, ...)                                         \
    JNI(CallStatic##type##Method, JVM_CLASS_OF(class),                                             \
        JVM_ONCE(jvm_find_method(jvm, JVM_CLASS_OF(class), name, signature, true)) __VA_OPT__(, )  \
            __VA_ARGS__)
#define JVM_WHITE_BOX(type, ...)                                                                   \
    JVM_CALL(type, jvm->white_box, "jdk/test/whitebox/WhiteBox", __VA_ARGS__)
#define JVM_UNSAFE(type, ...) JVM_CALL(type, jvm->unsafe, "jdk/internal/misc/Unsafe", __VA_ARGS__)

extern const struct jvm_class_file {
    const char *name;
    int size;
    const char *bytes;
} jvm_class_files[];

const char *jvm_start(struct jvm *jvm, char *flags); /* separated by spaces; returns the version */
jclass jvm_define_class(struct jvm *jvm, const char *name, jobject loader);
jclass jvm_define_for_tier(struct jvm *jvm, const char *name, unsigned tier); /* a global */
jclass jvm_find_class(struct jvm *jvm, const char *name);                     /* a global */
jmethodID jvm_find_method(struct jvm *jvm, jclass class, const char *name, const char *signature,
                          bool is_static);
void jvm_bind(struct jvm *jvm, const char *name, const char *signature, void *function);
struct jvm *jvm_of(JNIEnv *env);      /* for a native method */
bool jvm_had_memory(struct jvm *jvm); /* any other exception is a crash */
void jvm_check(struct jvm *jvm);      /* and here that one too */

/* Local references are released between these two. JDK 17's DeleteLocalRef marks its object. */
void jvm_enter(struct jvm *jvm);
void jvm_leave(struct jvm *jvm);

/* ---- log.c: what the collector says that it has done ---- */

jint JNICALL jvm_print(FILE *stream, const char *format, va_list arguments);
void jvm_set_quiet(bool is_quiet);
unsigned long jvm_count_in_log(enum sc_collection collection); /* SC_RAN_NOTHING: other pauses */

/* ---- flags.c ---- */

char *jvm_choose_flags(enum jvm_collector collector);

/* ---- registers.c ---- */

void jvm_start_registers(struct jvm *jvm);
jobject jvm_get(struct jvm *jvm, unsigned reg); /* good until the register is next written */
void jvm_put(struct jvm *jvm, unsigned reg, jobject local);
/* Pack the registers before a Java frame that calls back is entered, or returned to, and unpack
 * them on the other side. Of the local references made in between, only `kept` lasts, as the
 * result. */
jobject jvm_pack_registers(struct jvm *jvm, jobject kept);
void jvm_unpack_registers(struct jvm *jvm);
jlong jvm_pointer_bytes(struct jvm *jvm);
jlong jvm_element_offset(struct jvm *jvm, int32_t index);
/* Copies memory with no barrier, and no pause meanwhile. Without an object, an offset is an
 * address. */
void jvm_copy_bits(struct jvm *jvm, jobject to, jlong to_offset, jobject from, jlong from_offset,
                   jlong bytes);

/* ---- raw.c ---- */

enum { JVM_Z_OFFSET_BITS = 42 }; /* above them, ZGC may have a colour that changes in each cycle */

void jvm_store_raw(struct jvm *jvm, jobject holder, int32_t slot, jobject value);
sc_id jvm_load_raw(struct jvm *jvm, unsigned to, jobject holder, int32_t slot);

/* ---- tiers.c ---- */

/* A static method, in one tier. */
struct jvm_code {
    jclass class;
    jmethodID method;
    jobject reflected;
    unsigned tier;
    jint level;           /* HotSpot's own, of its compiled code */
    uintptr_t start, end; /* of that */
};

void jvm_start_tiers(struct jvm *jvm, struct sc_adapter *adapter);
/* Finds the method in that tier's copy of its class. The caller then rehearses it. */
void jvm_find_code(struct jvm *jvm, struct jvm_code *code, jclass class, const char *name,
                   const char *signature, unsigned tier);
void jvm_compile(struct jvm *jvm, struct jvm_code *code); /* unless it is in its tier already */
/* Notes where a native method returns to. Returns the running code's tier, or -1 if it is not known
 * or has been shown already. */
int jvm_witness(struct jvm *jvm, uintptr_t return_address);
void jvm_report_tier(struct jvm *jvm, uintptr_t return_address); /* and tells the harness */

/* In a native method. HotSpot calls it from a stub with a frame pointer, whose caller is wanted. */
#define JVM_RETURN_ADDRESS() ((*(uintptr_t **)__builtin_frame_address(0))[1])

/* ---- collections.c. Any call that may allocate ends with jvm_catch_up(). ---- */

void jvm_start_collections(struct jvm *jvm, struct sc_adapter *adapter);
void jvm_watch(struct jvm *jvm, jobject object, const struct sc_allocation *allocation);
void jvm_catch_up(struct jvm *jvm);

/* ---- shapes.c ---- */

void jvm_start_shapes(struct sc_adapter *adapter);
jobject jvm_make(struct jvm *jvm, const struct sc_allocation *allocation);
jint jvm_length_of(const struct sc_allocation *allocation); /* of the array that it needs */
sc_id jvm_id_of(struct jvm *jvm, jobject object);
jfieldID jvm_static_slot(struct jvm *jvm, jclass holder);

/* ---- The rest ---- */

void jvm_offer_port(void);
void jvm_start_paths(struct jvm *jvm, struct sc_adapter *adapter);
void jvm_start_frames(struct jvm *jvm, struct sc_adapter *adapter);
void jvm_start_finalizers(struct sc_adapter *adapter);
