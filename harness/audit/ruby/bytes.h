/* Finds objects that own much memory which the collector does not know of. What an object owns is
 * what its free function frees, so a copy of the process frees them all and counts. */
#pragma once

#include "audit/ruby/extensions.h"

/* For rb_gc_adjust_memory_usage. */
extern const struct audit_hook reporting_hooks[];

void start_counting_bytes(struct call *call);
/* Weighs the extension's objects if this method's calls have kept enough memory. */
void finish_counting_bytes(const struct call *call);
