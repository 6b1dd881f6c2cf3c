/* Shows the supervisor where a worker stands when it makes no progress, or dies of a signal. */
#include "worker/worker.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

static void describe(void *address, struct sc_frame *frame)
{
    Dl_info found = {0};
    struct link_map *module = NULL;
    dladdr1(address, &found, (void **)&module, RTLD_DL_LINKMAP);
    *frame = (struct sc_frame){.offset = (uintptr_t)address - (module ? module->l_addr : 0)};
    sc_set_text(frame->symbol, "%s", found.dli_sname ? found.dli_sname : "");
    if (module && *module->l_name)
        sc_set_text(frame->module, "%s", module->l_name);
    else if (!module || readlink("/proc/self/exe", frame->module, sizeof frame->module - 1) < 0)
        sc_set_text(frame->module, "?");
}

/* Linkers keep the members of one archive together, so these functions span most of the harness. A
 * frame that this misses only makes two crashes look less alike. */
static bool is_in_harness(const void *address)
{
    const uintptr_t landmarks[] = {
#define OPERATION(name, runner, ...) (uintptr_t) sc_run_##runner,
#include "trace/operations.h"
#undef OPERATION
        (uintptr_t)sc_serve_version, (uintptr_t)sc_engine_continue, (uintptr_t)sc_explain,
        (uintptr_t)sc_op_problem,    (uintptr_t)sc_model_look,      (uintptr_t)sc_model_new};
    bool has_one_below = false, has_one_above = false;
    for (size_t i = 0; i < SC_COUNT(landmarks); i++) {
        has_one_below |= landmarks[i] <= (uintptr_t)address;
        has_one_above |= landmarks[i] > (uintptr_t)address;
    }
    return has_one_below && has_one_above;
}

/* Starts at the code that the signal interrupted, which follows the kernel's `trampoline`. If a
 * runtime's own handler has aborted, that is the earlier signal. Little of this is safe in a
 * handler: if it blocks or faults, the report has no backtrace. */
static void write_backtrace(struct sc_backtrace *shared, const void *trampoline, bool is_fatal)
{
    void *addresses[3 * SC_MAX_FRAMES];
    int count = backtrace(addresses, SC_COUNT(addresses)), first = 0;
    for (int i = 0; i < count; i++)
        if (addresses[i] == trampoline && (!first || is_fatal))
            first = i + 1;
    shared->count = shared->harness_frames = 0;
    for (int i = first; i < count && shared->count < SC_MAX_FRAMES; i++) {
        shared->harness_frames |= (uint32_t)is_in_harness(addresses[i]) << shared->count;
        describe((char *)addresses[i] - (i > first), &shared->frames[shared->count]);
        shared->count++;
    }
}

static void stand_still(int number)
{
    (void)number;
    struct sc_backtrace *shared = &sc_process_engine()->channel->progress.backtrace;
    int error = errno;
    write_backtrace(shared, __builtin_return_address(0), false);
    for (shared->is_taken = true; shared->is_taken;)
        usleep(1000);
    errno = error;
}

void sc_offer_backtraces(struct sc_progress *progress)
{
    progress->pid = getpid();
    sigaction(SC_BACKTRACE_SIGNAL,
              &(struct sigaction){.sa_handler = stand_still, .sa_flags = SA_RESTART}, NULL);
}

/* A stack that is too damaged to walk must not change the signal that the worker dies of. */
static void die(int number)
{
    static volatile sig_atomic_t first_signal;
    struct sc_progress *progress = &sc_process_engine()->channel->progress;
    if (!first_signal && progress->pid == getpid()) {
        first_signal = number;
        write_backtrace(&progress->last_backtrace, __builtin_return_address(0), true);
    }
    number = first_signal ? first_signal : number;
    signal(number, SIG_DFL);
    raise(number);
}

void sc_trace_fatal_signals(void)
{
    enum { STACK_BYTES = 64 << 10 };
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    /* The first call loads the unwinder, which needs a malloc that still works. */
    backtrace(&(void *){0}, 1);
    stack_t stack;
    if (sigaltstack(NULL, &stack) == 0 && stack.ss_flags & SS_DISABLE) {
        void *memory =
            mmap(NULL, STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory != MAP_FAILED)
            sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = STACK_BYTES}, NULL);
    }
    for (size_t i = 0; i < SC_COUNT(fatal); i++) {
        struct sigaction own;
        if (sigaction(fatal[i], NULL, &own) == 0 && own.sa_handler == SIG_DFL)
            sigaction(fatal[i],
                      &(struct sigaction){.sa_handler = die, .sa_flags = SA_ONSTACK | SA_NODEFER},
                      NULL);
    }
}
