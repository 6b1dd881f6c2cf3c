/* What the files of libgc's adapter share. */
#pragma once

#include "adapters/support/embedding.h"

#include <gc/gc.h>
#include <gc/gc_mark.h>

/* ---- calls.c and limit.c ---- */

/* No part of a collection runs meanwhile. The function must not allocate in the heap. */
void sc_libgc_call_locked(void (*function)(void *), void *argument);
void sc_libgc_call_blocking(void (*wait)(void *), void *argument);
void sc_libgc_set_heap_limit(size_t bytes);
void sc_libgc_enforce_heap_limit(bool on);

/* ---- shapes.c and paths.c ---- */

extern const struct sc_kind sc_libgc_kinds[];
extern struct sc_way sc_libgc_ways[];
/* Takes out the paths that have the kernel write to such pages, given as GC_PROTECTS_ bits. */
void sc_libgc_spare_protected_pages(int protects);
void sc_libgc_define_kinds(void);
/* A kind of object whose references `mark` finds. It may be handed a free cell, which has no
 * annex. */
int sc_libgc_define_marked_kind(GC_mark_proc mark);
void sc_libgc_make_link_tables(void);
void sc_libgc_announce(const struct sc_write *write);
/* The barrier for what an object refers to from outside the heap. */
void sc_libgc_dirty(void *cell);

/* ---- stacks.c ---- */

extern const struct sc_stack_calls sc_libgc_stack_calls;
void sc_libgc_scan_stacks(void);
void *sc_libgc_allocate_coroutine(size_t bytes);
/* The calling thread's own stack. */
void sc_libgc_add_thread_stack(void *top);
void sc_libgc_remove_thread_stack(void);

/* ---- threads.c ---- */

extern const struct sc_thread_calls sc_libgc_thread_calls;
/* From then on libgc takes its lock, and has as many markers as GC_MARKERS says. */
void sc_libgc_allow_threads(void);

/* ---- collections.c ---- */

void sc_libgc_watch_collections(void);
enum sc_collection sc_libgc_collect(enum sc_request request);
bool sc_libgc_is_marking(void);
bool sc_libgc_has_old_cell(const void *address);

/* ---- tuning.c ---- */

void sc_libgc_start(bool is_manual);
