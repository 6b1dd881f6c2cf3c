/* Runs collections, steps concurrent cycles, and reports what they reclaim. */
#include "hotspot.h"

#include <jvmti.h>
#include <unistd.h>

enum { MINORS_TO_PROMOTE = 2 };

static const struct sc_phase phases[] = {
    {"roots-scanned"}, {"heap-scanned"}, {"marking-ended"}, {0}};
static const struct sc_phase g1_phases[] = {{"roots-scanned"}, {"heap-scanned"}, {0}};
static const char *const breakpoints[] = {"AFTER MARKING STARTED", "BEFORE MARKING COMPLETED",
                                          "AFTER CONCURRENT REFERENCE PROCESSING STARTED"};

static const struct sc_phase *phases_of(const struct jvm *jvm)
{
    return jvm->collector == JVM_G1 ? g1_phases : phases;
}

void jvm_watch(struct jvm *jvm, jobject object, const struct sc_allocation *allocation)
{
    enum { OVERHEAD = 64, HUGE_BYTES = 1 << 20 };
    jvm->stopped_bytes +=
        allocation->shape == JVM_HUGE_ARRAY
            ? HUGE_BYTES
            : OVERHEAD + allocation->elements * sizeof(void *) + allocation->payload_bytes;
    if (sc_is_watching() && allocation->shape != JVM_UNWATCHED)
        sc_watch(allocation->id, (uintptr_t)JNI(NewWeakGlobalRef, object));
}

/* Unlike any other use of a weak reference, this comparison does not mark its object. */
static bool is_dead(void *context, uintptr_t token)
{
    struct jvm *jvm = context;
    if (!JNI(IsSameObject, (jweak)token, NULL))
        return false;
    JNI(DeleteWeakGlobalRef, (jweak)token);
    return true;
}

/* Returns a set of enum sc_collection: those that have ended since the last call. */
static unsigned read_log(struct jvm *jvm)
{
    unsigned ended = 0;
    for (unsigned kind = 0; kind < SC_COUNT(jvm->seen_lines); kind++) {
        unsigned long count = jvm_count_in_log(kind);
        for (; jvm->seen_lines[kind] < count; jvm->seen_lines[kind]++) {
            ended |= 1U << kind;
            if (kind != SC_RAN_NOTHING)
                sc_collected(kind);
        }
    }
    return ended;
}

/* ZGC's minors clear none, so the watches pile up, and to poll after each would be quadratic. */
static bool may_have_cleared_watches(const struct jvm *jvm, unsigned ended)
{
    unsigned idle = jvm->collector == JVM_Z ? 1U << SC_RAN_MINOR | 1U << SC_RAN_NOTHING : 0;
    return sc_is_watching() && ended & ~idle;
}

/* While the adapter has control no cycle starts by itself. G1 can still collect when asked to, but
 * the other two cannot, so they are controlled only for the length of a stepped cycle. */
static void update_control(struct jvm *jvm, bool is_stepping)
{
    bool wants = is_stepping || (jvm->collector == JVM_G1 && !jvm->is_automatic);
    if (wants && !jvm->has_control)
        JVM_WHITE_BOX(Void, "concurrentGCAcquireControl0", "()V");
    if (!wants && jvm->has_control)
        JVM_WHITE_BOX(Void, "concurrentGCReleaseControl0", "()V");
    jvm->has_control = wants;
}

/* Shenandoah lets its caller go before it has cleared the request for that cycle. A request for a
 * stepped cycle that comes in between is erased, or on JDK 17 spins with a lock that the collector
 * needs. Its line about the metaspace comes after the clearing. */
static void await_last_line(const struct jvm *jvm, unsigned long earlier_cycles)
{
    while (jvm->collector == JVM_SHENANDOAH && jvm_count_in_log(SC_RAN_CYCLE_END) == earlier_cycles)
        usleep(50);
}

static void finish_cycle(struct jvm *jvm)
{
    if (!jvm->stops)
        return;
    unsigned long cycles = jvm_count_in_log(SC_RAN_CYCLE_END);
    JVM_WHITE_BOX(Void, "concurrentGCRunToIdle0", "()V");
    await_last_line(jvm, cycles);
    jvm->stops = 0;
    update_control(jvm, false);
}

void jvm_catch_up(struct jvm *jvm)
{
    /* An allocation that found the heap full would wait for ever for a cycle that is stopped. */
    enum { MOST_STOPPED_BYTES = 256 << 20 };
    bool ends_cycle = jvm->stops && jvm->stopped_bytes > MOST_STOPPED_BYTES;
    if (ends_cycle)
        finish_cycle(jvm);
    unsigned ended = read_log(jvm);
    if (ends_cycle && !(ended & 1U << SC_RAN_CYCLE_END)) {
        sc_collected(SC_RAN_CYCLE_END);
        ended |= 1U << SC_RAN_CYCLE_END;
    }
    if (may_have_cleared_watches(jvm, ended))
        sc_poll(is_dead, jvm);
}

static enum sc_collection step(struct jvm *jvm)
{
    enum { STOPS_IN_MARKING = 2 };
    if (!jvm->stops) {
        update_control(jvm, true);
        jvm->stopped_bytes = 0;
    }
    if (!phases_of(jvm)[jvm->stops].name) {
        finish_cycle(jvm);
        return SC_RAN_CYCLE_END;
    }
    jvm_enter(jvm);
    bool has_stopped = JVM_WHITE_BOX(Boolean, "concurrentGCRunTo0", "(Ljava/lang/String;)Z",
                                     JNI(NewStringUTF, breakpoints[jvm->stops++]));
    jvm_leave(jvm);
    if (has_stopped)
        return jvm->stops <= STOPS_IN_MARKING ? SC_RAN_MARKING : SC_RAN_SWEEPING;
    jvm->stops = 0; /* a full collection has cut it short */
    update_control(jvm, false);
    return SC_RAN_CYCLE_END;
}

static void replace_spacer(struct jvm *jvm)
{
    JVM_CALL_STATIC(Void, "sweepcheck/Spacers", "replaceOldest", "()V");
    jvm_check(jvm);
}

static enum sc_collection collect_fully(struct jvm *jvm, enum sc_request request)
{
    if (jvm->collector != JVM_G1) /* which abandons its cycle */
        finish_cycle(jvm);
    if (request == SC_COLLECT_COMPACT)
        replace_spacer(jvm);
    unsigned long cycles = jvm_count_in_log(SC_RAN_CYCLE_END);
    /* The adapter's flags make this Shenandoah's sliding compaction, with the program stopped. */
    if (sc_is_benchmark() || (request == SC_COLLECT_COMPACT && jvm->collector == JVM_SHENANDOAH))
        JVM_CALL_STATIC(Void, "java/lang/System", "gc", "()V");
    else
        JVM_WHITE_BOX(Void, "fullGC", "()V");
    await_last_line(jvm, cycles);
    finish_cycle(jvm);
    return SC_RAN_MAJOR;
}

static enum sc_collection collect_young(struct jvm *jvm)
{
    if (jvm->collector == JVM_Z && !sc_is_benchmark())
        JVM_CALL_STATIC(Void, "sweepcheck/Spacers", "startPage", "()V");
    JVM_WHITE_BOX(Void, "youngGC", "()V");
    if (jvm->collector == JVM_Z) /* whose minors never turn into anything else */
        return SC_RAN_MINOR;
    unsigned ended = read_log(jvm);
    return ended & 1U << SC_RAN_MAJOR   ? SC_RAN_MAJOR
           : ended & 1U << SC_RAN_MINOR ? SC_RAN_MINOR
                                        : SC_RAN_NOTHING;
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    struct jvm *jvm = context;
    enum sc_collection ran = request == SC_COLLECT_STEP    ? step(jvm)
                             : request == SC_COLLECT_MINOR ? collect_young(jvm)
                                                           : collect_fully(jvm, request);
    jvm_check(jvm);
    if (may_have_cleared_watches(jvm, read_log(jvm) | 1U << ran))
        sc_poll(is_dead, jvm);
    return ran;
}

static bool is_old(void *context, unsigned reg)
{
    struct jvm *jvm = context;
    return JVM_WHITE_BOX(Boolean, "isObjectInOldGen0", "(" JVM_OBJECT_TYPE ")Z", jvm_get(jvm, reg));
}

static void set_automatic(void *context, bool on)
{
    struct jvm *jvm = context;
    jvm->is_automatic = on;
    if (on)
        finish_cycle(jvm);
    update_control(jvm, jvm->stops);
    jvm_catch_up(jvm);
}

static void JNICALL start_pause(jvmtiEnv *tool)
{
    (void)tool;
    sc_pause_started();
}

static void JNICALL end_pause(jvmtiEnv *tool)
{
    (void)tool;
    sc_pause_ended();
}

static void report_pauses(struct jvm *jvm)
{
    const jvmtiCapabilities wanted = {.can_generate_garbage_collection_events = 1};
    const jvmtiEventCallbacks callbacks = {.GarbageCollectionStart = start_pause,
                                           .GarbageCollectionFinish = end_pause};
    JavaVM *machine;
    jvmtiEnv *tool;
    if (JNI(GetJavaVM, &machine) || (*machine)->GetEnv(machine, (void **)&tool, JVMTI_VERSION_11) ||
        (*tool)->AddCapabilities(tool, &wanted) ||
        (*tool)->SetEventCallbacks(tool, &callbacks, sizeof callbacks))
        return;
    (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_FINISH,
                                      NULL);
    (*tool)->SetEventNotificationMode(tool, JVMTI_ENABLE, JVMTI_EVENT_GARBAGE_COLLECTION_START,
                                      NULL);
}

static void age_spacers(struct jvm *jvm)
{
    replace_spacer(jvm);
    if (jvm->collector == JVM_SHENANDOAH || jvm->collector == JVM_Z)
        return;
    for (int minor = 0; minor < MINORS_TO_PROMOTE; minor++)
        JVM_WHITE_BOX(Void, "youngGC", "()V");
    jvm->seen_lines[SC_RAN_MINOR] = jvm_count_in_log(SC_RAN_MINOR);
}

void jvm_start_collections(struct jvm *jvm, struct sc_adapter *adapter)
{
    bool is_concurrent = jvm->collector != JVM_SERIAL && jvm->collector != JVM_PARALLEL;
    adapter->declares |= SC_RECLAMATION | SC_COMPACTION | SC_SLOW_MAJORS;
    adapter->collect = collect;
    adapter->major_microseconds = is_concurrent ? 8000 : 4000;
    /* How far a concurrent collector lets the heap grow depends on how its threads are scheduled.
     */
    if (!is_concurrent || sc_is_benchmark())
        adapter->set_automatic = set_automatic;
    if (jvm->has_generations) {
        adapter->declares |= SC_GENERATIONS;
        adapter->minors_to_promote = MINORS_TO_PROMOTE;
        adapter->is_old = is_old;
        /* To ZGC's minors, weak references from outside the heap are roots. */
        adapter->reports_only_at_majors = jvm->collector == JVM_Z;
    }
    if (is_concurrent) {
        adapter->declares |= SC_STEPS | SC_SLOW_STEPS;
        adapter->phases = phases_of(jvm);
    }
    if (sc_is_benchmark())
        report_pauses(jvm);
    else
        age_spacers(jvm);
    update_control(jvm, false);
}
