/* What to change when a case is inconclusive. */
#pragma once

/* Equal hints are the same pointer. NULL for a reason that only a user's own case gives. */
const char *hint_for(const char *reason);
