/* What native.h shares with the options in tuning.c. */
#pragma once

#include <gc/gc.h>
#include <gc/gc_inline.h>

enum sc_libgc_variant { SC_LIBGC_STOCK, SC_LIBGC_INLINE, SC_LIBGC_MANUAL };

/* By size in granules. They are roots. */
extern void *sc_libgc_free_lists[GC_TINY_FREELISTS];
