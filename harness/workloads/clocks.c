/* Times a workload, with its collections and pauses. */
#include "base/clock.h"
#include "base/rss.h"
#include "workloads/benchmark.h"
#include "workloads/pauses.h"
#include "workloads/usage.h"

#include <sys/param.h>

static struct {
    bool is_running;
    double start, cpu_start, duration;
    uint64_t checkpoints;
    struct sc_times own_start;
    struct sc_children children_start;
} work;

static struct {
    bool are_reported;
    uint64_t minors, majors;
} collections;

static struct {
    bool are_reported;
    unsigned depth;
    double start, cpu_start, cpu;
    SC_ARRAY(struct sc_pause) list;
} pauses;

/* The time to safepoint of each pause that reported one. */
static struct {
    bool is_in_this_pause;
    double in_this_pause;
    SC_ARRAY(double) list;
} waits;

static double cpu_seconds(void)
{
    return sc_read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

static double elapsed(void)
{
    return sc_now() - work.start;
}

void sc_work_starts(bool has_plain_pointers)
{
    sc_benchmark.has_plain_pointers = has_plain_pointers;
    work.children_start = sc_read_children();
    sc_measure("startup_rss_bytes", (double)(sc_present_rss() + work.children_start.rss_bytes));
    work.is_running = true;
    work.own_start = sc_own_times();
    work.cpu_start = cpu_seconds();
    work.start = sc_now();
}

/* A child that ran at the start takes its time with it if nobody waits for it. */
static struct sc_times times_between(struct sc_times start, struct sc_times end)
{
    return (struct sc_times){MAX(end.user_s - start.user_s, 0),
                             MAX(end.system_s - start.system_s, 0)};
}

void sc_work_done(void)
{
    work.duration = elapsed();
    double cpu = cpu_seconds() - work.cpu_start;
    struct sc_times own = times_between(work.own_start, sc_own_times());
    work.is_running = false;
    uint64_t rss = sc_present_rss();
    uint64_t peak = sc_peak_rss(); /* second, so that it is never the less */

    struct sc_children before = work.children_start, children = sc_read_children();
    struct sc_times theirs = times_between(before.times, children.times);
    /* Those that had all ended before the work, as under a wrapper script, took no part in it. */
    if (children.ended_faults > before.ended_faults)
        children.peak_rss_bytes += children.ended_peak_rss_bytes;

    sc_measure("cpu_s", cpu + theirs.user_s + theirs.system_s);
    sc_measure("user_s", own.user_s + theirs.user_s);
    sc_measure("system_s", own.system_s + theirs.system_s);
    sc_measure("wall_s", work.duration);
    sc_measure("final_rss_bytes", (double)(rss + children.rss_bytes));
    sc_measure("peak_rss_bytes", (double)(peak + children.peak_rss_bytes));
    if (children.peak_rss_bytes) {
        sc_measure("children_cpu_s", theirs.user_s + theirs.system_s);
        sc_measure("children_peak_rss_bytes", (double)children.peak_rss_bytes);
    }
    sc_measure("peak_live_bytes", (double)sc_benchmark.peak_live_bytes);
    sc_measure("startup_cpu_s", work.cpu_start + before.times.user_s + before.times.system_s);
    sc_note("started_s", work.start);
}

void sc_checkpoint(uint64_t live_bytes)
{
    sc_benchmark.peak_live_bytes = MAX(sc_benchmark.peak_live_bytes, live_bytes);
    if (!sc_benchmark.wants_timeline)
        return;
    sc_tabulate("checkpoints", "time_s", elapsed());
    sc_tabulate("checkpoints", "iteration", (double)++work.checkpoints);
    sc_tabulate("checkpoints", "rss_bytes", (double)sc_present_rss());
    sc_tabulate("checkpoints", "live_bytes", (double)live_bytes);
    sc_tabulate("checkpoints", "collections", (double)(collections.minors + collections.majors));
}

void sc_count_collection(enum sc_collection collection)
{
    bool is_major = collection == SC_RAN_MAJOR || collection == SC_RAN_CYCLE_END;
    if (!work.is_running || (!is_major && collection != SC_RAN_MINOR))
        return;
    ++*(is_major ? &collections.majors : &collections.minors);
    if (sc_benchmark.wants_timeline) {
        sc_tabulate("collections", "time_s", elapsed());
        sc_tabulate("collections", "is_major", is_major);
    }
}

void sc_hear_of_collection(enum sc_collection collection)
{
    collections.are_reported = true;
    if (!sc_benchmark.is_collecting)
        sc_count_collection(collection);
}

void sc_pause_started(void)
{
    pauses.are_reported = true;
    sc_time_pause();
}

void sc_time_pause(void)
{
    if (work.is_running && pauses.depth++ == 0) {
        pauses.cpu_start = cpu_seconds();
        pauses.start = elapsed();
    }
}

/* It must not allocate, since a thread may have been stopped inside malloc. */
void sc_threads_stopped(uint64_t waited_ns)
{
    if (pauses.depth == 0 || !sc_benchmark.chosen.workload->is_threaded)
        return;
    double waited = (double)waited_ns * 1e-9;
    double last_end = pauses.list.count ? pauses.list.items[pauses.list.count - 1].end : 0;
    pauses.start = MAX(last_end, MIN(pauses.start, elapsed() - waited));
    waits.in_this_pause += waited;
    waits.is_in_this_pause = true;
}

void sc_pause_ended(void)
{
    if (!work.is_running || pauses.depth == 0 || --pauses.depth > 0)
        return;
    sc_push(&pauses.list, (struct sc_pause){pauses.start, elapsed()});
    pauses.cpu += cpu_seconds() - pauses.cpu_start;
    if (waits.is_in_this_pause)
        sc_push(&waits.list, waits.in_this_pause);
    waits.is_in_this_pause = false;
    waits.in_this_pause = 0;
}

static void sum_up_waits(void)
{
    double total = 0;
    SC_EACH (wait, &waits.list)
        total += *wait;
    sc_measure("safepoint_total_s", total);
    sc_measure("safepoint_p50_s", sc_percentile(waits.list.items, waits.list.count, 0.5));
    sc_measure("safepoint_p99_s", sc_percentile(waits.list.items, waits.list.count, 0.99));
    sc_measure("safepoint_max_s", sc_percentile(waits.list.items, waits.list.count, 1));
}

static void sum_up_pauses(void)
{
    static SC_ARRAY(double) lengths;
    double total = 0;
    SC_EACH (pause, &pauses.list) {
        sc_push(&lengths, pause->end - pause->start);
        total += pause->end - pause->start;
    }
    sc_measure("pauses", (double)lengths.count);
    sc_measure("pause_total_s", total);
    sc_measure("pause_cpu_s", pauses.cpu);
    if (lengths.count > 0) {
        sc_measure("pause_p50_s", sc_percentile(lengths.items, lengths.count, 0.5));
        sc_measure("pause_p90_s", sc_percentile(lengths.items, lengths.count, 0.9));
        sc_measure("pause_p99_s", sc_percentile(lengths.items, lengths.count, 0.99));
        sc_measure("pause_max_s", sc_percentile(lengths.items, lengths.count, 1));
    }
}

static void tabulate_utilisation(void)
{
    static const double shortest = 1e-4, fourth_root_of_ten = 1.7782794100389228;
    double window = shortest / fourth_root_of_ten;
    while (window < work.duration) {
        window = MIN(window * fourth_root_of_ten, work.duration);
        sc_tabulate("utilisation", "window_s", window);
        sc_tabulate(
            "utilisation", "minimum",
            sc_minimum_utilisation(pauses.list.items, pauses.list.count, work.duration, window));
    }
}

void sc_sum_up_work(void)
{
    /* Silence means either that nothing happened or that the adapter cannot tell. */
    collections.are_reported |= sc_benchmark.is_paced;
    if (!collections.are_reported)
        sc_request(SC_COLLECT_MAJOR);
    if (collections.are_reported) {
        sc_measure("minors", (double)collections.minors);
        sc_measure("majors", (double)collections.majors);
    } else {
        sc_discard_column("checkpoints", "collections");
    }
    if (pauses.are_reported)
        sum_up_pauses();
    if (waits.list.count > 0)
        sum_up_waits();
    if (pauses.are_reported && sc_benchmark.wants_timeline)
        tabulate_utilisation();
}
