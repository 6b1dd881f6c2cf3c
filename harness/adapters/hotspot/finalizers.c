/* Finalizers, which PendingFinalizers.java keeps until they are asked for. */
#include "hotspot.h"

#define PENDING "java/lang/ref/PendingFinalizers"

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    struct jvm *jvm = context;
    jvm->has_finalizers = true;
    JVM_CALL_STATIC(Void, PENDING, "add", "(" JVM_OBJECT_TYPE "IZ)V", jvm_get(jvm, reg), id,
                    revive);
    jvm_check(jvm);
    jvm_catch_up(jvm);
}

static void run_finalizers(void *context)
{
    struct jvm *jvm = context;
    if (!jvm->has_finalizers)
        return;
    /* A thread of the library moves what the collector found into the queues. */
    while (JVM_CALL_STATIC(Boolean, "java/lang/ref/Reference", "waitForReferenceProcessing", "()Z"))
        continue;
    for (jint id; (id = JVM_CALL_STATIC(Int, PENDING, "runOne", "()I"));)
        sc_finalized((sc_id)id);
    jvm_check(jvm);
    jvm_catch_up(jvm);
}

static sc_id take_revived(void *context, unsigned to)
{
    struct jvm *jvm = context;
    jvm_enter(jvm);
    jobject revived = jvm->has_finalizers
                          ? JVM_CALL_STATIC(Object, PENDING, "takeRevived", "()" JVM_OBJECT_TYPE)
                          : NULL;
    sc_id id = jvm_id_of(jvm, revived);
    jvm_put(jvm, to, revived);
    jvm_leave(jvm);
    return id;
}

void jvm_start_finalizers(struct sc_adapter *adapter)
{
    adapter->declares |= SC_RESURRECTION;
    adapter->majors_to_settle = 2;
    adapter->add_finalizer = add_finalizer;
    adapter->run_finalizers = run_finalizers;
    adapter->take_revived = take_revived;
}
