/* Starts the VM, gives it the adapter's classes, and deals with its exceptions. */
#include "hotspot.h"

#include <string.h>

/* A process can start one VM, and its native methods are given no context. */
static struct jvm *started;

struct jvm *jvm_of(JNIEnv *env)
{
    (void)env;
    return started;
}

bool jvm_had_memory(struct jvm *jvm)
{
    if (!JNI(ExceptionCheck))
        return true;
    jthrowable thrown = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    if (JNI(IsInstanceOf, thrown, JNI(FindClass, "java/lang/OutOfMemoryError")))
        return false;
    JNI(Throw, thrown);
    jvm_check(jvm);
    return false;
}

void jvm_check(struct jvm *jvm)
{
    if (!JNI(ExceptionCheck))
        return;
    JNI(ExceptionDescribe);
    sc_crash("Java code threw an exception");
}

void jvm_enter(struct jvm *jvm)
{
    if (JNI(PushLocalFrame, 16) != JNI_OK)
        sc_fatal("no memory for local references");
}

void jvm_leave(struct jvm *jvm)
{
    JNI(PopLocalFrame, NULL);
}

static void *require(struct jvm *jvm, void *found, const char *name)
{
    if (found)
        return found;
    JNI(ExceptionDescribe);
    sc_fatal("this JDK does not give the adapter %s", name);
}

jclass jvm_find_class(struct jvm *jvm, const char *name)
{
    return JNI(NewGlobalRef, require(jvm, JNI(FindClass, name), name));
}

jmethodID jvm_find_method(struct jvm *jvm, jclass class, const char *name, const char *signature,
                          bool is_static)
{
    return require(jvm,
                   is_static ? JNI(GetStaticMethodID, class, name, signature)
                             : JNI(GetMethodID, class, name, signature),
                   name);
}

void jvm_bind(struct jvm *jvm, const char *name, const char *signature, void *function)
{
    JNINativeMethod method = {(char *)name, (char *)signature, function};
    if (JNI(RegisterNatives, JVM_CLASS_OF("sweepcheck/Host"), &method, 1) != JNI_OK)
        require(jvm, NULL, name);
}

static const struct jvm_class_file *find_file(const char *name)
{
    for (const struct jvm_class_file *file = jvm_class_files; file->name; file++)
        if (strcmp(file->name, name) == 0)
            return file;
    sc_fatal("the class %s was not built in", name);
}

jclass jvm_define_class(struct jvm *jvm, const char *name, jobject loader)
{
    const struct jvm_class_file *file = find_file(name);
    return JNI(DefineClass, name, loader, (const jbyte *)file->bytes, file->size);
}

jclass jvm_define_for_tier(struct jvm *jvm, const char *name, unsigned tier)
{
    static const char mark[] = "InTierX";
    const struct jvm_class_file *file = find_file(name);
    char bytes[file->size], *end = bytes + file->size;
    memcpy(bytes, file->bytes, sizeof bytes);
    for (char *at = bytes; (at = memmem(at, (size_t)(end - at), mark, strlen(mark)));)
        at[strlen(mark) - 1] = (char)('0' + tier);
    return JNI(NewGlobalRef,
               require(jvm, JNI(DefineClass, NULL, NULL, (jbyte *)bytes, file->size), name));
}

/* The boot loader neither verifies them nor ignores their hints to the compilers. */
static void define_classes(struct jvm *jvm)
{
    static const char *const names[] = {
        "jdk/test/whitebox/WhiteBox",
        "java/lang/ref/PendingFinalizers",
        "sweepcheck/Handles",
        "sweepcheck/Host",
        "sweepcheck/Loader",
        "sweepcheck/Shapes",
        "sweepcheck/Shapes$Identified",
        "sweepcheck/Shapes$Box",
        "sweepcheck/Shapes$List",
        "sweepcheck/Shapes$Node",
        "sweepcheck/Shapes$SoftLink",
        "sweepcheck/Shapes$Vector",
        "sweepcheck/Shapes$Weak",
        "sweepcheck/Shapes$WeakLink",
        "sweepcheck/Spacers",
    };
    for (size_t i = 0; i < SC_COUNT(names); i++)
        require(jvm, jvm_define_class(jvm, names[i], NULL), names[i]);
}

static void open_internals(struct jvm *jvm)
{
    /* --add-exports would do the same, but with it the VM cannot use its archive of modules. */
    jobject base = JNI(GetModule, JVM_CLASS_OF("java/lang/Object"));
    JVM_CALL_STATIC(Void, "java/lang/Module", "addExportsToAllUnnamed0",
                    "(Ljava/lang/Module;Ljava/lang/String;)V", base,
                    JNI(NewStringUTF, "jdk.internal.misc"));
    jvm_check(jvm);
    jvm->unsafe = JNI(NewGlobalRef, JVM_CALL_STATIC(Object, "jdk/internal/misc/Unsafe", "getUnsafe",
                                                    "()Ljdk/internal/misc/Unsafe;"));

    jvm_set_quiet(true); /* it warns of each call that our class does not declare */
    JVM_CALL_STATIC(Void, "jdk/test/whitebox/WhiteBox", "registerNatives", "()V");
    jvm_set_quiet(false);
    jvm_check(jvm);
    jvm->white_box =
        JNI(NewGlobalRef, JNI(AllocObject, JVM_CLASS_OF("jdk/test/whitebox/WhiteBox")));
}

const char *jvm_start(struct jvm *jvm, char *flags)
{
    SC_ARRAY(JavaVMOption) options = {0};
    sc_push(&options, (JavaVMOption){"vfprintf", jvm_print});
    for (char *flag = strtok(flags, " "); flag; flag = strtok(NULL, " "))
        sc_push(&options, (JavaVMOption){flag, NULL});
    JavaVMInitArgs arguments = {JNI_VERSION_10, (jint)options.count, options.items, JNI_FALSE};
    JavaVM *machine;
    if (JNI_CreateJavaVM(&machine, (void **)&jvm->env, &arguments) != JNI_OK)
        sc_fatal("the JVM did not start; does this JDK have that collector?");
    free(options.items);
    started = jvm;

    jvm_enter(jvm);
    define_classes(jvm);
    open_internals(jvm);
    jstring version = JVM_CALL_STATIC(Object, "java/lang/System", "getProperty",
                                      "(Ljava/lang/String;)Ljava/lang/String;",
                                      JNI(NewStringUTF, "java.version"));
    const char *text = JNI(GetStringUTFChars, version, NULL);
    jvm_leave(jvm);
    return text;
}
