/* The VM's command line. */
#include "hotspot.h"

#include "adapters/support/tunings.h"

/* The VM must end on SIGTERM, and leave no files behind. */
static const char always[] = "-Xrs -Xss8m -XX:-UsePerfData -XX:ErrorFile=/dev/null "
                             "-XX:+UnlockDiagnosticVMOptions -XX:+WhiteBoxAPI "
                             "-XX:+UnlockExperimentalVMOptions "
                             "-XX:-DumpReplayDataOnError -XX:+DisableAttachMechanism";

/* Nothing is compiled unless the adapter asks, and then with all that it calls. The compilers would
 * not inline a method that has run so seldom. */
static const char compilers[] =
    "-Xbatch -XX:+TieredCompilation -XX:CICompilerCount=2 -XX:-UseCodeCacheFlushing "
    "-XX:-UseOnStackReplacement -XX:Tier0InvokeNotifyFreqLog=30 -XX:Tier0BackedgeNotifyFreqLog=30 "
    "-XX:Tier3InvocationThreshold=2000000000 -XX:Tier3MinInvocationThreshold=2000000000 "
    "-XX:Tier3CompileThreshold=2000000000 -XX:CompileCommand=quiet "
    "-XX:CompileCommand=inline,java.util.Arrays::* "
    "-XX:CompileCommand=inline,java.util.ArrayList::* "
    "-XX:CompileCommand=dontinline,java.util.ArrayList::outOfBoundsMsg "
    "-XX:CompileCommand=inline,java.lang.ref.*::* -XX:CompileCommand=inline,sweepcheck.Shapes*::*";

static const char sizes[] = "-Xmx1g -XX:ParallelGCThreads=1 -XX:ConcGCThreads=1 -XX:-LogEvents";

static const struct {
    const char *choice, *tuning, *log;
} collectors[] = {
    [JVM_G1] = {"-XX:+UseG1GC",
                "-Xms64m -Xmn16m -XX:MaxTenuringThreshold=1 -XX:G1HeapRegionSize=1m", "gc"},
    [JVM_SERIAL] = {"-XX:+UseSerialGC",
                    "-Xms64m -Xmn16m -XX:MaxTenuringThreshold=1 -XX:PretenureSizeThreshold=512k "
                    "-XX:MarkSweepDeadRatio=0",
                    "gc"},
    [JVM_PARALLEL] = {"-XX:+UseParallelGC",
                      "-Xms64m -Xmn16m -XX:MaxTenuringThreshold=1 -XX:InitialTenuringThreshold=1 "
                      "-XX:-UseAdaptiveSizePolicy -XX:ParallelGCThreads=2",
                      "gc"},
    /* On JDK 17, to ask for a stepped cycle during one of its own is a deadlock. With these
     * heuristics it starts none until the heap is nearly full. */
    [JVM_SHENANDOAH] = {"-XX:+UseShenandoahGC",
                        "-XX:ShenandoahGCHeuristics=static -XX:ShenandoahGuaranteedGCInterval=0 "
                        "-Xms64m -XX:-ExplicitGCInvokesConcurrent "
                        "-XX:ShenandoahControlIntervalMax=1 -XX:-ShenandoahUncommit",
                        "gc+metaspace"},
    [JVM_Z] = {"-XX:+UseZGC",
               HOTSPOT_RELEASE >= 23 ? "-Xms8m -XX:-ZProactive -XX:ZTenuringThreshold=1"
                                     : "-Xms8m -XX:-ZProactive",
               "gc"},
};

/* Each gives the compilers another barrier to emit, or the collector more of its slow paths. */
static const char *choose_setting(enum jvm_collector collector)
{
    struct sc_tuning tunings[4] = {{{.name = "default"}, ""}}, *next = &tunings[1];
    if (collector != JVM_Z) /* whose pointers are never compressed */
        *next++ = (struct sc_tuning){{.name = "wide-pointers"}, "-XX:-UseCompressedOops"};
    if (collector == JVM_SERIAL || collector == JVM_PARALLEL)
        *next = (struct sc_tuning){{.name = "conditional-cards"}, "-XX:+UseCondCardMark"};
    if (collector == JVM_G1)
        *next = (struct sc_tuning){{.name = "tiny-buffers"},
                                   "-XX:G1SATBBufferSize=4 -XX:G1UpdateBufferSize=4 "
                                   "-XX:ParallelGCThreads=2"};
    if (collector == JVM_SHENANDOAH)
        *next = (struct sc_tuning){{.name = "tiny-buffers"},
                                   "-XX:ShenandoahSATBBufferSize=4 -XX:ParallelGCThreads=2"};
    return sc_choose_tuning(tunings)->text;
}

char *jvm_choose_flags(enum jvm_collector collector)
{
    bool is_stock = sc_is_benchmark();
    /* The VM would round the size up to 2 MiB. */
    size_t fixed_mib = sc_fixed_heap_bytes() >> 21 << 1;
    char fixed[64] = "", *flags;
    if (sc_fixed_heap_bytes() && !fixed_mib)
        sc_out_of_memory();
    if (fixed_mib)
        snprintf(fixed, sizeof fixed, "-Xms%zum -Xmx%zum", fixed_mib, fixed_mib);
    if (asprintf(&flags, "%s %s -Xlog:%s:file=/dev/null:none:filecount=0 %s %s %s %s", always,
                 collectors[collector].choice, collectors[collector].log, is_stock ? "" : compilers,
                 is_stock ? fixed : sizes, is_stock ? "" : collectors[collector].tuning,
                 choose_setting(collector)) < 0)
        sc_fatal("no memory for the VM's flags");
    return flags;
}
