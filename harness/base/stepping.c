/* With the trap flag set, an x86 processor raises SIGTRAP after each instruction. */
#include "base/stepping.h"

#ifdef __x86_64__

#include <errno.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/auxv.h>

enum { TRAP_FLAG = 0x100 };

__attribute__((weak)) void __tsan_init(void);

/* A signal handler has no other way to find these. */
static struct sc_stepping *volatile current;
static uintptr_t loader_start, loader_end;

static void on_trap(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    struct sc_stepping *stepping = current;
    const uint8_t *next = (const uint8_t *)registers[REG_RIP];
    /* A system call may block this signal, which would make the next trap fatal. */
    bool goes_on = stepping && !(next[0] == 0x0f && next[1] == 0x05);
    /* Binding a symbol at its first use would change the count from one call to the next. */
    if (goes_on && ((uintptr_t)next < loader_start || (uintptr_t)next >= loader_end) &&
        ++stepping->taken == stepping->limit) {
        int error = errno;
        stepping->stopped(stepping->context, (void *)next);
        errno = error;
        goes_on = false;
    }
    if (!goes_on)
        registers[REG_EFL] &= ~TRAP_FLAG;
}

static int find_loader(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; module->dlpi_addr == getauxval(AT_BASE) && i < module->dlpi_phnum; i++) {
        if (module->dlpi_addr && module->dlpi_phdr[i].p_flags & PF_X) {
            loader_start = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
            loader_end = loader_start + module->dlpi_phdr[i].p_memsz;
        }
    }
    return 0;
}

/* It makes a call, so the compiler keeps nothing below the stack pointer for the push to spoil. */
__attribute__((noinline)) static void call_with_trap_flag(void (*run)(void *), void *context)
{
    __asm__ volatile("pushfq; orq %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory", "cc");
    run(context);
    current = NULL;
}

void sc_call_in_steps(struct sc_stepping *stepping, void (*run)(void *context))
{
    if (!loader_end)
        dl_iterate_phdr(find_loader, NULL);
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO}, NULL);
    current = stepping;
    call_with_trap_flag(run, stepping->context);
}

static void do_nothing(void *context)
{
    (void)context;
}

/* An emulator may ignore the flag. */
const char *sc_stepping_problem(void)
{
    static struct sc_stepping probe = {.limit = UINT32_MAX};
    if (__tsan_init)
        return "a thread cannot be stopped inside TSan's own code";
    if (!probe.taken)
        sc_call_in_steps(&probe, do_nothing);
    return probe.taken ? NULL : "this machine ignores the processor's trap flag";
}

#else

const char *sc_stepping_problem(void)
{
    return "this processor does not let a program single-step itself";
}

void sc_call_in_steps(struct sc_stepping *stepping, void (*run)(void *context))
{
    run(stepping->context);
}

#endif
