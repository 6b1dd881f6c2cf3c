/* A process can leave its group and its session, but not its nearest subreaper. Each child is one,
 * so all that it has started stays below it while it lives. When it exits they pass to the
 * supervisor, as strays. If the supervisor is killed, a keeper process ends the children. */
#include "supervisor/system/children.h"

#include "supervisor/system/proc.h"
#include "trace/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* There are more slots than -j allows threads. Some processes cannot be killed, hence the bound. */
enum { SLOTS = 2048, FREE = 0, CLAIMED = -1, MOST_ROUNDS = 100 };

/* Shared with the keeper. */
static struct slot {
    _Atomic pid_t child;
    volatile int error; /* of its exec */
} * slots;

static char **arguments;
static bool adopts_strays;
static atomic_bool may_have_strays;
static pid_t keeper;
static int lifeline, keeper_error;

/* Children start and end side by side. A writer finds every one of them in a slot. */
static pthread_rwlock_t changing = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

static struct slot *slot_of(pid_t child)
{
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].child == child)
            return &slots[i];
    return NULL;
}

/* Returns whether any was alive, and so may have forked since /proc was read. */
static bool kill_descendants(pid_t root)
{
    bool found = false;
    proc_tasks tasks = proc_descendants(root);
    SC_EACH (task, &tasks)
        found |= kill(task->id, SIGKILL) == 0 && task->state != 'Z';
    free(tasks.items);
    return found;
}

static bool kill_tree(pid_t root)
{
    kill(root, SIGSTOP);
    for (int round = 0; round < MOST_ROUNDS && kill_descendants(root); round++)
        usleep(1000);
    kill(-root, SIGKILL);
    return kill(root, SIGKILL) == 0;
}

static void kill_children(void)
{
    for (size_t i = 0; i < SLOTS; i++)
        if (slots[i].child > 0)
            kill_tree(slots[i].child);
}

/* With the write lock. The descendants of one stray are strays in the next round. */
static void reap_strays(void)
{
    bool found = adopts_strays;
    for (int round = 0; round < MOST_ROUNDS && found; round++) {
        found = false;
        proc_tasks tasks = proc_descendants(getpid());
        SC_EACH (task, &tasks)
            if (task->parent == getpid() && task->id != keeper && !slot_of(task->id))
                found |= kill_tree(task->id) && waitpid(task->id, NULL, 0) > 0;
        free(tasks.items);
    }
}

void children_tidy(void)
{
    if (!atomic_exchange(&may_have_strays, false))
        return;
    pthread_rwlock_wrlock(&changing);
    reap_strays();
    pthread_rwlock_unlock(&changing);
}

/* It goes by another name, so that a kill by the supervisor's name or command line spares it. */
static __attribute__((noreturn)) void keep(pid_t supervisor, int end)
{
    prctl(PR_SET_NAME, "sc-keeper");
    for (char **word = arguments; *word; word++)
        memset(*word, 0, strlen(*word));
    dup2(end, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (char byte; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;)
        continue;
    /* A child that is stopped when it becomes an orphan gets SIGHUP, and would free its daemons. */
    do
        usleep(1000);
    while (getppid() == supervisor);
    kill_children();
    _exit(0);
}

static void start_keeper(void)
{
    int ends[2];
    pid_t supervisor = getpid();
    slots = mmap(NULL, SLOTS * sizeof *slots, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                 -1, 0);
    if (slots == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0 || (keeper = fork()) < 0) {
        keeper_error = errno;
        return;
    }
    if (keeper == 0)
        keep(supervisor, ends[0]);
    setpgid(keeper, keeper);
    close(ends[0]);
    lifeline = ends[1];
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)adopts_strays);
}

static bool has_any_child(void)
{
    return waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void children_open(char **argv)
{
    arguments = argv;
    signal(SIGCHLD, SIG_DFL);
    /* The children of a shell that exec'd this, or a container's orphans, would pass for strays. */
    adopts_strays = !has_any_child() && getpid() != 1;
}

void children_close(void)
{
    pthread_rwlock_wrlock(&changing);
    if (keeper <= 0)
        return;
    kill_children();
    kill(keeper, SIGKILL);
    waitpid(keeper, NULL, 0);
    close(lifeline);
    if (has_any_child())
        reap_strays();
}

/* Between vfork() and exec, so system calls only. The lifeline is open until the slot is filled. */
static __attribute__((noreturn)) void become(struct slot *slot, char *const *argv, int channel,
                                             int output)
{
    slot->child = getpid();
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1UL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    if (channel >= 0 && dup2(channel, SC_CHANNEL_FD) >= 0)
        fcntl(SC_CHANNEL_FD, F_SETFD, 0);
    close(STDIN_FILENO);
    struct sigaction usual = {.sa_handler = SIG_DFL};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, &usual, NULL);
    sigprocmask(SIG_SETMASK, &usual.sa_mask, NULL);
    if (open("/dev/null", O_RDONLY) == STDIN_FILENO)
        execv(argv[0], argv);
    slot->error = errno;
    _exit(127);
}

static struct slot *claim_slot(void)
{
    struct slot *slot = slots;
    while (!atomic_compare_exchange_strong(&slot->child, &(pid_t){FREE}, CLAIMED))
        slot++;
    slot->error = 0;
    return slot;
}

/* posix_spawn() cannot make a subreaper, and fork() takes longer the more results there are. */
static int spawn(struct slot *slot, char *const *argv, int channel, int output)
{
    pid_t child = vfork(); /* NOLINT(*vfork) */
    if (child == 0)
        become(slot, argv, channel, output); /* NOLINT(*Vfork) */
    if (child < 0)
        return errno;
    slot->child = child; /* under an emulator, vfork() does not wait */
    int error = slot->error;
    if (error)
        waitpid(child, NULL, 0);
    return error;
}

int children_start(pid_t *child, char *const *argv, int channel, int *output)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int ends[2];
    pthread_rwlock_rdlock(&changing);
    pthread_once(&once, start_keeper);
    int error = keeper_error ? keeper_error : pipe2(ends, O_CLOEXEC) ? errno : 0;
    *output = -1;
    if (!error) {
        struct slot *slot = claim_slot();
        error = spawn(slot, argv, channel, ends[1]);
        *child = slot->child;
        *output = ends[0];
        close(ends[1]);
        if (error)
            slot->child = FREE;
    }
    pthread_rwlock_unlock(&changing);
    return error;
}

bool children_has_exited(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

int children_end(pid_t child, int output, struct rusage *usage)
{
    if (children_has_exited(child))
        kill(-child, SIGKILL);
    else
        kill_tree(child);
    while (waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
    int status = 0;
    pthread_rwlock_rdlock(&changing);
    slot_of(child)->child = FREE;
    wait4(child, &status, 0, usage);
    pthread_rwlock_unlock(&changing);
    /* To read /proc takes longer than a small case, so it waits unless the pipe has a writer. */
    may_have_strays = true;
    struct pollfd pipe = {.fd = output};
    if (output >= 0 && poll(&pipe, 1, 0) == 0)
        children_tidy();
    return status;
}

void children_signal(int number)
{
    pthread_rwlock_wrlock(&changing);
    for (size_t i = 0; keeper > 0 && i < SLOTS; i++)
        if (slots[i].child > 0)
            kill(-slots[i].child, number);
    pthread_rwlock_unlock(&changing);
}
