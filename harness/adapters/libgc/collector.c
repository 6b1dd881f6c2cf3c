/* Starting libgc, and its roots, finalizers and settings. */
#include "adapter.h"

#include <stdio.h>
#include <stdlib.h>

/* Exported for allocators outside libgc, but in none of its installed headers. */
void GC_incr_bytes_allocd(size_t bytes);

enum { PLAIN, MPROTECT, MANUAL };
static const char *const dirty_bits[] = {
    [PLAIN] = "plain every collection is a whole one",
    [MPROTECT] = "mprotect generational and incremental; page protection finds the stores",
    [MANUAL] = "manual generational and incremental; the program announces its stores",
    NULL,
};

/* Whether the collections that libgc starts by itself are cut into steps. */
enum { GENERATIONAL, INCREMENTAL };
static const struct sc_mode modes[] = {
    [GENERATIONAL] = {"generational", SC_GENERATIONS | SC_STEPS},
    [INCREMENTAL] = {"incremental", SC_GENERATIONS | SC_STEPS},
    {0},
};

static size_t empty_heap_bytes;
static GC_word own_bytes_per_finalizer;

static void add_roots(void **slots, size_t count)
{
    GC_add_roots(slots, slots + count);
}

static void remove_roots(void **slots, size_t count)
{
    GC_remove_roots(slots, slots + count);
}

static void *if_marked(void *cell)
{
    return GC_is_marked(cell) ? cell : NULL;
}

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return GC_call_with_alloc_lock(if_marked, sc_registers[reg]) != NULL;
}

/* Unordered, because libgc never runs the ordered finalizers of a cycle. At the heap limit it
 * would drop the finalizer without a word. */
static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context;
    sc_libgc_enforce_heap_limit(false);
    GC_register_finalizer_no_order(sc_registers[reg], sc_finalize_cell,
                                   sc_finalizer_data(id, revive), NULL, NULL);
    sc_libgc_enforce_heap_limit(true);
}

static void run_finalizers(void *context)
{
    (void)context;
    GC_invoke_finalizers();
}

/* libgc looks at the count only when it runs out of blocks, unless it is asked to. */
static void report_external(ptrdiff_t bytes)
{
    if (bytes <= 0)
        return;
    GC_incr_bytes_allocd((size_t)bytes);
    if (!GC_get_disable_automatic_collection())
        GC_collect_a_little();
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    GC_set_disable_automatic_collection(!on);
    GC_set_allocd_bytes_per_finalizer(on ? own_bytes_per_finalizer : 0);
    GC_set_finalize_on_demand(!on);
}

static void set_mode(void *context, unsigned mode)
{
    (void)context;
    GC_set_time_limit(mode == INCREMENTAL ? 0 : GC_TIME_UNLIMITED);
}

static void set_heap_limit(void *context, size_t bytes)
{
    (void)context;
    sc_libgc_set_heap_limit(bytes ? empty_heap_bytes + bytes : 0);
}

static const struct sc_embedding embedding = {
    .kinds = sc_libgc_kinds,
    .ways = sc_libgc_ways,
    .allocate_coroutine = sc_libgc_allocate_coroutine,
    .stacks = &sc_libgc_stack_calls,
    .threads = &sc_libgc_thread_calls,
    .call_without_marking = sc_libgc_call_locked,
    .add_roots = add_roots,
    .remove_roots = remove_roots,
    .announce = sc_libgc_announce,
    .report_external = report_external,
    .is_marking = sc_libgc_is_marking,
    .collect = sc_libgc_collect,
    .has_old_cell = sc_libgc_has_old_cell,
};

static struct sc_adapter adapter = {
    .name = "libgc",
    .declares = SC_COUNTS_BUFFERS | SC_PARALLEL,
    .add_finalizer = add_finalizer,
    .run_finalizers = run_finalizers,
    .set_automatic = set_automatic,
    .set_heap_limit = set_heap_limit,
    .has_long_calls = true,
};

static void enable_generations(unsigned mode)
{
    GC_enable_incremental();
    if (!GC_is_incremental_mode())
        sc_fatal("this libgc has no incremental mode; only mode=plain can be tested");
    if (mode == MPROTECT)
        sc_libgc_spare_protected_pages(GC_incremental_protection_needs());
    if (!sc_is_benchmark())
        set_mode(NULL, GENERATIONAL);
    adapter.declares |= modes[GENERATIONAL].declares | (mode == MANUAL ? SC_NEEDS_BARRIER : 0);
    adapter.modes = modes;
    adapter.set_mode = set_mode;
    adapter.is_old = is_old;
}

static const char *loaded_version(void)
{
    static char text[16];
    unsigned version = GC_get_version();
    snprintf(text, sizeof text, "%u.%u.%u", version >> 16, version >> 8 & 0xff, version & 0xff);
    return text;
}

static void refuse(const char *variable, const char *effect)
{
    if (getenv(variable))
        sc_fatal("%s is set, which %s; unset it", variable, effect);
}

static void refuse_unfit_settings(unsigned mode)
{
    refuse("GC_DONT_GC", "stops all collections");
    refuse("GC_FIND_LEAK", "makes libgc report garbage in place of collecting it");
    refuse("GC_MAXIMUM_HEAP_SIZE", "makes allocations fail");
    refuse("GC_INITIAL_HEAP_SIZE", "puts the cases' heap limits out of reach");
    if (mode == PLAIN)
        refuse("GC_ENABLE_INCREMENTAL", "contradicts mode=plain");
    else
        refuse("GC_DISABLE_INCREMENTAL", "leaves only mode=plain");
}

void sc_adapter_main(void)
{
    unsigned mode = sc_option("mode", dirty_bits);
    sc_reads_environment("GC_*");
    refuse_unfit_settings(mode);
    /* On a kernel with soft-dirty bits libgc would prefer those. */
    setenv("GC_USE_GETWRITEWATCH", "0", false);
    GC_set_manual_vdb_allowed(mode == MANUAL);
    GC_set_java_finalization(true);
    GC_set_warn_proc(GC_ignore_warn_proc);
    sc_libgc_start(mode == MANUAL);
    if (mode != PLAIN)
        enable_generations(mode);
    own_bytes_per_finalizer = GC_get_allocd_bytes_per_finalizer();
    set_automatic(NULL, false);
    empty_heap_bytes = GC_get_heap_size();
    adapter.version = loaded_version();
    sc_libgc_define_kinds();
    if (!sc_is_benchmark())
        sc_libgc_make_link_tables();
    sc_libgc_scan_stacks();
    sc_libgc_watch_collections();
    sc_embed(&embedding, &adapter);
}
