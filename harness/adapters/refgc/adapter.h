/* What the files of refgc's adapter share. They are compiled once for each barrier. */
#pragma once

#include "adapters/support/embedding.h"
#include "refgc/refgc.h"

extern _Thread_local struct refgc_heap *sc_refgc_heap; /* the calling thread's handle */
extern struct refgc_options sc_refgc_options;
extern const struct sc_kind sc_refgc_kinds[];
extern const struct sc_way sc_refgc_ways[];
extern const struct sc_stack_calls sc_refgc_stack_calls;
extern const struct sc_thread_calls sc_refgc_thread_calls;

void sc_refgc_create_heap(void);
void sc_refgc_apply_options(void);
void sc_refgc_define_types(void);
void *sc_refgc_allocate_bytes(size_t bytes);
void sc_refgc_announce(const struct sc_write *write);

/* A program that leaves out a barrier breaks refgc's invariants on purpose, and the harness must
 * get to see the loss. */
void sc_refgc_stop_checking(void);

/* Creates the heap and serves. The option `promote` overrides the age in `defaults`. */
__attribute__((noreturn)) void sc_refgc_serve(const char *name, struct refgc_options defaults);
