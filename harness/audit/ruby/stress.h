/* With --thorough, a copy of the process makes a method's first calls with a collection at each
 * allocation. What those free is made unreadable, so that a use of it proves it was unrooted. */
#pragma once

#include "audit/ruby/extensions.h"

bool is_stress_due(const struct method *method);
/* Returns in the copy too, which then makes the call. */
void stress(const struct call *call);
void leave_stressed_call(const struct call *call);
