/* Starts Mono, and declares what its collector, SGen, offers. */
#include "sgen.h"

#include "adapters/support/tunings.h"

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

/* What follows `start` in the variable's last setting that begins so, or NULL. */
static const char *inherited(const char *variable, const char *start)
{
    const char *found = NULL;
    for (const char *at = getenv(variable); at && *at; at += strcspn(at, ",")) {
        at += strspn(at, ",");
        if (strncmp(at, start, strlen(start)) == 0)
            found = at + strlen(start);
    }
    return found;
}

static bool is_value(const char *text, const char *value)
{
    return text && strcspn(text, ",") == strlen(value) && strncmp(text, value, strlen(value)) == 0;
}

static void refuse_unfit_settings(void)
{
    static const struct {
        const char *variable, *start, *effect;
    } unfit[] = {
        {"MONO_GC_PARAMS", "max-heap-size", "makes allocations fail"},
        {"MONO_GC_DEBUG", "max-valloc-size", "makes allocations fail"},
        {"MONO_GC_DEBUG", "disable-minor", "stops minors"},
        {"MONO_GC_DEBUG", "disable-major", "stops majors"},
        {"MONO_GC_DEBUG", "do-not-finalize", "stops finalizers"},
        {"MONO_GC_DEBUG", "collect-before-allocs", "leaves no object young"},
        {"MONO_GC_DEBUG", "verify-before-allocs", "is slow enough to pass for a hang"},
    };
    for (size_t i = 0; i < SC_COUNT(unfit); i++)
        if (inherited(unfit[i].variable, unfit[i].start))
            sc_fatal("%s has %s, which %s; take it out", unfit[i].variable, unfit[i].start,
                     unfit[i].effect);
    const char *suspend = getenv("MONO_THREADS_SUSPEND");
    if (suspend && strcmp(suspend, "preemptive") != 0)
        sc_fatal("MONO_THREADS_SUSPEND is '%s', but the adapter needs 'preemptive'; unset it",
                 suspend);
}

/* MONO_GC_PARAMS may replace a default, but results must not bear the name of an unused option. */
static void require_in_force(const char *option, const char *start, const char *value)
{
    const char *other = inherited("MONO_GC_PARAMS", start);
    if ((other && !is_value(other, value)) || inherited("MONO_GC_PARAMS", "mode="))
        sc_fatal("MONO_GC_PARAMS overrides the option %s; drop one of them", option);
}

static const char *choose_setting(void)
{
    /* The nursery of 4 MiB is taken off the limit, and then counted against it too. */
    enum { PROGRAMS_BYTES = (32 - 2 * 4 - 1) << 20 };
    bool resizes = inherited("MONO_GC_PARAMS", "nursery-size=") ||
                   inherited("MONO_GC_PARAMS", "soft-heap-limit=") ||
                   inherited("MONO_GC_PARAMS", "dynamic-nursery") ||
                   inherited("MONO_GC_PARAMS", "mode=");
    const struct sc_tuning tunings[] = {
        {{.name = "default"}, ""},
        {{.name = "small-nursery"}, "nursery-size=256k"},
        {{.name = "split-nursery"}, "minor=split"},
        {{.name = "serial"}, "major=marksweep,no-lazy-sweep,no-concurrent-sweep,no-cementing"},
        {{.name = "parallel"}, "major=marksweep-conc-par,minor=simple-par"},
        {{.name = "eager-evacuation"}, "evacuation-threshold=100"},
        {{.name = "soft-limit"}, "soft-heap-limit=8m,default-allowance-ratio=1"},
        /* What it leaves for the program is known only for the usual sizes. */
        {{resizes ? NULL : "limit-32m", .heap_limit = PROGRAMS_BYTES}, "max-heap-size=32m"},
        {.text = NULL},
    };
    return sc_choose_tuning(tunings)->text;
}

enum { CONCURRENT, SERIAL, RESTLESS };
static const char *const majors[] = {
    [CONCURRENT] = "concurrent marks in the background",
    [SERIAL] = "serial",
    [RESTLESS] = "restless concurrent, and a cycle starts after each minor",
    NULL,
};

static bool marks_concurrently(void)
{
    const char *major = inherited("MONO_GC_PARAMS", "major=");
    return is_value(major, "marksweep-conc") || is_value(major, "marksweep-conc-par");
}

/* Returns how many minors promote an object, at most. */
static unsigned choose_collectors(unsigned major)
{
    enum { USUAL_AGE = 2, GREATEST_AGE = 15 };
    static const char *const minors[] = {"simple", "split ages objects in the nursery", NULL};
    bool is_serial = major == SERIAL, is_split = sc_option("minor", minors);
    if (is_serial)
        require_in_force("major=serial", "major=", "marksweep");
    if (major == RESTLESS)
        require_in_force("major=restless", "major=", "marksweep-conc");
    if (is_split)
        require_in_force("minor=split", "minor=", "split");
    char parameters[256]; /* the defaults, then the setting, then the options, which win */
    sc_set_text(parameters, "major=marksweep-conc,minor=simple,%s%s%s", choose_setting(),
                is_serial ? ",major=marksweep" : "", is_split ? ",minor=split" : "");
    sc_prepend_to_variable("MONO_GC_PARAMS", parameters);
    if (!is_value(inherited("MONO_GC_PARAMS", "minor="), "split"))
        return 1;
    const char *text = inherited("MONO_GC_PARAMS", "promotion-age=");
    long age = text ? strtol(text, NULL, 10) : USUAL_AGE;
    if (age < 1 || age >= GREATEST_AGE)
        sc_fatal("the promotion-age in MONO_GC_PARAMS must be from 1 to %d", GREATEST_AGE - 1);
    return (unsigned)age + 1;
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
    for (size_t i = 0; i < SC_COUNT(fatal_signals); i++)
        signal(fatal_signals[i], SIG_DFL);
}

void sc_adapter_main(void)
{
    static struct sc_adapter adapter = {
        .name = "mono",
        .declares = SC_GENERATIONS | SC_CONSERVATIVE | SC_MOVING | SC_NEEDS_BARRIER |
                    SC_SLOW_MAJORS | SC_RECLAMATION | SC_RESURRECTION | SC_COLLECTS_INSIDE,
        .majors_to_settle = 2, /* the weak shapes have finalizers of their own */
        .drop = drop,
        .is_old = is_old,
        .identity = identity,
        .announce = announce,
        .set_automatic = set_automatic,
    };
    sc_reads_environment(
        "MONO_GC_PARAMS MONO_GC_DEBUG MONO_THREADS_SUSPEND MONO_DEBUG MONO_NO_SMP");
    refuse_unfit_settings();
    unsigned major = sc_option("major", majors);
    adapter.minors_to_promote = choose_collectors(major);
    start_runtime();
    sgen_start_watching(&adapter, major == RESTLESS && marks_concurrently());
    char *build = mono_get_runtime_build_info();
    adapter.version = strsep(&build, " ");
    sgen_start_shapes(&adapter);
    sgen_start_paths(&adapter);
    sgen_start_holds(&adapter);
    sgen_start_threads(&adapter);
    sc_serve(&adapter, NULL);
}
