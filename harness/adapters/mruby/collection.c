/* Collections and modes. mruby's functions cannot ask for a minor or for a small step, so this
 * sets the thresholds in the public mrb_gc that make mrb_incremental_gc() do one. */
#include "runtime.h"

#include <mruby/error.h>

static struct sc_mode modes[3];

static bool is_automatic;
static size_t own_threshold; /* the one that mruby chose, while automatic collection is off */

/* GC.disable would also stop the emergency collection after a failed allocation. */
static void hold_back(void)
{
    if (!is_automatic && mrb->gc.threshold != SIZE_MAX) {
        own_threshold = mrb->gc.threshold;
        mrb->gc.threshold = SIZE_MAX;
    }
}

static bool is_minor_next(const mrb_gc *gc)
{
    return gc->generational && !gc->full;
}

static enum sc_collection phase(void)
{
    return mrb->gc.state == MRB_GC_STATE_MARK    ? SC_RAN_MARKING
           : mrb->gc.state == MRB_GC_STATE_SWEEP ? SC_RAN_SWEEPING
                                                 : SC_RAN_CYCLE_END;
}

/* A minor starts a major if more than `most_old` objects are left. */
static void run_minor(size_t most_old)
{
    size_t threshold = mrb->gc.majorgc_old_threshold;
    mrb->gc.majorgc_old_threshold = most_old;
    mrb_incremental_gc(mrb);
    mrb->gc.majorgc_old_threshold = threshold;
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
    bool starts_with_minor = is_minor_next(&mrb->gc);
    bool was_idle = mrb->gc.state == MRB_GC_STATE_ROOT;
    int white = mrb->gc.current_white_part; /* flips as a cycle starts */
    enum sc_collection ran;
    if (request == SC_COLLECT_MAJOR) {
        ran = run_major() ? SC_RAN_MAJOR : SC_RAN_NOTHING;
    } else if (request == SC_COLLECT_MINOR && starts_with_minor) {
        run_minor(is_automatic ? mrb->gc.majorgc_old_threshold : SIZE_MAX);
        ran = mrb->gc.current_white_part != white ? SC_RAN_MINOR : SC_RAN_NOTHING;
    } else {
        if (starts_with_minor)
            run_minor(0);
        take_smallest_step();
        ran = phase();
        if (was_idle && ran == SC_RAN_CYCLE_END && mrb->gc.current_white_part == white)
            ran = SC_RAN_NOTHING;
    }
    hold_back();
    memory_settle(starts_with_minor || ran != SC_RAN_MARKING);
    return ran;
}

static enum sc_collection ran_since(const mrb_gc *before)
{
    const mrb_gc *now = &mrb->gc;
    if (allocator.refusals)
        return SC_RAN_MAJOR;
    if (now->current_white_part == before->current_white_part && now->state == before->state &&
        now->sweeps == before->sweeps)
        return SC_RAN_NOTHING;
    return is_minor_next(before) ? SC_RAN_MINOR : phase();
}

mrb_value collection_around(mrb_value (*work)(mrb_state *state, void *request), const void *request)
{
    mrb_gc before = mrb->gc;
    mrb_bool has_raised;
    mrb_value result = mrb_protect_error(mrb, work, (void *)request, &has_raised);
    allocator.may_fail_once = allocator.may_run_out = false;
    if (has_raised && !(allocator.refusals && mrb_obj_ptr(result) == mrb->nomem_err))
        crash_on_exception(result);
    mrb_gc_arena_restore(mrb, before.arena_idx);

    enum sc_collection ran = ran_since(&before);
    if (ran)
        sc_collected(ran);
    allocator.refusals = 0;
    hold_back();
    memory_settle(ran != SC_RAN_NOTHING);
    return has_raised ? mrb_undef_value() : result;
}

void collection_report_natively(void)
{
    static mrb_gc before;
    enum sc_collection ran = ran_since(&before);
    if (ran && before.heaps && is_automatic)
        sc_collected(ran);
    if (ran)
        before = mrb->gc;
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
    memory_settle(true);
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    if (on && !is_automatic)
        mrb->gc.threshold = own_threshold;
    is_automatic = on;
    hold_back();
}

void collection_start(struct sc_adapter *adapter)
{
    sc_choose_mode(modes, SC_GENERATIONS | SC_STEPS); /* generational majors are incremental too */
    mrb_full_gc(mrb);
    enter_mode(mrb, &modes[0]);
    collect(NULL, SC_COLLECT_MAJOR);

    if (sc_is_benchmark())
        sc_collected(SC_RAN_NOTHING); /* so that a count of none is not taken for silence */
    adapter->declares |= modes[0].declares;
    adapter->modes = modes;
    adapter->collect = collect;
    adapter->set_mode = set_mode;
    adapter->set_automatic = set_automatic;
}
