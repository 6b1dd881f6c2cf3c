/* The options that show libgc at its best in a benchmark. Without them it runs as it comes. */
#include "adapter.h"
#include "variants.h"

#include "workloads/workload.h"

void *sc_libgc_free_lists[GC_TINY_FREELISTS];

/* The harness's static data is never a root: there are megabytes of it, which would be scanned and
 * would put collections off. The libraries' is one in a benchmark, as it is in any program. */
static int is_library(const char *name, void *section, size_t bytes)
{
    (void)section, (void)bytes;
    return name && *name;
}

void sc_libgc_start(bool is_manual)
{
    static const char *const interior[] = {
        "on a pointer into an object keeps it, and each is padded by a byte",
        "off only pointers on stacks may point into an object", NULL};
    static const char *const allocation[] = {"calls GC_MALLOC",
                                             "inline benchmarks keep their own free lists", NULL};
    bool has_interior_pointers = sc_option("interior", interior) == 0;
    size_t heap_bytes = (size_t)sc_number_option("heap-mib", 0, 0, 1 << 20) << 20;
    bool is_inline = sc_option("allocation", allocation) == 1;
    if (is_inline && (has_interior_pointers || is_manual))
        sc_fatal("allocation=inline needs interior=off, and a mode other than manual");
    sc_choose_native_variant(is_inline   ? SC_LIBGC_INLINE
                             : is_manual ? SC_LIBGC_MANUAL
                                         : SC_LIBGC_STOCK);

    if (!has_interior_pointers)
        GC_set_all_interior_pointers(false);
    GC_set_no_dls(sc_is_watching());
    GC_register_has_static_roots_callback(is_library);
    GC_INIT();
    if (!has_interior_pointers && GC_get_all_interior_pointers())
        sc_fatal("GC_ALL_INTERIOR_POINTERS is set, which contradicts interior=off; unset it");
    if (sc_is_watching())
        GC_clear_roots();
    GC_add_roots(sc_libgc_free_lists, sc_libgc_free_lists + GC_TINY_FREELISTS);
    if (heap_bytes > GC_get_heap_size() && !GC_expand_hp(heap_bytes - GC_get_heap_size()))
        sc_fatal("libgc cannot grow its heap to %zu MiB", heap_bytes >> 20);
}
