#include "supervisor/process/watchdog.h"

#include "supervisor/system/options.h"
#include "supervisor/system/process.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>

/* A longer gap between looks is the supervisor's own delay, in which it saw nothing. */
static const double longest_gap_s = 0.1;
/* A debugger's stop or a wait for the disk is seldom the collector's doing, but even that has to
 * end. A signal's stop may be the user's or the collector's own. */
static const double held_up_weight = 1.0 / 60, stopped_weight = 1.0 / 3;
/* A search for descendants comes at most this often, and takes at most this share of a core. */
static const double search_period_s = 0.1, search_share = 0.01;
/* Of the machine's memory: what the workers divide, and what the one whose turn it is may have. */
static const double common_share = 0.125, turn_share = 0.75;

static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static double machine_bytes;

/* The worker and its descendants at one look. */
struct sight {
    bool is_runnable, is_held_up, is_stopped;
    double cpu_s;
    uint64_t rss_bytes, most_rss_bytes, most_virtual_bytes;
};

static void measure_machine(void)
{
    machine_bytes = (double)proc_memory_bytes();
}

struct watchdog watchdog_begin(pid_t worker)
{
    double now = sc_now();
    return (struct watchdog){
        .worker = worker, .looked_at = now, .next_search_at = now + search_period_s};
}

static void find_descendants(struct watchdog *watchdog, double now)
{
    double before_s = sc_read_clock(CLOCK_THREAD_CPUTIME_ID);
    free(watchdog->descendants.items);
    watchdog->descendants = proc_descendants(watchdog->worker);
    watchdog->next_search_at =
        now +
        MAX(search_period_s, (sc_read_clock(CLOCK_THREAD_CPUTIME_ID) - before_s) / search_share);
}

static void see_state(struct sight *sight, char state)
{
    sight->is_runnable |= state == 'R';
    sight->is_stopped |= state == 'T';
    sight->is_held_up |= state == 't' || state == 'D';
}

static void see_process(struct sight *sight, pid_t id)
{
    struct proc_task process = proc_read(id);
    sight->cpu_s += process.cpu_s;
    sight->rss_bytes += process.rss_bytes;
    sight->most_rss_bytes = MAX(sight->most_rss_bytes, process.rss_bytes);
    sight->most_virtual_bytes = MAX(sight->most_virtual_bytes, process.virtual_bytes);
    see_state(sight, process.state);
    if (sight->is_runnable || process.threads < 2)
        return;
    proc_tasks threads = proc_threads(id);
    SC_EACH (thread, &threads)
        see_state(sight, thread->state);
    free(threads.items);
}

/* Many workers, each under the limit, could fill the machine. So one that outgrows its share is
 * stopped until no other is that large, and its verdict does not depend on -j. */
static void share_memory(struct watchdog *watchdog, double rss_bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure_machine);
    watchdog->exhausts_machine = rss_bytes > turn_share * machine_bytes;
    if (watchdog->has_turn || (!watchdog->waits_for_turn &&
                               rss_bytes <= common_share * machine_bytes / (double)options.jobs))
        return;
    watchdog->has_turn = pthread_mutex_trylock(&turn) == 0;
    if (watchdog->waits_for_turn || !watchdog->has_turn)
        kill(-watchdog->worker, watchdog->has_turn ? SIGCONT : SIGSTOP);
    watchdog->waits_for_turn = !watchdog->has_turn;
}

/* The CPU time can fall, when a descendant exits. */
static double time_used(const struct sight *sight, double cpu_s, double gap_s)
{
    if (sight->is_runnable)
        return MAX(0, MIN(cpu_s, gap_s));
    return MIN(gap_s, longest_gap_s) * (sight->is_held_up   ? held_up_weight
                                        : sight->is_stopped ? stopped_weight
                                                            : 1);
}

void watchdog_look(struct watchdog *watchdog, uint64_t position)
{
    double now = sc_now(), gap_s = now - watchdog->looked_at;
    bool has_moved = position != watchdog->position;
    if (has_moved)
        watchdog->stalled_s = 0;
    if (gap_s < WATCHDOG_PERIOD_MS / 1000.0)
        return;
    if (now >= watchdog->next_search_at)
        find_descendants(watchdog, now);
    struct sight sight = {0};
    see_process(&sight, watchdog->worker);
    SC_EACH (descendant, &watchdog->descendants)
        see_process(&sight, descendant->id);
    if (!has_moved && !watchdog->waits_for_turn)
        watchdog->stalled_s += time_used(&sight, sight.cpu_s - watchdog->cpu_s, gap_s);
    watchdog->peak_rss_bytes = MAX(watchdog->peak_rss_bytes, sight.most_rss_bytes);
    watchdog->peak_virtual_bytes = MAX(watchdog->peak_virtual_bytes, sight.most_virtual_bytes);
    watchdog->position = position;
    watchdog->looked_at = now;
    watchdog->cpu_s = sight.cpu_s;
    share_memory(watchdog, (double)sight.rss_bytes);
}

void watchdog_end(struct watchdog *watchdog)
{
    if (watchdog->has_turn)
        pthread_mutex_unlock(&turn);
    free(watchdog->descendants.items);
}
