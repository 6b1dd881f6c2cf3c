/* The heap limit, which is lifted for libgc's own records. */
#include "adapter.h"

static size_t heap_limit;

void sc_libgc_enforce_heap_limit(bool on)
{
    GC_set_max_heap_size(on ? heap_limit : 0);
}

void sc_libgc_set_heap_limit(size_t bytes)
{
    heap_limit = bytes;
    GC_set_max_retries(bytes ? 2 : 0); /* as libgc does along with GC_MAXIMUM_HEAP_SIZE */
    sc_libgc_enforce_heap_limit(true);
}
