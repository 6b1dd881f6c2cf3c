/* Collections, finalizers and settings, and the start of the worker. */
#include "adapter.h"

#include <string.h>

enum { GENERATIONAL, INCREMENTAL, WHOLE_HEAP };

static const struct sc_mode modes[] = {
    [GENERATIONAL] = {"generational", SC_GENERATIONS | SC_STEPS},
    [INCREMENTAL] = {"incremental", SC_GENERATIONS | SC_STEPS},
    [WHOLE_HEAP] = {"whole-heap", SC_STEPS},
    {0},
};

static _Thread_local enum sc_collection last_pause;

/* ---- Collections ---- */

static enum sc_fate fate_of(const void *cell)
{
    return refgc_survived(sc_refgc_heap, cell) ? SC_SURVIVES : SC_DIES;
}

static bool has_old_cell(const void *address)
{
    return refgc_is_old(sc_refgc_heap, address);
}

static enum sc_collection name_major_pause(enum refgc_phase before, enum refgc_phase after)
{
    if (after != REFGC_IDLE)
        return after == REFGC_MARKING ? SC_RAN_MARKING : SC_RAN_SWEEPING;
    return before == REFGC_IDLE ? SC_RAN_MAJOR : SC_RAN_CYCLE_END;
}

static void listen(const struct refgc_heap *heap, enum refgc_event event,
                   enum refgc_collection collection, void *data)
{
    static enum refgc_phase before;
    (void)data;
    if (event == REFGC_PAUSE_START) {
        before = refgc_current_phase(heap);
        sc_pause_started();
        if (sc_is_benchmark())
            sc_threads_stopped(refgc_get_stats(heap).time_to_safepoint_ns);
    } else if (event == REFGC_MARKED) {
        sc_find_dead_cells(collection == REFGC_MINOR ? SC_RAN_MINOR : SC_RAN_MAJOR, fate_of);
    } else {
        sc_pause_ended();
        last_pause = collection == REFGC_MINOR
                         ? SC_RAN_MINOR
                         : name_major_pause(before, refgc_current_phase(heap));
        sc_collected(last_pause);
    }
}

static enum sc_collection collect(enum sc_request request)
{
    last_pause = SC_RAN_NOTHING;
    if (request == SC_COLLECT_MINOR)
        refgc_collect_minor(sc_refgc_heap);
    else if (request != SC_COLLECT_STEP)
        refgc_collect_major(sc_refgc_heap);
    else if (refgc_current_phase(sc_refgc_heap) == REFGC_IDLE)
        refgc_start_major(sc_refgc_heap);
    else
        refgc_step(sc_refgc_heap, 1);
    return last_pause;
}

/* ---- Objects ---- */

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return refgc_is_old(sc_refgc_heap, sc_registers[reg]);
}

static void unprotect(void *context, unsigned reg)
{
    (void)context;
    if (!refgc_unprotect(sc_refgc_heap, sc_registers[reg]))
        sc_fatal("refgc has no memory to unprotect an object");
}

static int64_t remembered_unprotected(void *context)
{
    (void)context;
    return (int64_t)refgc_get_stats(sc_refgc_heap).remembered_unprotected_objects;
}

static enum sc_verdict verify(void *context)
{
    (void)context;
    static struct refgc_missed_barrier finding; /* off the stack, where it would keep its objects */
    return refgc_verify(sc_refgc_heap, &finding) ? SC_UNANNOUNCED_EDGE : SC_VERIFIED;
}

static void finalize(struct refgc_heap *heap, void *object, void *data)
{
    (void)heap;
    sc_finalize_cell(object, data);
}

static void add_finalizer(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context;
    if (!refgc_add_finalizer(sc_refgc_heap, sc_registers[reg], finalize,
                             sc_finalizer_data(id, revive)))
        sc_fatal("refgc has no memory for a finalizer");
}

static void run_finalizers(void *context)
{
    (void)context;
    refgc_run_finalizers(sc_refgc_heap);
}

static void add_roots(void **slots, size_t count)
{
    if (!refgc_add_roots(sc_refgc_heap, slots, count))
        sc_fatal("refgc has no memory for roots");
}

static void remove_roots(void **slots, size_t count)
{
    (void)count;
    refgc_remove_roots(sc_refgc_heap, slots);
}

static void report_external(ptrdiff_t bytes)
{
    refgc_report_external(sc_refgc_heap, bytes);
}

static int64_t external_bytes(void *context)
{
    (void)context;
    return (int64_t)refgc_get_stats(sc_refgc_heap).external_bytes;
}

/* ---- Settings ---- */

/* A program that asks for its own collections also says when their finalizers run. */
static void set_automatic(void *context, bool on)
{
    (void)context;
    sc_refgc_options.automatic = sc_refgc_options.run_finalizers = on;
    sc_refgc_apply_options();
}

static void set_mode(void *context, unsigned mode)
{
    (void)context;
    sc_refgc_options.generational = mode != WHOLE_HEAP;
    sc_refgc_options.incremental = mode == INCREMENTAL;
    sc_refgc_apply_options();
}

static void set_heap_limit(void *context, size_t bytes)
{
    (void)context;
    sc_refgc_options.heap_limit_bytes = bytes;
    sc_refgc_apply_options();
}

/* Strict, since the harness does not know which stores would count as initializing. */
static void set_verifying(void *context, bool on)
{
    sc_refgc_options.verify = on ? REFGC_VERIFY_STRICT : REFGC_VERIFY_OFF;
    sc_refgc_apply_options();
    verify(context); /* forgets a finding that nobody asked for */
}

static void fail_allocation(void *context, unsigned nth)
{
    (void)context;
    refgc_fail_allocation(sc_refgc_heap, nth);
}

/* ---- Starting ---- */

static const struct sc_embedding embedding = {
    .kinds = sc_refgc_kinds,
    .ways = sc_refgc_ways,
    .allocate_coroutine = sc_refgc_allocate_bytes,
    .stacks = &sc_refgc_stack_calls,
    .threads = &sc_refgc_thread_calls,
    .add_roots = add_roots,
    .remove_roots = remove_roots,
    .announce = sc_refgc_announce,
    .report_external = report_external,
    .collect = collect,
    .has_old_cell = has_old_cell,
};

static struct sc_adapter adapter = {
    .version = SC_REFGC_VERSION,
    .declares = SC_COUNTS_BUFFERS | SC_RETURNS_MEMORY | SC_PARALLEL,
    .unprotect = unprotect,
    .add_finalizer = add_finalizer,
    .run_finalizers = run_finalizers,
    .external_bytes = external_bytes,
    .set_automatic = set_automatic,
    .set_heap_limit = set_heap_limit,
    .fail_allocation = fail_allocation,
};

/* A setting after the first two is an age of promotion. */
static void apply_setting(bool has_ages)
{
    enum { FIRST_AGE = 2 };
    struct sc_setting settings[] = {{.name = "default"},
                                    {"limit-32m", .heap_limit = 32 << 20},
                                    {.name = has_ages ? "promote-at-1" : NULL},
                                    {.name = "promote-at-2"},
                                    {.name = "promote-at-3"},
                                    {0}};
    unsigned chosen = sc_setting(settings);
    sc_refgc_options.heap_limit_bytes = settings[chosen].heap_limit;
    if (chosen >= FIRST_AGE)
        sc_refgc_options.promotion_age = chosen - FIRST_AGE + 1;
}

static void offer_generations(void)
{
    sc_refgc_options.promotion_age =
        (unsigned)sc_number_option("promote", sc_refgc_options.promotion_age, 1, 3);
    adapter.declares |= modes[0].declares | SC_NEEDS_BARRIER | SC_VERIFIES_EVERY_EDGE;
    adapter.minors_to_promote = sc_refgc_options.promotion_age;
    adapter.modes = modes;
    adapter.is_old = is_old;
    adapter.remembered_unprotected = remembered_unprotected;
    adapter.set_verifying = set_verifying;
    adapter.verify = verify;
    adapter.set_mode = set_mode;
}

void sc_refgc_serve(const char *name, struct refgc_options defaults)
{
    adapter.name = name;
    sc_refgc_options = defaults;
    sc_refgc_options.automatic = sc_refgc_options.run_finalizers = false;
    bool has_barrier = strcmp(refgc_barrier_name(), "none") != 0;
    apply_setting(has_barrier);
    if (has_barrier)
        offer_generations();
    sc_refgc_create_heap();
    refgc_set_listener(sc_refgc_heap, listen, NULL);
    sc_refgc_define_types();
    sc_embed(&embedding, &adapter);
}
