/* What the audit does around each call of an extension's method. */
#pragma once

#include "audit/support/thunks.h"

audit_thunk_handler run_call;
