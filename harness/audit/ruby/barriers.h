/* Compares what a protected object marks before and after a call with the barriers that ran. */
#pragma once

#include "audit/ruby/extensions.h"

/* For rb_gc_writebarrier. */
extern const struct audit_hook barrier_hooks[];

void start_barriers(void);
void watch_subjects(struct call *call);
void check_subjects(const struct call *call);
