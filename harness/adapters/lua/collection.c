/* Collections, modes, and the settings that pace them. */
#include "runtime.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

static struct sc_mode modes[3];
static unsigned generational_mode;
static bool is_generational;

bool collection_is_automatic;

/* In percent, but for the step's size. A zero leaves Lua's default. */
struct tuning {
    struct sc_setting setting;
    int pause, step_multiplier, step_size_log2, minor_multiplier, major_multiplier;
};

static const struct tuning tunings[] = {
    {.setting = {.name = "default"}},
    {{.name = "eager"}, 140, 1000, 11, 10, 40},
    {{.name = "large-steps"}, 0, 1000, 18, 60, 200},
};
static struct tuning tuning;

#if LUA_VERSION_NUM == 504

static void step(size_t bytes)
{
    lua_gc(running_thread, LUA_GCSTEP, (int)MIN((bytes + 1023) / 1024, INT_MAX));
}

static void take_smallest_step(void)
{
    enum { SMALLEST_LOG2 = 1, DEFAULT_LOG2 = 13 }; /* the API cannot read the size */
    lua_gc(running_thread, LUA_GCINC, 0, 0, SMALLEST_LOG2);
    step(0);
    lua_gc(running_thread, LUA_GCINC, 0, 0, tuning.step_size_log2 ?: DEFAULT_LOG2);
}

static void take_minor_step(void)
{
    step(0);
}

static void tune(void)
{
    lua_gc(running_thread, LUA_GCGEN, tuning.minor_multiplier, tuning.major_multiplier);
    lua_gc(running_thread, LUA_GCINC, tuning.pause, tuning.step_multiplier, tuning.step_size_log2);
}

#else

static void step(size_t bytes)
{
    lua_gc(running_thread, LUA_GCSTEP, bytes);
}

static int exchange(int parameter, int value)
{
    return lua_gc(running_thread, LUA_GCPARAM, parameter, value);
}

static void take_smallest_step(void)
{
    /* One word of work. Any less rounds to zero, which stands for a whole cycle. */
    int size = exchange(LUA_GCPSTEPSIZE, sizeof(void *));
    int multiplier = exchange(LUA_GCPSTEPMUL, 100);
    step(0);
    exchange(LUA_GCPSTEPSIZE, size);
    exchange(LUA_GCPSTEPMUL, multiplier);
}

/* Left to itself, a minor that promotes much makes the steps after it those of a major. */
static void take_minor_step(void)
{
    int threshold = exchange(LUA_GCPMINORMAJOR, collection_is_automatic ? -1 : 0);
    step(0);
    exchange(LUA_GCPMINORMAJOR, threshold);
}

static void tune(void)
{
    enum { UNCHANGED = -1 };
    exchange(LUA_GCPPAUSE, tuning.pause ?: UNCHANGED);
    exchange(LUA_GCPSTEPMUL, tuning.step_multiplier ?: UNCHANGED);
    exchange(LUA_GCPSTEPSIZE, tuning.step_size_log2 ? 1 << tuning.step_size_log2 : UNCHANGED);
    exchange(LUA_GCPMINORMUL, tuning.minor_multiplier ?: UNCHANGED);
    exchange(LUA_GCPMINORMAJOR, tuning.major_multiplier ?: UNCHANGED);
}

#endif

static enum sc_collection whole_step_between(const struct collector_view *before,
                                             const struct collector_view *now)
{
    return now->major_base == before->major_base ? before->next_step : SC_RAN_MAJOR;
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    struct collector_view before = internals_view();
    if (request == SC_COLLECT_MAJOR)
        lua_gc(running_thread, LUA_GCCOLLECT);
    else if (request == SC_COLLECT_MINOR)
        take_minor_step();
    else
        take_smallest_step();
    struct collector_view now = internals_view();
    bool has_marked = now.white != before.white;
    if (request == SC_COLLECT_MAJOR)
        return has_marked || !internals_known.collector ? SC_RAN_MAJOR : SC_RAN_NOTHING;
    if (before.next_step)
        return has_marked ? whole_step_between(&before, &now) : SC_RAN_NOTHING;
    bool has_stayed_idle =
        !has_marked && before.phase == SC_RAN_CYCLE_END && now.phase == before.phase;
    return has_stayed_idle ? SC_RAN_NOTHING : now.phase;
}

void collection_report_since(const struct collector_view *before)
{
    struct collector_view now = internals_view();
    if (allocator.refusals) /* Lua's answer to one is an emergency collection */
        sc_collected(SC_RAN_MAJOR);
    else if (now.white != before->white && before->next_step)
        sc_collected(whole_step_between(before, &now));
    else if (now.white != before->white || now.phase != before->phase)
        sc_collected(now.phase);
}

static void enter_mode(void)
{
    bool collects = is_generational && internals_known.collector && !internals_view().next_step;
    lua_gc(running_thread, is_generational ? LUA_GCGEN : LUA_GCINC, 0, 0, 0);
    if (collects)
        sc_collected(SC_RAN_MAJOR);
}

static void set_mode(void *context, unsigned mode)
{
    (void)context;
    is_generational = mode == generational_mode;
    enter_mode();
}

static void set_automatic(void *context, bool on)
{
    (void)context;
    if (on == collection_is_automatic)
        return;
    collection_is_automatic = on;
    lua_gc(running_thread, on ? LUA_GCRESTART : LUA_GCSTOP);
    if (!on) /* its pacing may have given up on minors for now */
        enter_mode();
}

/* Lua keeps no total of external memory. Its hint is a step, as if that much were allocated. */
static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context;
    struct block *owner = block_of(root_thread, (int)reg + 1);
    free(owner->buffer);
    owner->buffer = bytes ? sc_buffer_new(bytes) : NULL;
    if (!collection_is_automatic || !reported)
        return;
    struct collector_view before = internals_view();
    step(reported);
    collection_report_since(&before);
}

void collection_start(struct sc_adapter *adapter)
{
    sc_choose_mode(modes, SC_GENERATIONS);
    is_generational = modes[0].declares & SC_GENERATIONS;
    generational_mode = !is_generational;
    struct sc_setting settings[SC_COUNT(tunings) + 1] = {0};
    for (size_t i = 0; i < SC_COUNT(tunings); i++)
        settings[i] = tunings[i].setting;
    tuning = tunings[sc_setting(settings)];
    tuning.pause = (int)sc_number_option("pause", 0, 0, 1000) ?: tuning.pause;
    tune();
    lua_gc(running_thread, is_generational ? LUA_GCGEN : LUA_GCINC, 0, 0, 0);
    lua_gc(running_thread, LUA_GCCOLLECT);

    if (sc_is_benchmark())
        sc_collected(SC_RAN_NOTHING); /* so that a count of none is not taken for silence */
    adapter->collect = collect;
    adapter->attach = attach;
    adapter->modes = modes;
    adapter->set_mode = set_mode;
    if (!internals_known.collector)
        modes[0].declares = modes[1].declares = 0;
    adapter->declares |= modes[0].declares;
    if (!internals_known.pacing)
        return;
    adapter->declares |= SC_COUNTS_BUFFERS;
    adapter->set_automatic = set_automatic;
}
