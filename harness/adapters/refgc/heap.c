/* The one heap, and the options that are in force on it. */
#include "adapter.h"

struct refgc_heap *sc_refgc_heap;
struct refgc_options sc_refgc_options;

void sc_refgc_apply_options(void)
{
    if (!refgc_set_options(sc_refgc_heap, &sc_refgc_options))
        sc_fatal("refgc refused its options");
}

void sc_refgc_stop_checking(void)
{
    if (sc_refgc_options.check_invariants) {
        sc_refgc_options.check_invariants = false;
        sc_refgc_apply_options();
    }
}
