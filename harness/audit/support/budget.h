/* Keeps the audit's dear steps to a share of the program's CPU time. --thorough lifts the limit. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Steps that were tried before, or seldom find anything, stop sooner and leave time for the rest.
 */
enum audit_priority { AUDIT_REPEAT, AUDIT_LONG_SHOT, AUDIT_FIRST };

bool audit_can_afford(enum audit_priority priority);

/* Charges this thread's CPU time from the one call to the other. */
uint64_t audit_start_spending(void);
void audit_stop_spending(uint64_t started);
void audit_charge_copy(uint64_t nanoseconds);

/* A forked child's clock starts again. */
void audit_restart_budget(void);

/* Whether something that has now happened `count` times is to be looked at: the first few times,
 * and then ever more seldom. */
static inline bool audit_is_sampled(uint64_t count)
{
    return count <= 4 || (count & (count - 1)) == 0;
}
