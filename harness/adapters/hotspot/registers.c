/* Registers are JNI's local references, in a frame that is never popped. They are roots of the
 * thread, which a collector scans as marking starts and never again. JNI's own calls to change or
 * delete a reference run a deletion barrier, which would mark what a store had failed to. So each
 * keeps its address, and the adapter copies pointers in. */
#include "hotspot.h"

#include <string.h>

/* Unsafe does this inside the VM, where this thread's roots are up to date and stay so. */
void jvm_copy_bits(struct jvm *jvm, jobject to, jlong to_offset, jobject from, jlong from_offset,
                   jlong bytes)
{
    JVM_UNSAFE(Void, "copyMemory0", "(" JVM_OBJECT_TYPE "J" JVM_OBJECT_TYPE "JJ)V", from,
               from_offset, to, to_offset, bytes);
}

jlong jvm_pointer_bytes(struct jvm *jvm)
{
    return JVM_ONCE(JVM_WHITE_BOX(Int, "getHeapOopSize", "()I"));
}

jlong jvm_element_offset(struct jvm *jvm, int32_t index)
{
    jlong base = JVM_ONCE(JVM_UNSAFE(Int, "arrayBaseOffset0", "(Ljava/lang/Class;)I",
                                     JVM_CLASS_OF("[Ljava/lang/Object;")));
    return base + index * jvm_pointer_bytes(jvm);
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

/* Shenandoah and ZGC scan and update a stack from the top down, as its frames return. Local
 * references that lie under a Java frame are stale until then. */
static bool must_be_on_top(const struct jvm *jvm)
{
    return jvm->collector == JVM_SHENANDOAH || jvm->collector == JVM_Z;
}

/* The array is new, so no barrier has anything to mark, and it is garbage before the next step. */
jobject jvm_pack_registers(struct jvm *jvm, jobject kept)
{
    if (!must_be_on_top(jvm))
        return kept;
    jobjectArray packed = JNI(NewObjectArray, SC_REGISTERS, JVM_CLASS_OF("java/lang/Object"), NULL);
    jvm_check(jvm);
    for (int reg = 0; reg < SC_REGISTERS; reg++)
        if (jvm->is_full[reg] && jvm_do_loads_mark_now(jvm))
            jvm_copy_bits(jvm, packed, jvm_element_offset(jvm, reg), NULL, (jlong)jvm->roots[reg],
                          sizeof(void *));
        else if (jvm->is_full[reg])
            JNI(SetObjectArrayElement, packed, reg, jvm->roots[reg]);
    jvm->packed = JNI(NewGlobalRef, packed);
    return JNI(PopLocalFrame, JNI(PopLocalFrame, kept));
}

void jvm_unpack_registers(struct jvm *jvm)
{
    if (!must_be_on_top(jvm))
        return;
    bool was_full[SC_REGISTERS];
    memcpy(was_full, jvm->is_full, sizeof was_full);
    jvm_start_registers(jvm);
    jvm_enter(jvm);
    for (int reg = 0; reg < SC_REGISTERS; reg++) {
        if (was_full[reg] && jvm_do_loads_mark_now(jvm))
            jvm_copy_bits(jvm, NULL, (jlong)jvm->roots[reg], jvm->packed,
                          jvm_element_offset(jvm, reg), sizeof(void *));
        else if (was_full[reg])
            jvm_put(jvm, (unsigned)reg, JNI(GetObjectArrayElement, jvm->packed, reg));
        jvm->is_full[reg] = was_full[reg];
    }
    jvm_leave(jvm);
    JNI(DeleteGlobalRef, jvm->packed);
}
