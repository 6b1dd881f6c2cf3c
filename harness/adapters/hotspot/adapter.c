/* Starts HotSpot with one of its collectors, and declares what that offers. */
#include "hotspot.h"

static void drop(void *context, unsigned reg)
{
    jvm_put(context, reg, NULL);
}

void sc_adapter_main(void)
{
    enum { FIRST_WITH_GENERATIONAL_Z = 23 };
    static const char *const collectors[] = {
        [JVM_G1] = "g1",
        [JVM_SERIAL] = "serial",
        [JVM_PARALLEL] = "parallel",
        [JVM_SHENANDOAH] = "shenandoah",
        [JVM_Z] = "z",
        NULL,
    };
    static struct jvm jvm;
    static struct sc_adapter adapter = {
        .name = "hotspot",
        .declares = SC_MOVING | SC_NEEDS_BARRIER,
        .drop = drop,
    };
    sc_reads_environment("JAVA_TOOL_OPTIONS _JAVA_OPTIONS");
    jvm.collector = sc_option("gc", collectors);
    jvm.has_generations = jvm.collector == JVM_Z ? HOTSPOT_RELEASE >= FIRST_WITH_GENERATIONAL_Z
                                                 : jvm.collector != JVM_SHENANDOAH;
    char *flags = jvm_choose_flags(jvm.collector);
    adapter.version = jvm_start(&jvm, flags);
    free(flags);
    jvm_start_registers(&jvm);
    jvm_start_tiers(&jvm, &adapter);
    jvm_start_collections(&jvm, &adapter);
    jvm_start_shapes(&adapter);
    jvm_start_paths(&jvm, &adapter);
    jvm_start_frames(&jvm, &adapter);
    jvm_start_finalizers(&adapter);
    jvm_offer_port();
    sc_serve(&adapter, &jvm);
}
