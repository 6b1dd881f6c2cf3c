/* Finds whose line of code led to a fault. */
#pragma once

#include "audit/support/modules.h"

/* For a handler of a fault at `instruction`. Returns that if it is the module's, or else the
 * innermost of the module's calls that led to it. NULL if the audit's own code comes first, as
 * after a tail call. Unwinding may fault too, so save what is known before. */
const void *audit_instruction_in(const struct audit_module *module, const void *instruction);
