#include "supervisor/process/runner.h"

#include "supervisor/process/collector.h"
#include "supervisor/process/watchdog.h"
#include "supervisor/system/children.h"
#include "supervisor/system/limits.h"
#include "supervisor/system/options.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Starting a runtime is not one call, nor is a tool's work at exit, so --timeout is not for them.
 */
static const double least_outside_job_s = 60;

/* How soon, and how often, a worker is checked for standing where another has hung. */
static const double second_look_s = 0.25;

struct child {
    pid_t pid;
    int output; /* -1 once it is closed */
};

struct runner *runner_new(void)
{
    if (!proc_is_usable())
        process_fail("cannot watch workers: /proc is not mounted for this PID namespace");
    struct runner *runner = words_allocate(1, sizeof *runner);
    runner->capacity = limits_channel_capacity();
    size_t bytes = sc_channel_bytes(runner->capacity);
    runner->descriptor = memfd_create("sweepcheck-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    /* Sealed, or a worker that truncated it would kill the supervisor with SIGBUS. */
    if (runner->descriptor < 0 || ftruncate(runner->descriptor, (off_t)bytes) != 0 ||
        fcntl(runner->descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) != 0)
        process_fail("cannot make the memory to share with a worker: %s", strerror(errno));
    runner->channel = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                           runner->descriptor, 0);
    if (runner->channel == MAP_FAILED)
        process_fail("cannot map the memory to share with a worker: %s%s", strerror(errno),
                     limits_tell().text);
    return runner;
}

void runner_free(struct runner *runner)
{
    if (!runner)
        return;
    runner_free(runner->spare);
    munmap(runner->channel, sc_channel_bytes(runner->capacity));
    close(runner->descriptor);
    free(runner);
}

struct runner *runner_spare(struct runner *runner)
{
    if (!runner->spare)
        runner->spare = runner_new();
    return runner->spare;
}

void runner_begin(struct runner *runner, const struct collector *collector, enum sc_job_kind kind)
{
    runner->collector = collector;
    runner->job = (struct sc_job){.kind = kind, .capacity = runner->capacity};
    sc_set_text(runner->job.options, "%s", collector->options);
    runner->ops = NULL;
    runner->timeout_s = options.timeout_s;
    runner->channel->tally = (struct sc_tally){0};
    runner_restart_choices(runner);
}

void runner_restart_choices(struct runner *runner)
{
    runner->job.variants_before = runner->channel->tally.variants;
    runner->job.steps_before = runner->channel->tally.steps;
    runner->job.stepped_before = runner->channel->tally.stepped;
    *sc_channel_choices(runner->channel, runner->capacity) =
        (struct sc_choice_tree){.capacity = runner->capacity};
}

void runner_begin_replay(struct runner *runner, const struct collector *collector,
                         const sc_ops *ops)
{
    runner_begin(runner, collector, SC_JOB_REPLAY);
    runner->ops = ops;
}

static void fill_channel(struct runner *runner)
{
    struct sc_channel *channel = runner->channel;
    channel->handshake = (struct sc_handshake){.supervisor_version = SC_INTERFACE_VERSION,
                                               .supervisor_layout = sizeof *channel};
    channel->job = runner->job;
    memset(&channel->progress, 0, sizeof channel->progress);
    if (runner->ops && runner->ops->count) {
        if (runner->ops->count > runner->capacity && runner->capacity < SC_MAX_OPS)
            process_cannot_test("a trace is limited to %u operations%s", runner->capacity,
                                limits_tell().text);
        channel->progress.written = (uint32_t)MIN(runner->ops->count, runner->capacity);
        memcpy(channel->journal, runner->ops->items,
               channel->progress.written * sizeof *channel->journal);
    }
}

static int start_child(const struct runner *runner, struct child *child)
{
    char *argv[] = {runner->collector->path, SC_CHANNEL_ARGUMENT, NULL};
    int error = children_start(&child->pid, argv, runner->descriptor, &child->output);
    if (!error)
        fcntl(child->output, F_SETFL, O_NONBLOCK);
    return error;
}

/* Reads at most what a pipe holds, so that a flood cannot keep the watchdog waiting. */
static void drain(struct runner *runner, struct child *child)
{
    char text[(1 << 16) + 1];
    ssize_t length = child->output < 0 ? -1 : read(child->output, text, sizeof text - 1);
    if (length == 0) {
        close(child->output);
        child->output = -1;
    }
    if (length <= 0)
        return;
    for (ssize_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = '?';
    words_clean(text, (size_t)length + 1, "\n\t");
    output_add(&runner->ending.output, text);
    if (runner->job.narrates) {
        fputs(text, stdout);
        fflush(stdout);
    }
}

/* Whether a worker that has stalled is to be given up. */
static bool has_hung(struct runner *runner, const struct child *child, double stalled_s,
                     double *examined_at_s)
{
    struct hang *hang = &runner->ending.hang;
    bool is_late = stalled_s > runner->timeout_s;
    *examined_at_s = MIN(*examined_at_s, stalled_s);
    if (!is_late &&
        (stalled_s < *examined_at_s + second_look_s || !hang_was_confirmed_on(runner->collector)))
        return false;
    *examined_at_s = stalled_s;
    hang_examine(hang, runner->collector, &runner->channel->progress, child->pid);
    hang->is_early = stalled_s <= options.timeout_s;
    if (is_late && runner->timeout_s >= options.timeout_s)
        hang_confirm(hang, runner->collector);
    if (!is_late && !hang->place && !hang->is_stopped)
        hang_release(&runner->channel->progress);
    if (is_late || hang->place)
        hang_examine_others(hang, &runner->channel->progress, child->pid);
    return is_late || hang->place;
}

/* ENDED_DONE if the worker ended by itself, however it did so. */
static enum ending_kind watch(struct runner *runner, struct child *child, int pidfd,
                              struct watchdog *watchdog)
{
    const volatile struct sc_progress *progress = &runner->channel->progress;
    for (double examined_at_s = 0;;) {
        struct pollfd events[] = {{pidfd, POLLIN, 0}, {child->output, POLLIN, 0}};
        /* Some sandboxes refuse pidfds. There, the end of the output hints at the exit. */
        poll(events, SC_COUNT(events), pidfd < 0 && child->output < 0 ? 1 : WATCHDOG_PERIOD_MS);
        if (events[1].revents)
            drain(runner, child);
        if (pidfd < 0 ? children_has_exited(child->pid) : events[0].revents != 0)
            return ENDED_DONE;
        uint32_t status = progress->status;
        watchdog_look(watchdog, (uint64_t)(progress->started + status) << 32 | progress->heartbeat);
        runner->ending.peak_rss_bytes = watchdog->peak_rss_bytes;
        if (watchdog->peak_rss_bytes > options.memory_limit_bytes)
            return ENDED_OVER_LIMIT;
        if (watchdog->exhausts_machine)
            process_cannot_test("%s: a worker has taken most of the %" PRIu64 " MiB that there are "
                                "here; give a --memory-limit well below that",
                                runner->collector->spec, proc_memory_bytes() >> 20);
        if ((status == SC_WORKER_RUNNING || watchdog->stalled_s > least_outside_job_s) &&
            has_hung(runner, child, watchdog->stalled_s, &examined_at_s))
            return ENDED_HANG;
    }
}

static void see_to_end(struct runner *runner, struct child *child)
{
    struct ending *ending = &runner->ending;
    int pidfd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    struct watchdog watchdog = watchdog_begin(child->pid);
    ending->kind = watch(runner, child, pidfd, &watchdog);
    struct rusage usage = {0};
    ending->wait_status = children_end(child->pid, child->output, &usage);
    watchdog_end(&watchdog);
    ending->cpu_s = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                    (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    ending->virtual_bytes = watchdog.peak_virtual_bytes;
    drain(runner, child);
    if (pidfd >= 0)
        close(pidfd);
}

static bool is_overwritten(const struct runner *runner)
{
    const struct sc_channel *channel = runner->channel;
    const struct sc_progress *progress = &channel->progress;
    return channel->handshake.supervisor_version != SC_INTERFACE_VERSION ||
           channel->handshake.supervisor_layout != sizeof *channel ||
           progress->status > SC_WORKER_ERROR || progress->started > progress->written ||
           progress->written > runner->capacity ||
           (progress->broke | progress->broke_earlier) >> SC_CONTROL_UNREPORTED > 1;
}

static void copy_progress(struct runner *runner)
{
    struct sc_progress *progress = &runner->ending.progress;
    *progress = runner->channel->progress;
    runner->ending.is_overwritten = is_overwritten(runner);
    if (runner->ending.is_overwritten) {
        *progress = (struct sc_progress){.status = SC_WORKER_RUNNING};
        runner->channel->tally = (struct sc_tally){0};
    }
    progress->program_start = MIN(progress->program_start, progress->started);
    struct sc_finding *finding = &progress->finding;
    words_clean_line(progress->error.text);
    words_clean_line(finding->signature.shape);
    words_clean_line(finding->signature.slot);
    words_clean_line(finding->signature.path);
    words_clean_line(finding->rule);
    words_clean_line(finding->message);
    words_clean(finding->story, sizeof finding->story, "\n\t");
    if (progress->peak_rss_bytes < 1ULL << 50)
        runner->ending.peak_rss_bytes =
            MAX(runner->ending.peak_rss_bytes, progress->peak_rss_bytes);
}

struct sc_error runner_tell_death(const struct runner *runner)
{
    const struct ending *ending = &runner->ending;
    struct sc_error told;
    int signal = WTERMSIG(ending->wait_status);
    if (ending->kind == ENDED_HANG)
        sc_set_text(told.text, "%smade no progress",
                    ending->hang.is_stopped ? "was stopped by a signal, and " : "");
    else if (ending->kind == ENDED_OVER_LIMIT)
        sc_set_text(told.text, "went over the memory limit of %" PRIu64 " MiB",
                    options.memory_limit_bytes >> 20);
    else if (*ending->output.report)
        sc_set_text(told.text, "drew a sanitizer's report");
    else if (!WIFSIGNALED(ending->wait_status))
        sc_set_text(told.text, "exited with status %d", WEXITSTATUS(ending->wait_status));
    else if (sigabbrev_np(signal))
        sc_set_text(told.text, "was killed by SIG%s (%s)", sigabbrev_np(signal),
                    sigdescr_np(signal));
    else
        sc_set_text(told.text, "was killed by signal %d", signal);
    return told;
}

/* Whether the worker never came to its job. If so, says why in the ending's error. */
static bool failed_to_start(struct runner *runner)
{
    struct sc_handshake handshake = runner->channel->handshake;
    struct sc_progress *progress = &runner->ending.progress;
    /* Once a worker has described itself, a wrong handshake is only a collector's scribble. */
    bool is_new = runner->job.kind == SC_JOB_DESCRIBE;
    if (is_new && handshake.worker_version &&
        (handshake.worker_version != SC_INTERFACE_VERSION ||
         handshake.worker_layout != sizeof *runner->channel))
        return !sc_refuse(&progress->error,
                          "the worker was built for another interface version (it has %u, layout "
                          "%" PRIu64 "; this sweepcheck has %d, layout %zu): rebuild it",
                          handshake.worker_version, handshake.worker_layout, SC_INTERFACE_VERSION,
                          sizeof *runner->channel);
    if (progress->status != SC_WORKER_STARTING || progress->started)
        return false;
    const struct output *output = &runner->ending.output;
    const char *said =
        *output->report ? output->report : output->head + strspn(output->head, "\n\t ");
    return !sc_refuse(&progress->error, "%s %s%s%.*s",
                      handshake.worker_version ? "at start-up, before sc_serve(), the adapter"
                                               : "not a sweepcheck worker, or one that cannot "
                                                 "load: it",
                      runner_tell_death(runner).text, *said ? ", and said: " : "",
                      (int)strcspn(said, "\n"), said);
}

/* A program so large that its model fills the memory says nothing of the collector. */
static bool is_too_large(struct ending *ending)
{
    uint64_t bytes = ending->progress.harness_bytes;
    if (bytes < options.memory_limit_bytes / 2 || bytes > 2 * ending->peak_rss_bytes)
        return false;
    return !sc_refuse(&ending->progress.error,
                      "the harness's own model of the program takes about %" PRIu64
                      " MiB, too much of the %" PRIu64 " allowed; raise --memory-limit",
                      bytes >> 20, options.memory_limit_bytes >> 20);
}

/* Many runtimes abort when the system refuses them memory. */
static bool is_starved(struct ending *ending)
{
    return ending->virtual_bytes > limits_address_space() / 2 && !ending->progress.broke &&
           !sc_refuse(&ending->progress.error, "a worker died with most of its address space in "
                                               "use, so the collector cannot be blamed");
}

static enum ending_kind kind_of_exit(const struct ending *ending)
{
    uint32_t found = ending->progress.finding.signature.kind;
    bool is_clean =
        ending->wait_status == 0 && !(*ending->output.report && ending->progress.started);
    switch (ending->progress.status) {
    case SC_WORKER_DONE:
        return is_clean ? ENDED_DONE : ENDED_CRASH;
    case SC_WORKER_RETIRED:
        return is_clean ? ENDED_RETIRED : ENDED_CRASH;
    case SC_WORKER_VIOLATION:
        return found > SC_NO_VIOLATION && found < SC_VIOLATION_KINDS ? ENDED_VIOLATION
                                                                     : ENDED_CRASH;
    case SC_WORKER_ERROR:
        return ENDED_ERROR;
    default:
        return ENDED_CRASH;
    }
}

static void run_once(struct runner *runner)
{
    struct ending *ending = &runner->ending;
    struct child child = {0};
    *ending = (struct ending){.kind = ENDED_UNSTARTED};
    fill_channel(runner);
    double began = sc_now();
    int error = start_child(runner, &child);
    if (error) {
        sc_refuse(&ending->progress.error, "%s: %s",
                  error == EACCES || error == ENOEXEC ? "not a sweepcheck worker"
                                                      : "cannot start the worker",
                  strerror(error));
    } else {
        see_to_end(runner, &child);
        ending->wall_s = sc_now() - began;
        copy_progress(runner);
        if (failed_to_start(runner))
            ending->kind = ENDED_UNSTARTED;
        else if (ending->kind == ENDED_DONE)
            ending->kind = kind_of_exit(ending);
        else if (ending->kind == ENDED_OVER_LIMIT && is_too_large(ending))
            ending->kind = ENDED_ERROR;
        if (ending->kind == ENDED_CRASH && is_starved(ending))
            ending->kind = ENDED_ERROR;
    }
    if (ending->kind == ENDED_ERROR || ending->kind == ENDED_UNSTARTED)
        sc_add_text(ending->progress.error.text, "%s", limits_tell().text);
    if (child.output >= 0)
        close(child.output);
}

/* Only a job that can be begun again may skip polls. */
static bool is_at_its_start(const struct runner *runner)
{
    if (runner->job.kind == SC_JOB_CASE)
        return !sc_channel_choices(runner->channel, runner->capacity)->node_count;
    return runner->job.kind == SC_JOB_REPLAY && !runner->job.narrates;
}

/* A failure that does not repeat is not forgiven, unless a skipped poll could be its cause. */
static bool has_failed_for_sure(const struct ending *ending)
{
    return ending->kind != ENDED_DONE && ending->kind != ENDED_RETIRED &&
           ending->progress.finding.signature.kind != SC_MISSED_SWEEP;
}

/* `tally` is from before the first run. */
static void run_again_with_every_poll(struct runner *runner, const struct sc_tally *tally)
{
    struct runner *second = runner_new();
    runner_begin(second, runner->collector, runner->job.kind);
    second->job = runner->job;
    second->job.may_skip_polls = false;
    second->ops = runner->ops;
    second->timeout_s = runner->timeout_s;
    second->channel->tally = *tally;
    run_once(second);
    double cpu_s = runner->ending.cpu_s + second->ending.cpu_s;
    if (!has_failed_for_sure(&runner->ending) ||
        (second->ending.kind != ENDED_DONE && second->ending.kind != ENDED_RETIRED)) {
        struct sc_channel *channel = runner->channel;
        int descriptor = runner->descriptor;
        runner->channel = second->channel;
        runner->descriptor = second->descriptor;
        runner->ending = second->ending;
        second->channel = channel;
        second->descriptor = descriptor;
    }
    runner->ending.cpu_s = cpu_s;
    runner_free(second);
}

const struct ending *runner_run(struct runner *runner)
{
    struct sc_tally tally = runner->channel->tally;
    runner->job.may_skip_polls = is_at_its_start(runner);
    run_once(runner);
    if (runner->job.may_skip_polls && runner->ending.progress.has_unpolled)
        run_again_with_every_poll(runner, &tally);
    return &runner->ending;
}

const struct ending *runner_run_or_exit(struct runner *runner)
{
    const struct ending *ending = runner_run(runner);
    const char *error = ending->progress.error.text;
    if (ending->kind != ENDED_ERROR && ending->kind != ENDED_UNSTARTED)
        return ending;
    if (runner->job.kind == SC_JOB_REPLAY && words_after(error, runner->job.source))
        process_cannot_test("%s", error);
    process_cannot_test("%s: %s", runner->collector->spec, error);
}

struct sc_tally runner_tally(const struct runner *runner)
{
    struct sc_tally tally = runner->channel->tally;
    /* A scribbled bool may be neither true nor false. */
    tally.is_complete = *(const uint8_t *)&runner->channel->tally.is_complete == 1;
    words_clean_line(tally.skipped_because);
    words_clean_line(tally.inconclusive_because);
    words_clean_line(tally.wrong_tier);
    return tally;
}
