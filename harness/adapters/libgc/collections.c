/* Getting the collection that was asked for, and seeing what ran. libgc has no call for a minor or
 * for the start of a cycle: its settings decide, so they are changed for the length of one call. */
#include "adapter.h"

#include "base/clock.h"

#include <limits.h>
#include <pthread.h>

static _Atomic unsigned pauses; /* in the cycle under way */
static bool is_full, has_whole_pauses;
static _Thread_local enum sc_collection last_pause;

bool sc_libgc_is_marking(void)
{
    return pauses > 0;
}

/* A block without survivors is free by now, and has no mark bits. */
static enum sc_fate fate_of(const void *cell)
{
    if (!GC_base((void *)cell))
        return SC_IS_GONE;
    return GC_is_marked(cell) ? SC_SURVIVES : SC_DIES;
}

/* Marks stay until a full collection starts. */
bool sc_libgc_has_old_cell(const void *address)
{
    return GC_base((void *)address) == address && GC_is_marked(address);
}

static void note_full_collection(void)
{
    is_full = true;
}

/* A collection that libgc starts in incremental mode has only the inner pair of events. The steps
 * that a time limit brings have none, so then no pause is reported. */
static void time_pause(GC_EventType event)
{
    static double asked_to_stop;
    if (!sc_is_benchmark() || !has_whole_pauses)
        return;
    if (event == GC_EVENT_START || event == GC_EVENT_MARK_START)
        sc_pause_started();
    else if (event == GC_EVENT_END || event == GC_EVENT_RECLAIM_END)
        sc_pause_ended();
    else if (event == GC_EVENT_PRE_STOP_WORLD)
        asked_to_stop = sc_now();
    else if (event == GC_EVENT_POST_STOP_WORLD)
        sc_threads_stopped((uint64_t)((sc_now() - asked_to_stop) * 1e9));
}

/* The marks are final only when reclaiming ends, since finalizers add to them after it starts.
 * By then the other threads run again, so none is stopped with a lock that the poll needs. They
 * can reuse no dead object's memory until this thread gives up the allocation lock. */
static void note_event(GC_EventType event)
{
    time_pause(event);
    if (event == GC_EVENT_MARK_START) {
        pauses++;
        last_pause = SC_RAN_MARKING;
    }
    if (event != GC_EVENT_RECLAIM_END)
        return;
    sc_find_dead_cells(is_full ? SC_RAN_MAJOR : SC_RAN_MINOR, fate_of);
    if (!is_full)
        last_pause = SC_RAN_MINOR;
    else
        last_pause = pauses > 1 ? SC_RAN_CYCLE_END : SC_RAN_MAJOR;
    sc_collected(last_pause);
    pauses = 0;
    is_full = false;
}

void sc_libgc_watch_collections(void)
{
    has_whole_pauses = !GC_is_incremental_mode() || GC_get_time_limit() == GC_TIME_UNLIMITED;
    GC_set_start_callback(note_full_collection);
    GC_set_on_collection_event(note_event);
}

static void start_collection(int minors_between_majors, unsigned long milliseconds)
{
    int own_frequency = GC_get_full_freq();
    unsigned long own_limit = GC_get_time_limit();
    GC_set_full_freq(minors_between_majors);
    GC_set_time_limit(milliseconds);
    GC_start_incremental_collection();
    GC_set_time_limit(own_limit);
    GC_set_full_freq(own_frequency);
}

/* Growth beyond min_bytes_allocd makes the next collection a full one. With automatic collection
 * on, that and the frequency are the policy that is being judged, and are left alone. */
static void collect_minor(void)
{
    while (sc_libgc_is_marking() && GC_collect_a_little())
        continue;
    if (!GC_get_disable_automatic_collection()) {
        start_collection(GC_get_full_freq(), GC_TIME_UNLIMITED);
        return;
    }
    size_t own_minimum = GC_get_min_bytes_allocd();
    GC_set_min_bytes_allocd(SIZE_MAX);
    start_collection(INT_MAX, GC_TIME_UNLIMITED);
    GC_set_min_bytes_allocd(own_minimum);
}

static int stop_at_once(void)
{
    return true;
}

/* A stop function ends the first pause before any marking, where a time limit would not repeat. */
static void start_cycle(void)
{
    GC_stop_func own_stop = GC_get_stop_func();
    GC_set_stop_func(stop_at_once);
    start_collection(0, 0);
    GC_set_stop_func(own_stop);
}

static void step(void)
{
    int own_rate = GC_get_rate(), own_attempts = GC_get_max_prior_attempts();
    GC_set_rate(1);
    GC_set_max_prior_attempts(0);
    GC_collect_a_little();
    GC_set_max_prior_attempts(own_attempts);
    GC_set_rate(own_rate);
}

enum sc_collection sc_libgc_collect(enum sc_request request)
{
    /* Or one thread would take another's changes for libgc's own settings. */
    static pthread_mutex_t settings_lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&settings_lock);
    last_pause = SC_RAN_NOTHING;
    if (request == SC_COLLECT_MINOR)
        collect_minor();
    else if (request != SC_COLLECT_STEP)
        GC_gcollect();
    else if (sc_libgc_is_marking())
        step();
    else
        start_cycle();
    pthread_mutex_unlock(&settings_lock);
    return last_pause == SC_RAN_NOTHING && sc_libgc_is_marking() ? SC_RAN_MARKING : last_pause;
}
