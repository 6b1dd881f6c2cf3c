/* Proves that an exposed word is used. A copy of the process points such words at memory that
 * cannot be read, and makes the call first. The program's own words are never touched. */
#pragma once

#include "audit/ruby/extensions.h"

/* Whether this call of the method would be rehearsed. Counts it. */
bool is_rehearsal_due(struct method *method);
/* Judges the sites that are due, and records those that are exposed as suspected. */
void take_census(struct extension *extension);
/* Returns in each copy too, which then makes the call. */
void rehearse(const struct call *call);

/* In a rehearsal, these stand for all that is otherwise done around a call. */
void enter_rehearsed_call(void);
void leave_rehearsed_call(const struct call *call);
