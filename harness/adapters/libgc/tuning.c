/* The settings, and the options that show libgc at its best in a benchmark. Without them it runs as
 * it comes. */
#include "adapter.h"
#include "variants.h"

#include "adapters/support/tunings.h"
#include "workloads/workload.h"

void *sc_libgc_free_lists[GC_TINY_FREELISTS];

/* The harness's static data is never a root: there are megabytes of it, which would be scanned and
 * would put collections off. The libraries' is one in a benchmark, as it is in any program. */
static int is_library(const char *name, void *section, size_t bytes)
{
    (void)section, (void)bytes;
    return name && *name;
}

enum { NO_INTERIOR = 1, PARALLEL };
static const struct sc_tuning tunings[] = {
    {{.name = "default"}, ""},
    [NO_INTERIOR] = {{.name = "no-interior"}, ""},
    [PARALLEL] = {{.name = "parallel-marking"}, "GC_MARKERS=2"},
    {{.name = "tight-heap"}, "GC_FREE_SPACE_DIVISOR=10 GC_USE_ENTIRE_HEAP=1"},
    {{.name = "frequent-majors"}, "GC_FULL_FREQUENCY=4"},
    {{.name = "eager-unmapping"}, "GC_UNMAP_THRESHOLD=2 GC_FORCE_UNMAP_ON_GCOLLECT=1"},
    {.text = NULL},
};

/* A setting only changes the option's default. */
static bool wants_interior_pointers(bool by_default)
{
    static const char on[] = "on a pointer into an object keeps it, and each is padded by a byte";
    static const char off[] = "off only pointers on stacks may point into an object";
    const char *values[] = {by_default ? on : off, by_default ? off : on, NULL};
    return values[sc_option("interior", values)] == on;
}

/* libgc fills a heap that it was asked for before it collects. */
static void fix_heap(size_t bytes)
{
    enum { GRAIN = 64 << 10 }; /* a whole number of pages, to which libgc would round up */
    bytes -= bytes % GRAIN;
    size_t present = GC_get_heap_size();
    if (bytes < present || (bytes > present && !GC_expand_hp(bytes - present)))
        sc_out_of_memory();
    sc_libgc_set_heap_limit(bytes);
}

void sc_libgc_start(bool is_manual)
{
    static const char *const allocation[] = {"calls GC_MALLOC",
                                             "inline benchmarks keep their own free lists", NULL};
    const struct sc_tuning *tuning = sc_choose_tuning(tunings);
    sc_default_variables(tuning->text);
    if (!sc_is_benchmark()) /* helpers would slow the start, and each small collection */
        sc_default_variables("GC_MARKERS=1");
    bool has_interior_pointers = wants_interior_pointers(tuning != &tunings[NO_INTERIOR] ||
                                                         getenv("GC_ALL_INTERIOR_POINTERS"));
    size_t heap_bytes = (size_t)sc_number_option("heap-mib", 0, 0, 1 << 20) << 20;
    size_t fixed_bytes = heap_bytes ? 0 : sc_fixed_heap_bytes();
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
    if (fixed_bytes)
        sc_default_variables("GC_UNMAP_THRESHOLD=0"); /* or the heap would shrink */
    GC_INIT();
    if (!has_interior_pointers && GC_get_all_interior_pointers())
        sc_fatal("GC_ALL_INTERIOR_POINTERS is set, which contradicts interior=off; unset it");
    if (!sc_is_benchmark() || tuning == &tunings[PARALLEL])
        sc_libgc_allow_threads();
    if (sc_is_watching())
        GC_clear_roots();
    GC_add_roots(sc_libgc_free_lists, sc_libgc_free_lists + GC_TINY_FREELISTS);
    if (heap_bytes > GC_get_heap_size() && !GC_expand_hp(heap_bytes - GC_get_heap_size()))
        sc_fatal("libgc cannot grow its heap to %zu MiB", heap_bytes >> 20);
    if (fixed_bytes)
        fix_heap(fixed_bytes);
}
