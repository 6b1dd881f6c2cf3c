#include "audit/support/budget.h"

#include "audit/records.h"

#include <time.h>

/* Each priority may spend this much at once, and then this share of the program's own time. */
static const struct {
    uint64_t nanoseconds, percent;
} allowances[] = {[AUDIT_REPEAT] = {100000000, 20},
                  [AUDIT_LONG_SHOT] = {500000000, 25},
                  [AUDIT_FIRST] = {1000000000, 50}};

static struct {
    uint64_t here, in_copies;
} spent;

static uint64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

bool audit_can_afford(enum audit_priority priority)
{
    if (audit_is_thorough())
        return true;
    uint64_t all = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    uint64_t program = all > spent.here ? all - spent.here : 0;
    return spent.here + spent.in_copies <
           allowances[priority].nanoseconds + program / 100 * allowances[priority].percent;
}

uint64_t audit_start_spending(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

void audit_stop_spending(uint64_t started)
{
    spent.here += read_clock(CLOCK_THREAD_CPUTIME_ID) - started;
}

void audit_charge_copy(uint64_t nanoseconds)
{
    spent.in_copies += nanoseconds;
}

void audit_restart_budget(void)
{
    spent.here = spent.in_copies = 0;
}
