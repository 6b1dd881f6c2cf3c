#include "supervisor/process/tool.h"

#include "supervisor/system/children.h"
#include "supervisor/system/options.h"
#include "supervisor/system/proc.h"
#include "supervisor/system/process.h"
#include "supervisor/system/words.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A timed run is disturbed only as often as the memory limit needs. */
enum { TIMELINE_PERIOD_MS = 1, USUAL_PERIOD_MS = 50, MAX_OUTPUT = 4 << 20 };

static pid_t start(strings *words, int *output)
{
    sc_push(words, NULL);
    pid_t process;
    int error = children_start(&process, words->items, -1, output);
    if (error)
        process_fail("cannot start %s: %s", words->items[0], strerror(error));
    return process;
}

/* Returns false at the end of the output. Of too much, it keeps the last part. */
static bool read_more(struct tool *child, int output)
{
    enum { CHUNK = 1 << 16 };
    if (child->output.count > MAX_OUTPUT) {
        child->output.count -= MAX_OUTPUT / 2;
        memmove(child->output.items, child->output.items + MAX_OUTPUT / 2, child->output.count);
    }
    sc_reserve(&child->output, child->output.count + CHUNK);
    ssize_t length = read(output, child->output.items + child->output.count, CHUNK);
    child->output.count += length > 0 ? (size_t)length : 0;
    return length > 0;
}

static void look_at(struct tool *child, pid_t process, double began)
{
    double now = sc_now(), rss = (double)proc_read(process).rss_bytes;
    if (child->wants_rss && rss > 0)
        sc_push(&child->rss, (struct rss_reading){now, rss});
    if (rss > (double)options.memory_limit_bytes)
        sc_set_text(child->failure, "went over the --memory-limit of %.0f MiB",
                    (double)options.memory_limit_bytes / (1 << 20));
    else if (now - began > child->timeout_s)
        sc_set_text(child->failure, "took over %.3g s", child->timeout_s);
}

static void watch(struct tool *child, pid_t process, int output, double began)
{
    struct pollfd waiting = {.fd = output, .events = POLLIN};
    int period_ms = child->wants_rss ? TIMELINE_PERIOD_MS : USUAL_PERIOD_MS;
    while (!*child->failure) {
        /* A process closes its output a moment before it can be reaped. */
        struct timespec period = {.tv_nsec = waiting.fd < 0 ? 50000 : period_ms * 1000000};
        if (ppoll(&waiting, 1, &period, NULL) > 0)
            waiting.fd = read_more(child, output) ? output : -1;
        else if (children_has_exited(process) && poll(&waiting, 1, 0) <= 0)
            return;
        look_at(child, process, began);
    }
}

static void reap(struct tool *child, pid_t process, int output)
{
    int status = children_end(process, output, NULL);
    child->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    child->has_crashed = !*child->failure && WIFSIGNALED(status);
    if (child->has_crashed)
        sc_set_text(child->failure, "was killed by signal %d (%s)", WTERMSIG(status),
                    strsignal(WTERMSIG(status)));
    else if (!*child->failure && child->exit_status != 0)
        sc_set_text(child->failure, "exited with status %d", child->exit_status);
}

void tool_run(struct tool *child, strings *words)
{
    int output;
    double began = sc_now();
    pid_t process = start(words, &output);
    watch(child, process, output, began);
    child->wall_s = sc_now() - began;
    reap(child, process, output);
    close(output);
    sc_push(&child->output, '\0');
    words_clean(child->output.items, child->output.count, "\n");
    words_free(words);
}

void tool_free(struct tool *child)
{
    free(child->output.items);
    free(child->rss.items);
}
