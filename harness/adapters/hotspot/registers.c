/* Registers are JNI's local references, in a frame that is never popped. They are roots of the
 * thread, which a collector scans as marking starts and never again. JNI's own calls to change or
 * delete a reference run a deletion barrier, which would mark what a store had failed to. So each
 * keeps its address, and the adapter copies pointers in. */
#include "hotspot.h"

/* Unsafe does this inside the VM, where this thread's roots are up to date and stay so. */
void jvm_copy_bits(struct jvm *jvm, jobject to, jlong to_offset, jobject from, jlong from_offset,
                   jlong bytes)
{
    JVM_UNSAFE(Void, "copyMemory0", "(" JVM_OBJECT_TYPE "J" JVM_OBJECT_TYPE "JJ)V", from,
               from_offset, to, to_offset, bytes);
}

jobject jvm_get(struct jvm *jvm, unsigned reg)
{
    return jvm->is_full[reg] ? jvm->roots[reg] : NULL;
}

void jvm_put(struct jvm *jvm, unsigned reg, jobject local)
{
    static const void *const empty = NULL;
    if (!local && !jvm->is_full[reg])
        return;
    jvm_copy_bits(jvm, NULL, (jlong)jvm->roots[reg], NULL, local ? (jlong)local : (jlong)&empty,
                  sizeof empty);
    jvm->is_full[reg] = local != NULL;
}

void jvm_start_registers(struct jvm *jvm)
{
    jvm_enter(jvm);
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++) {
        jvm->roots[reg] = JNI(NewLocalRef, jvm->unsafe);
        jvm->is_full[reg] = true;
    }
    jvm_enter(jvm); /* in their own frame, JNI would take the empty ones for free */
    for (unsigned reg = 0; reg < SC_REGISTERS; reg++)
        jvm_put(jvm, reg, NULL);
}
