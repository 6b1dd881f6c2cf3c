/* Shows the supervisor where a worker that makes no progress stands. */
#include "worker/worker.h"

#include <errno.h>
#include <execinfo.h>
#include <unistd.h>

/* Little of this is safe in a handler. If it blocks, the report has no backtrace. */
static void write_backtrace(int number)
{
    (void)number;
    enum { OWN_FRAMES = 2 }; /* this one, and the kernel's */
    struct sc_backtrace *shared = &sc_process_engine()->channel->progress.backtrace;
    void *addresses[OWN_FRAMES + SC_MAX_FRAMES + 1];
    int error = errno, count = backtrace(addresses, SC_COUNT(addresses));
    /* ASan's wrapper of backtrace() adds a frame. */
    int first = OWN_FRAMES + (count > 1 && addresses[1] != __builtin_return_address(0));
    shared->count = 0;
    for (int i = first; i < count && shared->count < SC_MAX_FRAMES; i++)
        sc_describe_address((char *)addresses[i] - (i > first), &shared->frames[shared->count++]);
    for (shared->is_taken = true; shared->is_taken;)
        usleep(1000);
    errno = error;
}

void sc_offer_backtraces(struct sc_progress *progress)
{
    progress->pid = getpid();
    sigaction(SC_BACKTRACE_SIGNAL,
              &(struct sigaction){.sa_handler = write_backtrace, .sa_flags = SA_RESTART}, NULL);
}
