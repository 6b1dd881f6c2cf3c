/* Asking for collections, and telling which ran. Gc has no word on the phase of a cycle, and
 * reading its counters allocates, so both come from the runtime's own variables. */
#define CAML_INTERNALS
#include "runtime.h"

#include <caml/address_class.h>
#include <caml/major_gc.h>
#include <caml/minor_gc.h>
#include <caml/signals.h>
#include <caml/version.h>

struct progress {
    uintnat minors, cycles;
    enum sc_collection phase;
};

#if OCAML_VERSION_MAJOR == 4

static struct progress read_progress(void)
{
    return (struct progress){Caml_state->stat_minor_collections, Caml_state->stat_major_collections,
                             caml_gc_phase == Phase_idle   ? SC_RAN_NOTHING
                             : caml_gc_phase == Phase_mark ? SC_RAN_MARKING
                                                           : SC_RAN_SWEEPING};
}

#else

static struct progress read_progress(void)
{
    return (struct progress){caml_minor_collections_count, caml_major_cycles_completed,
                             caml_gc_phase == Phase_sweep_ephe ? SC_RAN_SWEEPING : SC_RAN_MARKING};
}

#endif

static struct progress reported;
static const value *requests[SC_COLLECT_COMPACT + 1];

static void report_progress(void)
{
    struct progress now = read_progress();
    if (now.minors != reported.minors)
        sc_collected(SC_RAN_MINOR);
    if (now.cycles != reported.cycles)
        sc_collected(SC_RAN_CYCLE_END);
    reported = now;
}

void collection_catch_up(void)
{
    caml_process_pending_actions();
    report_progress();
}

static void end_pause(void)
{
    sc_pause_ended();
    report_progress();
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    if (request == SC_COLLECT_MINOR) /* OCaml 4 does not count the minor of an empty heap */
        caml_alloc(1, 0);
    struct progress before = read_progress();
    caml_callback(*requests[request], Val_unit);
    collection_catch_up();
    if (request == SC_COLLECT_MINOR)
        return reported.minors == before.minors ? SC_RAN_NOTHING : SC_RAN_MINOR;
    if (request == SC_COLLECT_STEP)
        return reported.cycles == before.cycles ? reported.phase : SC_RAN_CYCLE_END;
    return reported.cycles == before.cycles ? SC_RAN_NOTHING : SC_RAN_MAJOR;
}

value stub_may_collect(value unit)
{
    sc_may_collect();
    return unit;
}

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return !Is_young(registers[reg]);
}

/* OCaml always collects when it sees fit. Only its compactions can be held back, and otherwise
 * every major of a small heap would be one. */
static void set_automatic(void *context, bool on)
{
    (void)context;
    caml_callback(*function_named("", "compact unasked"), Val_bool(on));
    collection_catch_up();
}

void collection_start(struct sc_adapter *adapter)
{
    requests[SC_COLLECT_MAJOR] = function_named("", "major");
    requests[SC_COLLECT_MINOR] = function_named("", "minor");
    requests[SC_COLLECT_STEP] = function_named("", "step");
    requests[SC_COLLECT_COMPACT] = function_named("", "compact");
    caml_callback(*function_named("", "compact unasked"), Val_false);
    caml_callback(*requests[SC_COLLECT_MAJOR], Val_unit);
    reported = read_progress();
    if (sc_is_benchmark()) {
        caml_minor_gc_begin_hook = caml_major_slice_begin_hook = sc_pause_started;
        caml_minor_gc_end_hook = caml_major_slice_end_hook = end_pause;
    }

    adapter->collect = collect;
    adapter->is_old = is_old;
    adapter->set_automatic = set_automatic;
}
