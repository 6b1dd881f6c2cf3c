#include "audit/support/confine.h"

#ifdef __x86_64__

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static struct audit_experiment running;

/* ---- Shared memory ---- */

static struct {
    struct range {
        uintptr_t from, to;
    } items[1024];
    size_t count;
} shared;

/* The filter sends here each mprotect that allows writing. It lets pkey_mprotect pass, which with
 * no key does the same. */
static long unprotect(uintptr_t from, size_t bytes, long protection)
{
    for (size_t i = 0; i < shared.count; i++)
        if (from < shared.items[i].to && shared.items[i].from < from + bytes)
            audit_end_copy();
    return syscall(SYS_pkey_mprotect, from, bytes, protection, -1) ? -errno : 0;
}

/* A line of /proc/self/maps starts with "FROM-TO rw-s". */
static bool protect_mapping(const char *line, const void *answer)
{
    char *rest;
    uintptr_t from = strtoul(line, &rest, 16), to = strtoul(rest + 1, &rest, 16);
    if (rest[4] != 's' || from == (uintptr_t)answer)
        return true;
    if (shared.count == SC_COUNT(shared.items))
        return false;
    shared.items[shared.count++] = (struct range){from, to};
    return rest[2] != 'w' || !mprotect((void *)from, to - from, PROT_READ);
}

static bool protect_shared_memory(const void *answer)
{
    static char text[16384];
    int file = open("/proc/self/maps", O_RDONLY);
    size_t kept = 0;
    ssize_t got;
    while ((got = read(file, text + kept, sizeof text - kept)) > 0) {
        char *line = text, *end = text + kept + got;
        for (char *stop; (stop = memchr(line, '\n', (size_t)(end - line))); line = stop + 1)
            if (!protect_mapping(line, answer))
                return false;
        kept = (size_t)(end - line);
        memmove(text, line, kept);
    }
    close(file);
    return got == 0 && kept == 0;
}

/* ---- Signals ---- */

/* Output and file locks seem to succeed, so that the code which follows them is reached. */
static long pretend(int call, const greg_t *registers)
{
    long second = registers[REG_RSI], third = registers[REG_RDX], bytes = 0;
    switch (call) {
    case SYS_write:
        return third;
    case SYS_writev:
        for (long i = 0; i < third; i++)
            bytes += (long)((const struct iovec *)second)[i].iov_len;
        return bytes;
    case SYS_mprotect:
        return unprotect((uintptr_t)registers[REG_RDI], (size_t)second, third);
    case SYS_prctl:
    case SYS_madvise:
        return -EINVAL;
    case SYS_fcntl:
        if (second == F_SETLK || second == F_SETLKW)
            return 0;
        break;
    case SYS_futex: /* it waits for a thread that the copy does not have */
        audit_end_copy();
    default:
        break;
    }
    if (!running.survives_calls)
        audit_end_copy();
    return -EPERM;
}

static void on_signal(int number, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (number == SIGSYS) {
        registers[REG_RAX] = pretend(info->si_syscall, registers);
        return;
    }
    if (number == SIGSEGV && running.on_fault)
        running.on_fault(info->si_addr, (void *)registers[REG_RIP]);
    audit_end_copy();
}

/* All others stay blocked. */
static bool catch_signals(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGILL,  SIGFPE,
                                  SIGTRAP, SIGSYS, SIGABRT, SIGPROF};
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < SC_COUNT(numbers); i++) {
        sigaddset(&caught, numbers[i]);
        if (sigaction(numbers[i], &action, NULL))
            return false;
    }
    return !sigprocmask(SIG_UNBLOCK, &caught, NULL);
}

/* ---- System calls ---- */

#define LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define RETURN(verdict) BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_##verdict)
#define IF_EQUAL(value, or_skip) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, 0, or_skip)
#define ALLOW(name) IF_EQUAL(SYS_##name, 1), RETURN(ALLOW)
#define ALLOW_IF(name, argument, mask, value)                                                      \
    IF_EQUAL(SYS_##name, 5), LOAD(args[argument]), BPF_STMT(BPF_ALU | BPF_AND | BPF_K, mask),      \
        IF_EQUAL(value, 1), RETURN(ALLOW), LOAD(nr)

/* `read` and `lseek` are missing because the program shares each file's position. */
static const struct sock_filter rules[] = {
    LOAD(arch),
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, AUDIT_ARCH_X86_64, 1, 0),
    RETURN(KILL_PROCESS),
    LOAD(nr),
    ALLOW_IF(mmap, 3, MAP_SHARED, 0),
    ALLOW_IF(mprotect, 2, PROT_WRITE, 0),
    ALLOW_IF(madvise, 2, ~0U, MADV_DONTNEED),
    ALLOW_IF(futex, 1, ~0U, FUTEX_WAKE_PRIVATE),
    ALLOW_IF(fcntl, 1, ~0U, F_GETFL),
    ALLOW_IF(fcntl, 1, ~0U, F_GETFD),
    ALLOW_IF(pkey_mprotect, 3, ~0U, ~0U),
    ALLOW(munmap),
    ALLOW(mremap),
    ALLOW(brk),
    ALLOW(close),
    ALLOW(pread64),
    ALLOW(fstat),
    ALLOW(newfstatat),
    ALLOW(statx),
    ALLOW(access),
    ALLOW(getcwd),
    ALLOW(getpid),
    ALLOW(gettid),
    ALLOW(getuid),
    ALLOW(geteuid),
    ALLOW(getrandom),
    ALLOW(getrusage),
    ALLOW(clock_gettime),
    ALLOW(gettimeofday),
    ALLOW(setitimer),
    ALLOW(rt_sigprocmask),
    ALLOW(rt_sigreturn),
    ALLOW(exit_group),
    RETURN(TRAP),
};

bool audit_confine(const struct audit_experiment *experiment, const void *answer)
{
    running = *experiment;
    /* In case the code under test blocks the timer's signal. */
    rlim_t seconds = experiment->milliseconds / 1000 + 2;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    struct sock_fprog program = {SC_COUNT(rules), (struct sock_filter *)rules};
    return protect_shared_memory(answer) && !prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) &&
           catch_signals() && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
           !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program, 0, 0);
}

#else

bool audit_confine(const struct audit_experiment *experiment, const void *answer)
{
    (void)experiment, (void)answer;
    return false;
}

#endif
