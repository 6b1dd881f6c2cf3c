#include "supervisor/system/guest.h"

#include "supervisor/system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Those that would end sweepcheck, besides the interrupts that process.c waits for. */
static const int handled_signals[] = {SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM};

static _Atomic pid_t guest;
static atomic_bool was_sent[NSIG];

/* The terminal signals the whole group, but tells only the session's leader of a hangup. A signal
 * from the guest is for its group or its parent. */
static bool has_missed_guest(const siginfo_t *signal)
{
    if (signal->si_code != SI_KERNEL)
        return signal->si_pid != guest;
    return signal->si_signo == SIGALRM || (signal->si_signo == SIGHUP && getsid(0) == getpid());
}

static void pass_on(const siginfo_t *signal)
{
    pid_t target = guest;
    bool passes = target > 0 && has_missed_guest(signal);
    was_sent[signal->si_signo] = true;
    if (passes)
        kill(target, signal->si_signo);
    if (signal->si_signo == SIGTSTP) {
        process_give_way_to(SIGTSTP);
        if (passes)
            kill(target, SIGCONT);
    }
}

static void handle(int number, siginfo_t *signal, void *context)
{
    (void)number, (void)context;
    int saved_errno = errno;
    pass_on(signal);
    errno = saved_errno;
}

static __attribute__((noreturn)) void become(char *const *argv, char *const *environment,
                                             const struct sigaction *actions, int errors)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* the one signal that cannot be passed on */
    for (size_t i = 0; i < SC_COUNT(handled_signals); i++)
        sigaction(handled_signals[i], &actions[i], NULL);
    process_restore_inherited();
    execvpe(argv[0], argv, environment);
    int error = errno;
    _exit(write(errors, &error, sizeof error) < 0 ? 126 : 127);
}

/* With the lock, so that an interrupt comes either before the guest or to it. */
static int start(char *const *argv, char *const *environment, const struct sigaction *actions)
{
    int errors[2], error = 0;
    if (pipe2(errors, O_CLOEXEC) != 0)
        return errno;
    process_lock();
    process_divert_signals(pass_on);
    pid_t child = fork();
    if (child == 0)
        become(argv, environment, actions, errors[1]);
    error = child < 0 ? errno : 0;
    guest = child;
    process_unlock();
    close(errors[1]);
    while (read(errors[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(errors[0]);
    return error;
}

/* It is reaped only once nothing will signal its id. */
static int await(void)
{
    pid_t child = guest;
    int status = 0;
    while (waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    process_lock();
    guest = 0;
    process_unlock();
    waitpid(child, &status, 0);
    return status;
}

struct guest_end guest_run(char *const *argv, char *const *environment)
{
    struct sigaction actions[SC_COUNT(handled_signals)];
    struct sigaction passing = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < SC_COUNT(handled_signals); i++)
        sigaction(handled_signals[i], &passing, &actions[i]);
    struct guest_end end = {.start_error = start(argv, environment, actions)};
    if (guest > 0)
        end.status = await();
    return end;
}

bool guest_was_interrupted(struct guest_end end)
{
    return WIFSIGNALED(end.status) && was_sent[WTERMSIG(end.status)];
}
