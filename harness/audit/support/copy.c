#include "audit/support/copy.h"

#include "audit/support/blocks.h"
#include "audit/support/budget.h"
#include "audit/support/confine.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

bool audit_is_copy;

void audit_end_copy(void)
{
    _exit(0);
}

void audit_limit_copy(unsigned milliseconds)
{
    struct itimerval timer = {.it_value = {milliseconds / 1000, milliseconds % 1000 * 1000}};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static uint64_t nanoseconds_of(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void wait_for(pid_t copy)
{
    struct rusage usage = {0};
    while (syscall(SYS_wait4, copy, NULL, __WCLONE, &usage) < 0 && errno == EINTR)
        continue;
    audit_charge_copy(nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime));
}

void *audit_fork_copy(const struct audit_experiment *experiment, void *answer, size_t bytes)
{
    memset(answer, 0, bytes);
    void *shared = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return NULL;

    /* The program's handlers must never run in the copy. A bare clone runs no fork handlers
     * either, and with no exit signal only a wait that asks for such children finds it. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    audit_lock_blocks();
    pid_t copy = (pid_t)syscall(SYS_clone, 0, 0, 0, 0, 0);
    audit_unlock_blocks();
    if (copy == 0) {
        audit_is_copy = true;
        if (!audit_confine(experiment, shared))
            audit_end_copy();
        audit_limit_copy(experiment->milliseconds);
        return shared;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (copy > 0) {
        wait_for(copy);
        memcpy(answer, shared, bytes);
    }
    munmap(shared, bytes);
    return NULL;
}

bool audit_can_copy(void)
{
    bool has_run;
    bool *shared =
        audit_fork_copy(&(struct audit_experiment){.milliseconds = 1000}, &has_run, sizeof has_run);
    if (shared) {
        *shared = true;
        audit_end_copy();
    }
    return has_run;
}
