/* Calls the workloads in Java. Each step is a static method that takes up to two ints. */
#include "../hotspot.h"

#include <string.h>
#include <sweepcheck/port.h>

static const char package[] = "benchmarks/";
static jclass program_class; /* a process runs one program */

/* They get a loader of their own, so that the VM treats them as it does a user's classes. */
static void load_program(struct jvm *jvm, const char *program)
{
    jclass loaders = JVM_CLASS_OF("sweepcheck/Loader");
    jobject loader = JNI(NewObject, loaders, jvm_find_method(jvm, loaders, "<init>", "()V", false));
    for (const struct jvm_class_file *file = jvm_class_files; file->name; file++) {
        if (strncmp(file->name, package, strlen(package)) != 0)
            continue;
        jclass class = jvm_define_class(jvm, file->name, loader);
        jvm_check(jvm);
        if (strcmp(file->name + strlen(package), program) == 0)
            program_class = JNI(NewGlobalRef, class);
    }
}

static void *find(void *context, const char *program, const char *step)
{
    static const char *const signatures[] = {"(II)I", "(I)I", "()I"};
    struct jvm *jvm = context;
    jvm_enter(jvm);
    if (!program_class)
        load_program(jvm, program);
    jmethodID method = NULL;
    for (size_t i = 0; program_class && !method && i < SC_COUNT(signatures); i++) {
        method = JNI(GetStaticMethodID, program_class, step, signatures[i]);
        JNI(ExceptionClear);
    }
    jvm_leave(jvm);
    return method;
}

static uint32_t call(void *context, void *step, uint32_t first, uint32_t second)
{
    struct jvm *jvm = context;
    const jvalue arguments[] = {{.i = (jint)first}, {.i = (jint)second}};
    jint answer = JNI(CallStaticIntMethodA, program_class, step, arguments);
    if (!jvm_had_memory(jvm))
        sc_out_of_memory();
    jvm_catch_up(jvm);
    return (uint32_t)answer;
}

void jvm_offer_port(void)
{
    static const struct sc_port port = {"Java", "JNI", find, call};
    sc_offer_port(&port);
}
