/* Asking for collections, and finding out what they reclaimed and finalized. */
#include "sgen.h"

#include "adapters/support/addresses.h"
#include "adapters/support/holds.h"
#include "base/clock.h"

#include <mono/metadata/profiler.h>
#include <stdlib.h>

struct note {
    uint32_t handle; /* weak, and cleared only once no finalizer can bring the object back */
    MonoVTable *type;
    bool has_own_finalizer, revives;
    void *buffer;
    size_t reported;
};

static enum sc_collection ran; /* since the last sgen_catch_up() */
static bool has_major_begun;   /* likewise */
static int64_t released_bytes; /* of memory pressure, not yet told to Mono */

/* Strong handles. The finalizer thread adds to the first while this one is busy or waiting, and
 * this one reads it only when no finalizer is pending. */
static SC_ARRAY(uint32_t) finalized, revived;

static void time_pause(MonoProfilerGCEvent event)
{
    static double asked_to_stop;
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD) {
        sc_pause_started();
        asked_to_stop = sc_now();
    } else if (event == MONO_GC_EVENT_POST_STOP_WORLD) {
        sc_threads_stopped((uint64_t)((sc_now() - asked_to_stop) * 1e9));
    } else if (event == MONO_GC_EVENT_POST_START_WORLD) {
        sc_pause_ended();
    }
}

static void on_collection(MonoProfiler *profiler, MonoProfilerGCEvent event, uint32_t generation,
                          mono_bool is_serial)
{
    (void)profiler, (void)is_serial;
    has_major_begun |= event == MONO_GC_EVENT_START && generation > 0;
    if (event == MONO_GC_EVENT_END && generation > 0)
        ran = has_major_begun ? SC_RAN_MAJOR : SC_RAN_CYCLE_END;
    else if (event == MONO_GC_EVENT_END && ran == SC_RAN_NOTHING)
        ran = SC_RAN_MINOR;
    time_pause(event);
    if (event == MONO_GC_EVENT_END && sc_is_native()) /* nothing will catch up */
        sc_collected(generation > 0 ? SC_RAN_MAJOR : SC_RAN_MINOR);
}

static void on_finalizing(MonoProfiler *profiler, MonoObject *object)
{
    (void)profiler;
    sc_push(&finalized, mono_gchandle_new(object, false));
}

void sgen_watch(MonoObject *object, sc_id id, bool has_own_finalizer)
{
    struct note *note = sc_address_add((uintptr_t)object, id, sizeof *note);
    note->handle = mono_gchandle_new_weakref(object, true);
    note->type = mono_object_get_vtable(object);
    note->has_own_finalizer = has_own_finalizer;
}

/* The table follows the weak handles, so it is believed only if the object's header agrees. */
sc_id sgen_id_of(MonoObject *object)
{
    const struct note *note = sc_address_note((uintptr_t)object);
    return note && note->type == mono_object_get_vtable(object) ? sc_address_id((uintptr_t)object)
                                                                : UINT32_MAX;
}

static uintptr_t locate(uintptr_t address, void *pointer)
{
    struct note *note = pointer;
    address = (uintptr_t)mono_gchandle_get_target(note->handle);
    if (!address) {
        mono_gchandle_free(note->handle);
        free(note->buffer);
        released_bytes += (int64_t)note->reported;
    }
    return address;
}

/* Some of corlib's classes have finalizers of their own, which are no concern of the program's. */
static void report_finalized(uint32_t handle)
{
    uintptr_t address = (uintptr_t)mono_gchandle_get_target(handle);
    struct note *note = sc_address_note(address);
    bool is_programs = note && !note->has_own_finalizer;
    if (is_programs)
        sc_finalized(sc_address_id(address));
    if (is_programs && note->revives)
        sc_push(&revived, handle);
    else
        mono_gchandle_free(handle);
}

static void change_pressure(int64_t change)
{
    int64_t bytes = llabs(change);
    if (change > 0)
        SGEN_CALL("System.GC", "AddMemoryPressure", NULL, &bytes);
    else if (change < 0)
        SGEN_CALL("System.GC", "RemoveMemoryPressure", NULL, &bytes);
}

enum sc_collection sgen_catch_up(void)
{
    enum sc_collection first = ran;
    while (ran != SC_RAN_NOTHING) { /* the managed calls here may collect in their turn */
        sc_collected(ran);
        ran = SC_RAN_NOTHING;
        if (mono_gc_pending_finalizers())
            SGEN_CALL("System.GC", "WaitForPendingFinalizers", NULL, NULL);
        sc_addresses_update(locate);
        SC_EACH (handle, &finalized)
            report_finalized(*handle);
        finalized.count = 0;
        change_pressure(-released_bytes);
        released_bytes = 0;
    }
    has_major_begun = false;
    return first;
}

static void collect_generation(void *generation)
{
    mono_gc_collect(*(int *)generation);
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    int generation = request == SC_COLLECT_MINOR ? 0 : mono_gc_max_generation();
    sc_call_unspilled(collect_generation, &generation);
    return sgen_catch_up();
}

/* SGen queues any object that is registered, even if its Finalize is the empty one of Object. */
static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context, (void)id;
    struct note *note = sc_address_note((uintptr_t)sgen_get(reg));
    note->revives = revive;
    SGEN_CALL("System.GC", "ReRegisterForFinalize", NULL, sgen_get(reg));
    sgen_catch_up();
}

static sc_id take_revived(void *context, unsigned to)
{
    (void)context;
    if (revived.count == 0)
        return 0;
    uint32_t handle = revived.items[--revived.count];
    sgen_put(to, mono_gchandle_get_target(handle));
    mono_gchandle_free(handle);
    return sgen_id_of(sgen_get(to));
}

static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context;
    struct note *note = sc_address_note((uintptr_t)sgen_get(reg));
    free(note->buffer);
    note->buffer = bytes ? sc_buffer_new(bytes) : NULL;
    change_pressure((int64_t)reported - (int64_t)note->reported);
    note->reported = reported;
    sgen_catch_up();
}

void sgen_start_watching(struct sc_adapter *adapter)
{
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    mono_profiler_set_gc_event_callback(profiler, on_collection);
    mono_profiler_set_gc_finalizing_object_callback(profiler, on_finalizing);
    adapter->collect = collect;
    adapter->add_finalizer = add_finalizer;
    adapter->take_revived = take_revived;
    adapter->attach = attach;
}
