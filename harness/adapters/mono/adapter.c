/* Starts Mono, and declares what its collector, SGen, offers. */
#include "sgen.h"

#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void drop(void *context, unsigned reg)
{
    (void)context;
    sgen_put(reg, NULL);
}

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return mono_gc_get_generation(sgen_get(reg)) > 0;
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    return (uint32_t)mono_object_hash(sgen_get(reg));
}

/* The complement, which no scan takes for a pointer. */
static uint64_t location(void *context, unsigned reg)
{
    (void)context;
    return ~(uintptr_t)sgen_get(reg);
}

static void announce(void *context, const struct sc_store *store)
{
    (void)context;
    mono_gc_wbarrier_generic_nostore(
        sgen_slot_address(store->shape, sgen_get(store->holder), store->slot));
}

/* SGen collects whenever its nursery is full. */
static void set_automatic(void *context, bool on)
{
    (void)context, (void)on;
}

/* Returns how many minors promote an object. */
static unsigned choose_collectors(void)
{
    static const char *const majors[] = {"concurrent marks in the background", "serial", NULL};
    static const char *const minors[] = {"simple", "split ages objects in the nursery", NULL};
    bool is_serial = sc_option("major", majors), is_split = sc_option("minor", minors);
    const char *inherited = getenv("MONO_GC_PARAMS");
    char *parameters;
    if (asprintf(&parameters, "major=%s,minor=%s,%s", is_serial ? "marksweep" : "marksweep-conc",
                 is_split ? "split" : "simple", inherited ? inherited : "") < 0)
        sc_fatal("no memory for MONO_GC_PARAMS");
    setenv("MONO_GC_PARAMS", parameters, true);
    free(parameters);
    return is_split ? 3 : 1;
}

static void start_runtime(void)
{
    static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT, SIGQUIT};
    /* By default C code counts as not touching the heap, and stale words pin what it just made. */
    setenv("MONO_THREADS_SUSPEND", "preemptive", false);
    mono_set_dirs(SGEN_PREFIX "/lib", SGEN_PREFIX "/etc");
    if (!mono_jit_init_version("sweepcheck", "v4.0.30319"))
        sc_fatal("Mono did not start");
    /* Mono's handlers start a debugger and leave crash files in the working directory. */
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++)
        signal(fatal_signals[i], SIG_DFL);
}

void sc_adapter_main(void)
{
    static struct sc_adapter adapter = {
        .name = "mono",
        .declares = SC_GENERATIONS | SC_CONSERVATIVE | SC_MOVING | SC_NEEDS_BARRIER |
                    SC_RECLAMATION | SC_RESURRECTION,
        .majors_to_settle = 2, /* the weak shapes have finalizers of their own */
        .allocate = sgen_allocate,
        .store = sgen_store,
        .load = sgen_load,
        .drop = drop,
        .collect = sgen_collect,
        .is_old = is_old,
        .payload_intact = sgen_payload_intact,
        .identity = identity,
        .announce = announce,
        .add_finalizer = sgen_add_finalizer,
        .take_revived = sgen_take_revived,
        .attach = sgen_attach,
        .hold = sgen_hold,
        .set_automatic = set_automatic,
        .location = location,
    };
    sc_reads_environment(
        "MONO_GC_PARAMS MONO_GC_DEBUG MONO_THREADS_SUSPEND MONO_DEBUG MONO_NO_SMP");
    adapter.minors_to_promote = choose_collectors();
    start_runtime();
    sgen_start_watching();
    char *build = mono_get_runtime_build_info();
    adapter.version = strsep(&build, " ");
    adapter.shapes = sgen_list_shapes();
    adapter.paths = sgen_list_paths();
    adapter.places = sgen_list_places();
    sc_serve(&adapter, NULL);
}
