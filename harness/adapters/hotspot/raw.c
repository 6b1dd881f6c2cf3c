/* Stores and loads with no barrier, for arrays and the shape "object". */
#include "hotspot.h"

static jlong field_offset(struct jvm *jvm, const char *name)
{
    return JVM_UNSAFE(Long, "objectFieldOffset", "(Ljava/lang/Class;Ljava/lang/String;)J",
                      JVM_CLASS_OF("sweepcheck/Shapes$Node"), JNI(NewStringUTF, name));
}

static jlong offset_of(struct jvm *jvm, int32_t slot)
{
    if (slot == SC_NAMED_SLOT(0))
        return JVM_ONCE(field_offset(jvm, "first"));
    if (slot == SC_NAMED_SLOT(1))
        return JVM_ONCE(field_offset(jvm, "second"));
    return jvm_element_offset(jvm, slot);
}

/* In generational ZGC, two bits of a pointer say that its slot is remembered. Both set mean that it
 * is not, which is the truth here. Left as they are, the next correct store would trust them. */
static void mark_as_forgotten(struct jvm *jvm, jobject array)
{
    enum { REMEMBERED_BITS = 0x30 };
    JVM_UNSAFE(Long, "getAndBitwiseOrLong", "(" JVM_OBJECT_TYPE "JJ)J", array, offset_of(jvm, 0),
               (jlong)REMEMBERED_BITS);
}

/* The VM encodes the pointer, in a new array that is garbage at once. */
static void store_encoded(struct jvm *jvm, jobject holder, int32_t slot, jobject value)
{
    jobjectArray encoded = JNI(NewObjectArray, 1, JVM_CLASS_OF("java/lang/Object"), NULL);
    if (!encoded)
        return;
    JNI(SetObjectArrayElement, encoded, 0, value);
    if (jvm->collector == JVM_Z && jvm->has_generations)
        mark_as_forgotten(jvm, encoded);
    jvm_copy_bits(jvm, holder, offset_of(jvm, slot), encoded, offset_of(jvm, 0),
                  jvm_pointer_bytes(jvm));
}

void jvm_store_raw(struct jvm *jvm, jobject holder, int32_t slot, jobject value)
{
    /* There a root is encoded as a slot is, and to hand it to JNI would mark its object. */
    if (jvm_do_loads_mark_now(jvm) && value)
        jvm_copy_bits(jvm, holder, offset_of(jvm, slot), NULL, (jlong)value, sizeof(void *));
    else
        store_encoded(jvm, holder, slot, value);
}

/* This leaves out the half of the load barrier that marks, and keeps the half that follows a move.
 * The collector is stopped, so the pointers cannot change under it. */
sc_id jvm_load_raw(struct jvm *jvm, unsigned to, jobject holder, int32_t slot)
{
    const uintptr_t offset_mask = ((uintptr_t)1 << JVM_Z_OFFSET_BITS) - 1;
    jobject found = JNI(NewLocalRef, holder);
    uintptr_t *pointer = (uintptr_t *)found, good_colour = *pointer & ~offset_mask;
    jvm_copy_bits(jvm, NULL, (jlong)found, holder, offset_of(jvm, slot), sizeof *pointer);
    bool is_empty = !*pointer || JNI(IsSameObject, found, NULL); /* which updates it */
    jvm_put(jvm, to, is_empty ? NULL : found);
    if (is_empty)
        return 0;
    *pointer = (*pointer & offset_mask) | good_colour; /* no barrier looks further at that */
    return jvm_id_of(jvm, found);
}
