/* Collections and modes. mruby's functions cannot ask for a minor or for a small step, so this
 * sets the thresholds in the public mrb_gc that make mrb_incremental_gc() do one. */
#include "triggers.h"

#include <mruby/error.h>

/* What changes when a collection runs. */
struct progress {
    const void *sweeps;
    mrb_gc_state state;
    int white; /* flips as a cycle starts */
    bool is_minor_next;
};

static struct sc_mode modes[3];
static struct progress reported; /* as the harness last heard */
static struct RClass *no_memory_error;
static bool is_automatic, is_working;
static bool has_seen_allocation;

static struct progress progress(void)
{
    const mrb_gc *gc = &mrb->gc;
    return (struct progress){gc->sweeps, gc->state, gc->current_white_part,
                             gc->generational && !gc->full};
}

static enum sc_collection phase(void)
{
    return mrb->gc.state == MRB_GC_STATE_MARK    ? SC_RAN_MARKING
           : mrb->gc.state == MRB_GC_STATE_SWEEP ? SC_RAN_SWEEPING
                                                 : SC_RAN_CYCLE_END;
}

/* If `most_old` is given, a major starts when the minor leaves more objects than that. */
static void run_minor(const size_t *most_old)
{
    size_t *trigger = most_old ? trigger_of_majors() : NULL, chosen = trigger ? *trigger : 0;
    if (trigger)
        *trigger = *most_old;
    mrb_incremental_gc(mrb);
    if (trigger)
        *trigger = chosen;
}

/* Returns whether it ran. Nothing counts cycles, but each sets this figure as its marking ends. */
static bool run_major(void)
{
    const size_t unset = SIZE_MAX / 2;
    size_t before = mrb->gc.live_after_mark;
    mrb->gc.live_after_mark = unset;
    mrb_full_gc(mrb);
    if (mrb->gc.live_after_mark <= mrb->gc.live)
        return true;
    mrb->gc.live_after_mark += before - unset;
    return false;
}

static void take_smallest_step(void)
{
    int ratio = mrb->gc.step_ratio;
    mrb->gc.step_ratio = 1;
    mrb_incremental_gc(mrb);
    mrb->gc.step_ratio = ratio;
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    static const size_t none = 0, all = SIZE_MAX;
    struct progress before = progress();
    enum sc_collection ran;
    trigger_allow(true); /* or mrb_incremental_gc() may do nothing */
    if (request == SC_COLLECT_MAJOR) {
        ran = run_major() ? SC_RAN_MAJOR : SC_RAN_NOTHING;
    } else if (request == SC_COLLECT_MINOR && before.is_minor_next) {
        run_minor(is_automatic ? NULL : &all);
        ran = progress().white != before.white ? SC_RAN_MINOR : SC_RAN_NOTHING;
    } else {
        if (before.is_minor_next)
            run_minor(&none);
        take_smallest_step();
        ran = phase();
        if (before.state == MRB_GC_STATE_ROOT && ran == SC_RAN_CYCLE_END &&
            progress().white == before.white)
            ran = SC_RAN_NOTHING;
    }
    trigger_allow(is_automatic);
    reported = progress();
    if (before.is_minor_next || ran != SC_RAN_MARKING)
        memory_poll();
    return ran;
}

/* What mruby has run by itself since the last call. */
static enum sc_collection take_news(void)
{
    struct progress before = reported;
    reported = progress();
    if (allocator.has_collected) {
        allocator.has_collected = false;
        return SC_RAN_MAJOR;
    }
    if (reported.white == before.white && reported.state == before.state &&
        reported.sweeps == before.sweeps)
        return SC_RAN_NOTHING;
    return before.is_minor_next ? SC_RAN_MINOR : phase();
}

static void report(void)
{
    enum sc_collection ran = take_news();
    if (ran) {
        sc_collected(ran);
        trigger_allow(is_automatic);
        memory_poll();
    }
}

static bool is_out_of_memory(mrb_value exception)
{
    return allocator.refusals && mrb_obj_class(mrb, exception) == no_memory_error;
}

mrb_value collection_around(mruby_work *work, const void *request)
{
    int arena = mrb_gc_arena_save(mrb);
    mrb_bool has_raised;
    is_working = true;
    mrb_value result = mrb_protect_error(mrb, work, (void *)request, &has_raised);
    is_working = allocator.may_fail_once = allocator.may_run_out = allocator.refused_last = false;
    if (has_raised && !is_out_of_memory(result))
        crash_on_exception(result);
    mrb_gc_arena_restore(mrb, arena);
    report();
    trigger_allow(is_automatic);
    allocator.refusals = 0;
    return has_raised ? mrb_undef_value() : result;
}

void collection_point(void)
{
    if (!is_working)
        return;
    is_working = false; /* in case the collection allocates */
    report();
    sc_may_collect();
    is_working = true;
}

/* The linker sends mruby's own calls here, since each starts by collecting if that is due. Some
 * versions have split the function in two. */
#define WRAP_ALLOCATION(name)                                                                      \
    __attribute__((weak)) __typeof__(mrb_obj_alloc) __real_##name;                                 \
    __typeof__(mrb_obj_alloc) __wrap_##name;                                                       \
    struct RBasic *__wrap_##name(mrb_state *state, enum mrb_vtype type, struct RClass *class)      \
    {                                                                                              \
        has_seen_allocation = true;                                                                \
        collection_point();                                                                        \
        return __real_##name(state, type, class);                                                  \
    }
WRAP_ALLOCATION(mrb_obj_alloc)
WRAP_ALLOCATION(mrb_obj_alloc_core)

void collection_report_natively(void)
{
    enum sc_collection ran = take_news();
    if (ran && is_automatic)
        sc_collected(ran);
    allocator.refusals = 0;
}

static mrb_value enter_mode(mrb_state *state, void *request)
{
    const struct sc_mode *mode = request;
    return SEND(mrb_obj_value(mrb_module_get(state, "GC")),
                "generational_mode=", mrb_bool_value(mode->declares & SC_GENERATIONS));
}

static void set_mode(void *context, unsigned mode)
{
    (void)context;
    collection_around(enter_mode, &modes[mode]);
    memory_poll();
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    trigger_allow(is_automatic = on);
}

static void choose_setting(void)
{
    static const struct sc_setting settings[] = {{"default"},
                                                 {"eager", .is_for_automatic = true},
                                                 {"short-steps", .is_for_automatic = true},
                                                 {"long-steps", .is_for_automatic = true},
                                                 {NULL}};
    static const char *const scripts[] = {"", "GC.interval_ratio = 100", "GC.step_ratio = 100",
                                          "GC.step_ratio = 2000"};
    script_require(scripts[sc_setting(settings)]);
}

void collection_start(struct sc_adapter *adapter)
{
    trigger_report_gaps();
    /* Generational majors are incremental too. */
    sc_choose_mode(modes, SC_GENERATIONS | (trigger_of_majors() ? SC_STEPS : 0));
    choose_setting();
    no_memory_error = mrb_class_get(mrb, "NoMemoryError");
    has_seen_allocation = false;
    mrb_ary_new(mrb);
    if (!has_seen_allocation)
        sc_leave_out("collections at allocations inside a call",
                     "the linker could not wrap mrb_obj_alloc; use a static libmruby without LTO");
    mrb_full_gc(mrb);
    enter_mode(mrb, &modes[0]);

    if (sc_is_benchmark())
        sc_collected(SC_RAN_NOTHING); /* so that a count of none is not taken for silence */
    adapter->declares |= modes[0].declares | SC_COLLECTS_INSIDE;
    adapter->modes = modes;
    adapter->collect = collect;
    adapter->set_mode = set_mode;
    adapter->set_automatic = set_automatic;
}
