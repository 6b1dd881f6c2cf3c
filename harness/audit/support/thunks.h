/* Numbered functions to hand to a runtime in the place of an extension's own. */
#pragma once

#include <stdint.h>

enum { AUDIT_REGISTER_ARGUMENTS = 6 };

/* Gets the thunk's number and its arguments: the first in `registers`, and the rest in `stack`. */
typedef uintptr_t audit_thunk_handler(unsigned number, const uintptr_t *registers,
                                      const uintptr_t *stack);

void audit_handle_thunks(audit_thunk_handler *handler);
/* NULL if there are not that many. There are none but on x86-64. */
void *audit_thunk(unsigned number);
