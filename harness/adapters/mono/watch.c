/* Asking for collections, and finding out what they reclaimed and finalized. */
#include "sgen.h"

#include "adapters/support/addresses.h"
#include "adapters/support/holds.h"
#include "base/clock.h"

#include <mono/metadata/profiler.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

struct note {
    uint32_t handle; /* weak, and cleared only once no finalizer can bring the object back */
    MonoVTable *type;
    bool has_own_finalizer, revives;
    void *buffer;
    size_t reported;
};

/* What this thread's calls made the collector do, since it last caught up. */
static _Thread_local enum sc_collection ran;
static _Thread_local bool has_major_begun, is_mutator;

/* A collection sets these while the world is stopped, when it can wait for no lock. */
static atomic_bool is_table_stale, has_news, is_in_cycle;

static bool keeps_marking;

/* Guards the table of addresses and what follows. Nothing is allocated in the heap under it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int64_t released_bytes;                /* of memory pressure, not yet told to Mono */
static SC_ARRAY(uint32_t) finalized, revived; /* strong handles */

void sgen_set_mutator(bool on)
{
    is_mutator = on;
}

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
    if (event == MONO_GC_EVENT_END)
        is_table_stale = has_news = true;
    if ((event == MONO_GC_EVENT_START || event == MONO_GC_EVENT_END) && generation > 0)
        is_in_cycle = event == MONO_GC_EVENT_START;
    time_pause(event);
    if (event == MONO_GC_EVENT_END && (sc_is_native() || !is_mutator)) /* nothing will catch up */
        sc_collected(generation > 0 ? SC_RAN_MAJOR : SC_RAN_MINOR);
}

static void on_finalizing(MonoProfiler *profiler, MonoObject *object)
{
    (void)profiler;
    uint32_t handle = mono_gchandle_new(object, false);
    pthread_mutex_lock(&lock);
    sc_push(&finalized, handle);
    pthread_mutex_unlock(&lock);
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

/* Another thread may collect at any time, even in here. But what the caller's stack already refers
 * to is pinned, so the table is right about that from now on. */
static void update_table(void)
{
    while (is_table_stale && atomic_exchange(&is_table_stale, false))
        sc_addresses_update(locate);
}

static void lock_table(void)
{
    pthread_mutex_lock(&lock);
    update_table();
}

static void unlock_table(void)
{
    pthread_mutex_unlock(&lock);
}

/* It lasts as long as the object. */
static struct note *note_of(MonoObject *object)
{
    lock_table();
    struct note *note = sc_address_note((uintptr_t)object);
    unlock_table();
    return note;
}

void sgen_watch(MonoObject *object, sc_id id, bool has_own_finalizer)
{
    uint32_t handle = mono_gchandle_new_weakref(object, true);
    lock_table();
    struct note *note = sc_address_add((uintptr_t)object, id, sizeof *note);
    *note =
        (struct note){handle, mono_object_get_vtable(object), has_own_finalizer, .buffer = NULL};
    unlock_table();
}

/* The table follows the weak handles, so it is believed only if the object's header agrees. */
sc_id sgen_id_of(MonoObject *object)
{
    lock_table();
    const struct note *note = sc_address_note((uintptr_t)object);
    bool is_known = note && note->type == mono_object_get_vtable(object);
    sc_id id = is_known ? sc_address_id((uintptr_t)object) : UINT32_MAX;
    unlock_table();
    return id;
}

/* Some of corlib's classes have finalizers of their own, which are no concern of the program's. */
static void report_finalized(uint32_t handle)
{
    uintptr_t address = (uintptr_t)mono_gchandle_get_target(handle);
    update_table();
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

/* Of two threads that wait at once, Mono wakes only one. */
static void await_finalizers(void)
{
    static pthread_mutex_t waiting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&waiting);
    if (mono_gc_pending_finalizers())
        SGEN_CALL("System.GC", "WaitForPendingFinalizers", NULL, NULL);
    pthread_mutex_unlock(&waiting);
}

enum sc_collection sgen_catch_up(void)
{
    enum sc_collection first = ran;
    while (ran != SC_RAN_NOTHING || has_news) { /* the managed calls here may collect in turn */
        if (ran != SC_RAN_NOTHING)
            sc_collected(ran);
        ran = SC_RAN_NOTHING;
        has_news = false;
        await_finalizers();
        lock_table();
        SC_EACH (handle, &finalized)
            report_finalized(*handle);
        finalized.count = 0;
        int64_t released = released_bytes;
        released_bytes = 0;
        unlock_table();
        change_pressure(-released);
    }
    has_major_begun = false;
    return first;
}

static void collect_generation(void *generation)
{
    mono_gc_collect(*(int *)generation);
}

static enum sc_collection collect_and_catch_up(int generation)
{
    sc_call_unspilled(collect_generation, &generation);
    return sgen_catch_up();
}

/* A small heap would be marked before the program's next call. So one root has a long list, which
 * holds the marker up between the other roots. A new handle gives it a new place among them. */
static void renew_ballast(void)
{
    enum { LINKS = 50000 };
    static uint32_t handle;
    MonoArray *list = handle ? (MonoArray *)mono_gchandle_get_target(handle) : NULL;
    for (unsigned made = 0; !handle && made < LINKS; made++) {
        MonoArray *link = mono_array_new(mono_domain_get(), mono_get_object_class(), 1);
        if (!link)
            break;
        mono_array_setref(link, 0, list);
        list = link;
    }
    uint32_t renewed = mono_gchandle_new((MonoObject *)list, false);
    if (handle)
        mono_gchandle_free(handle);
    handle = renewed;
}

/* Only growth starts a concurrent major. Nothing touches these arrays, so they cost no memory. */
static void start_cycle(void)
{
    enum { PIECE_BYTES = 4 << 20, MOST_PIECES = 16 };
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&starting);
    renew_ballast();
    for (unsigned made = 0; made < MOST_PIECES && !is_in_cycle && !has_major_begun; made++)
        mono_array_new(mono_domain_get(), mono_get_byte_class(), PIECE_BYTES);
    pthread_mutex_unlock(&starting);
    sgen_catch_up();
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    if (request != SC_COLLECT_MINOR)
        return collect_and_catch_up(mono_gc_max_generation());
    enum sc_collection result = collect_and_catch_up(0);
    if (keeps_marking && result == SC_RAN_CYCLE_END)
        result = collect_and_catch_up(0);
    if (keeps_marking)
        start_cycle();
    return result;
}

/* SGen queues any object that is registered, even if its Finalize is the empty one of Object. */
static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context, (void)id;
    note_of(sgen_get(reg))->revives = revive;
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
    struct note *note = note_of(sgen_get(reg));
    free(note->buffer);
    note->buffer = bytes ? sc_buffer_new(bytes) : NULL;
    change_pressure((int64_t)reported - (int64_t)note->reported);
    note->reported = reported;
    sgen_catch_up();
}

void sgen_start_watching(struct sc_adapter *adapter, bool is_restless)
{
    keeps_marking = is_restless;
    sgen_set_mutator(true);
    MonoProfilerHandle profiler = mono_profiler_create(NULL);
    mono_profiler_set_gc_event_callback(profiler, on_collection);
    mono_profiler_set_gc_finalizing_object_callback(profiler, on_finalizing);
    adapter->collect = collect;
    adapter->add_finalizer = add_finalizer;
    adapter->take_revived = take_revived;
    adapter->attach = attach;
}
