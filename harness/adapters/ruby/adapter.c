/* Starts CRuby, and declares what it offers. */
#include "cruby.h"

#include "adapters/support/tunings.h"

#include <signal.h>

static void drop(void *context, unsigned reg)
{
    (void)context;
    cruby_registers[reg] = Qnil;
}

/* Not RB_OBJ_PROMOTED, which in Ruby 3.1 is true after one collection. */
static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return RB_FL_ALL_RAW(cruby_registers[reg], RUBY_FL_PROMOTED);
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    return NUM2ULL(rb_obj_id(cruby_registers[reg]));
}

/* The complement, which no scan takes for a pointer. */
static uint64_t location(void *context, unsigned reg)
{
    (void)context;
    return ~(uint64_t)cruby_registers[reg];
}

static void announce(void *context, const struct sc_store *store)
{
    (void)context;
    RB_OBJ_WRITTEN(cruby_registers[store->holder], Qundef, cruby_registers[store->value]);
}

static void unprotect(void *context, unsigned reg)
{
    (void)context;
    rb_gc_writebarrier_unprotect(cruby_registers[reg]);
}

/* Ruby aborts on a finding. */
static enum sc_verdict verify(void *context)
{
    (void)context;
    rb_funcall(rb_mGC, rb_intern("verify_internal_consistency"), 0);
    return SC_VERIFIED;
}

static VALUE finalize(VALUE object_id, VALUE id, int count, const VALUE *arguments, VALUE block)
{
    (void)object_id, (void)count, (void)arguments, (void)block;
    sc_finalized(NUM2UINT(id));
    return Qnil;
}

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context, (void)revive;
    rb_define_finalizer(cruby_registers[reg], rb_proc_new(finalize, UINT2NUM(id)));
}

static void run_finalizers(void *context)
{
    (void)context;
    rb_thread_check_ints();
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    if (on)
        rb_gc_enable();
    else
        rb_gc_disable();
}

enum { AUTO_COMPACT = 1, YJIT };
static const struct sc_tuning tunings[] = {
    {{.name = "default"}, ""},
    [AUTO_COMPACT] = {{.name = "auto-compact"}, ""},
    [YJIT] = {{.name = "yjit"}, ""},
    {{.name = "slow-growth"},
     "RUBY_GC_HEAP_GROWTH_FACTOR=1.1 RUBY_GC_HEAP_FREE_SLOTS_GOAL_RATIO=0"},
    /* Ruby 3.3 renamed the variable. */
    {{.name = "large-heap"},
     RUBY_API_VERSION_CODE < 30300 ? "RUBY_GC_HEAP_INIT_SLOTS=40000"
                                   : "RUBY_GC_HEAP_0_INIT_SLOTS=40000"},
    {{.name = "eager-triggers"},
     "RUBY_GC_MALLOC_LIMIT=1000000 RUBY_GC_MALLOC_LIMIT_MAX=4000000 "
     "RUBY_GC_OLDMALLOC_LIMIT=4000000 RUBY_GC_OLDMALLOC_LIMIT_MAX=16000000 "
     "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR=1.3"},
    {.text = NULL},
};

static VALUE serve(VALUE compacts)
{
    static struct sc_adapter adapter = {
        .name = "ruby",
        .version = ruby_version,
        .declares = SC_GENERATIONS | SC_STEPS | SC_CONSERVATIVE | SC_NEEDS_BARRIER |
                    SC_RECLAMATION | SC_COUNTS_BUFFERS | SC_SLOW_MAJORS | SC_SLOW_STEPS |
                    SC_COLLECTS_INSIDE,
        .minors_to_promote = CRUBY_OLD_AGE,
        .drop = drop,
        .is_old = is_old,
        .identity = identity,
        .announce = announce,
        .unprotect = unprotect,
        .verify = verify,
        .add_finalizer = add_finalizer,
        .run_finalizers = run_finalizers,
        .set_automatic = set_automatic,
        .location = location,
    };
    cruby_start_helpers();
    cruby_start_data(&adapter);
    cruby_start_shapes(&adapter);
    cruby_start_paths(&adapter);
    cruby_start_registers();
    cruby_start_stacks(&adapter);
    cruby_start_threads(&adapter);
    cruby_start_collection(&adapter);
    if (RTEST(compacts) && adapter.declares & SC_COMPACTION)
        CRUBY_SEND(rb_mGC, "auto_compact=", Qtrue);
    sc_serve(&adapter, NULL);
}

static void refuse_unfit_settings(void)
{
    static const char name[] = "RUBY_GC_HEAP_OLDOBJECT_LIMIT_FACTOR";
    const char *text = getenv(name);
    double factor = text ? strtod(text, NULL) : 0; /* Ruby ignores one that is not positive */
    if (factor > 0 && factor <= 1)
        sc_fatal("%s is %s, which turns minors into majors; raise it above 1", name, text);
}

void sc_adapter_main(void)
{
    enum { YJIT_ARGUMENTS = 2 };
    static char *arguments[] = {
        "sweepcheck", "--disable-gems",          "--disable-rubyopt",     "-e",
        "",           "--yjit-call-threshold=1", "--yjit-exec-mem-size=1"};
    int state;
    sc_reads_environment("RUBY_GC_* RUBY_*_STACK_SIZE RUBY_SHARED_FIBER_POOL_FREE_STACKS "
                         "RUBY_YJIT_ENABLE");
    refuse_unfit_settings();
    const struct sc_tuning *tuning = sc_choose_tuning(tunings);
    sc_default_variables(tuning->text);
    int count = SC_COUNT(arguments) - (tuning == &tunings[YJIT] ? 0 : YJIT_ARGUMENTS);
    RUBY_INIT_STACK;
    /* GC.start is written in Ruby, and only ruby_options loads it. */
    if (ruby_setup() != 0 || !ruby_executable_node(ruby_options(count, arguments), &state))
        sc_fatal("Ruby %s did not start", ruby_version);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    cruby_run(serve, tuning == &tunings[AUTO_COMPACT] ? Qtrue : Qfalse);
}
