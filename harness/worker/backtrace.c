/* Shows the supervisor where a worker that makes no progress stands. */
#include "worker/worker.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <link.h>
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
        describe((char *)addresses[i] - (i > first), &shared->frames[shared->count++]);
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
