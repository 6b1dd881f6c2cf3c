/* Lua's private structures differ with its version and its luaconf.h, and their headers are not
 * installed. So this works a scratch state through the API, and sees which bytes follow. */
#include "layout.h"

#include "sweepcheck/adapter.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct extent {
    uint8_t *start;
    size_t bytes;
};

struct probe {
    lua_State *lua;
    struct extent global, newest_object;
    size_t resized_bytes; /* of the last block that was resized */
};

/* Padding is zeroed, so that it is never taken for a field. */
static void *reallocate(void *data, void *memory, size_t old_size, size_t new_size)
{
    struct probe *probe = data;
    struct extent block = {new_size ? calloc(1, new_size) : NULL, new_size};
    if (new_size && !block.start)
        return NULL;
    if (new_size && memory) {
        memcpy(block.start, memory, MIN(old_size, new_size));
        probe->resized_bytes = new_size;
    } else if (!probe->global.start) {
        probe->global = block;
    } else if (new_size && old_size) { /* which is then a type */
        probe->newest_object = block;
    }
    free(memory);
    return block.start;
}

static uintptr_t word_at(const uint8_t *bytes)
{
    uintptr_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* ---- Objects. Each starts with a link to the next, which is passed over. ---- */

static size_t find_pointer(struct extent object, const void *pointer)
{
    for (size_t at = sizeof pointer; at + sizeof pointer <= object.bytes; at++)
        if (word_at(object.start + at) == (uintptr_t)pointer)
            return at;
    return 0;
}

/* The first place at which one of these is tagged as a table and the other as a thread. */
static size_t find_tag(const uint8_t *table, const uint8_t *thread, size_t bytes, unsigned flags)
{
    for (size_t at = sizeof(void *); at < bytes; at++)
        if (table[at] == (LUA_TTABLE | flags) && thread[at] == (LUA_TTHREAD | flags))
            return at;
    return 0;
}

/* The newest object holds the registry and then the main thread. */
static struct slots find_slots(const struct probe *probe)
{
    struct extent holder = probe->newest_object;
    size_t first = find_pointer(holder, lua_topointer(probe->lua, LUA_REGISTRYINDEX));
    size_t second = find_pointer(holder, probe->lua);
    if (!first || second <= first)
        return (struct slots){0};
    return (struct slots){first, second - first,
                          find_tag(holder.start + first, holder.start + second,
                                   MIN(second - first, holder.bytes - second), TAG_COLLECTABLE)};
}

static void find_holders(struct probe *probe, struct layout *layout)
{
    lua_State *lua = probe->lua;
    lua_newuserdatauv(lua, 0, 2);
    lua_pushvalue(lua, LUA_REGISTRYINDEX);
    lua_setiuservalue(lua, -2, 1);
    lua_pushthread(lua);
    lua_setiuservalue(lua, -2, 2);
    layout->user_values = find_slots(probe);

    lua_pushvalue(lua, LUA_REGISTRYINDEX);
    lua_pushthread(lua);
    lua_pushcclosure(lua, lua_gettop, 2); /* any function will do */
    layout->c_upvalues = find_slots(probe);
}

/* The top of a stack is the word that rises as values are pushed. */
static void find_top(struct probe *probe, struct layout *layout)
{
    enum { MOST_WORDS = 64, MOST_STRIDE = 256 };
    lua_State *thread = lua_newthread(probe->lua);
    const uint8_t *start = (const uint8_t *)thread;
    layout->thread = (size_t)(start - probe->newest_object.start);
    uintptr_t before[MOST_WORDS];
    size_t bytes = MIN(probe->newest_object.bytes - layout->thread, sizeof before);
    memcpy(before, start, bytes);
    lua_pushthread(thread);
    for (size_t word = 1; word < bytes / sizeof *before && !layout->top; word++) {
        uintptr_t rise = word_at(start + word * sizeof *before) - before[word];
        if (rise > sizeof(void *) && rise <= MOST_STRIDE && before[word] > UINT16_MAX &&
            word_at((const uint8_t *)before[word]) == (uintptr_t)thread) {
            layout->top = word * sizeof *before;
            layout->stack_stride = rise;
        }
    }
}

/* The age is the field of a new table that entering generational mode sets to "old". */
static void find_header(struct probe *probe, struct layout *layout)
{
    uint8_t young[32] = {0};
    lua_newtable(probe->lua);
    struct extent table = probe->newest_object;
    size_t bytes = MIN(table.bytes, sizeof young);
    memcpy(young, table.start, bytes);
    layout->tag = find_tag(young, (const uint8_t *)probe->lua, bytes, 0);
    lua_gc(probe->lua, LUA_GCGEN, 0, 0);
    for (size_t at = bytes - 1; at >= sizeof(void *); at--)
        if ((young[at] & AGE_MASK) == 0 && (table.start[at] & AGE_MASK) == AGE_OLD)
            layout->marked = at;
    lua_gc(probe->lua, LUA_GCINC, 0, 0, 0);
}

/* ---- The global state, which is copied at each of these moments ---- */

enum moment { COLLECTED, COLLECTED_AGAIN, ENTERED, GROWN, MINOR, FUTILE_MAJOR, LEFT, MOMENTS };

struct history {
    uint8_t *copies;
    size_t bytes;
    size_t entered_heap_bytes, grown_string_slots;
};

static void record(struct history *history, const struct probe *probe, enum moment moment)
{
    memcpy(history->copies + moment * history->bytes, probe->global.start, history->bytes);
}

static struct history make_history(struct probe *probe)
{
    enum { MOST_STRINGS = 1 << 16, LEAP_KIB = 1 << 10 };
    lua_State *lua = probe->lua;
    struct history history = {.copies = sc_buffer_new(MOMENTS * probe->global.bytes),
                              .bytes = probe->global.bytes};
    lua_gc(lua, LUA_GCCOLLECT);
    record(&history, probe, COLLECTED);
    lua_gc(lua, LUA_GCCOLLECT);
    record(&history, probe, COLLECTED_AGAIN);
    lua_gc(lua, LUA_GCGEN, 20, 50);
    record(&history, probe, ENTERED);
    history.entered_heap_bytes =
        (size_t)lua_gc(lua, LUA_GCCOUNT) * 1024 + (size_t)lua_gc(lua, LUA_GCCOUNTB);

    lua_newuserdatauv(lua, 2 * history.entered_heap_bytes, 0);
    probe->resized_bytes = 0;
    for (unsigned number = 0; number < MOST_STRINGS && !probe->resized_bytes; number++) {
        lua_pushlstring(lua, (const char *)&number, sizeof number);
        lua_pop(lua, 1);
    }
    history.grown_string_slots = probe->resized_bytes / sizeof(void *);
    record(&history, probe, GROWN);

    lua_gc(lua, LUA_GCSTEP, (size_t)0);
    record(&history, probe, MINOR);
    if (LUA_VERSION_NUM == 504)
        lua_gc(lua, LUA_GCSTEP, LEAP_KIB);
    record(&history, probe, FUTILE_MAJOR);
    lua_gc(lua, LUA_GCINC, 0, 0, 0);
    record(&history, probe, LEFT);
    return history;
}

/* Says whether what one place held at each moment fits a field. The first three do not rely on
 * the steps, so that a Lua whose steps are broken is still tested on them. */
typedef bool field_test(const struct history *history, const uint64_t *held);

static bool is_white(const struct history *history, const uint64_t *held)
{
    (void)history;
    return __builtin_popcountll(held[COLLECTED]) == 1 &&
           __builtin_popcountll(held[COLLECTED_AGAIN]) == 1 &&
           held[COLLECTED_AGAIN] != held[COLLECTED] && held[ENTERED] == held[COLLECTED] &&
           held[GROWN] == held[COLLECTED];
}

static bool is_state(const struct history *history, const uint64_t *held)
{
    (void)history;
    return held[COLLECTED] == STATE_PAUSE && held[COLLECTED_AGAIN] == STATE_PAUSE &&
           held[ENTERED] == STATE_PROPAGATE && held[GROWN] == STATE_PROPAGATE;
}

static bool is_kind(const struct history *history, const uint64_t *held)
{
    (void)history;
    return !held[COLLECTED] && !held[COLLECTED_AGAIN] && held[ENTERED] == KIND_GENERATIONAL &&
           held[GROWN] == KIND_GENERATIONAL && !held[LEFT];
}

static bool is_major_base(const struct history *history, const uint64_t *held)
{
    return held[ENTERED] == history->entered_heap_bytes && held[MINOR] == held[ENTERED] &&
           held[FUTILE_MAJOR] > held[ENTERED];
}

static bool is_last_atomic(const struct history *history, const uint64_t *held)
{
    return !held[ENTERED] && !held[MINOR] && held[FUTILE_MAJOR] &&
           held[FUTILE_MAJOR] < history->entered_heap_bytes && !held[LEFT];
}

static bool is_string_table_size(const struct history *history, const uint64_t *held)
{
    return held[GROWN] && held[GROWN] == history->grown_string_slots &&
           held[GROWN] == 2 * held[ENTERED];
}

/* A byte of some address may fit by chance, so of several places the nearest to `near` is taken. */
static ptrdiff_t find_field(const struct probe *probe, const struct history *history, size_t width,
                            field_test *fits, ptrdiff_t near)
{
    ptrdiff_t start = probe->global.start - (uint8_t *)probe->lua, best = 0;
    for (size_t at = 0; at + width <= history->bytes; at += width) {
        uint64_t held[MOMENTS];
        for (size_t moment = 0; moment < MOMENTS; moment++) {
            const uint8_t *place = history->copies + moment * history->bytes + at;
            held[moment] = width == 1 ? *place : width == 4 ? *(uint32_t *)place : word_at(place);
        }
        ptrdiff_t here = start + (ptrdiff_t)at;
        if (fits(history, held) && (!best || labs(here - near) < labs(best - near)))
            best = here;
    }
    return best;
}

static void find_globals(struct probe *probe, struct layout *layout)
{
    if ((uintptr_t)probe->lua - (uintptr_t)probe->global.start >= probe->global.bytes)
        return;
    struct history history = make_history(probe);
    ptrdiff_t white = layout->white = find_field(probe, &history, 1, is_white, 0);
    layout->state = find_field(probe, &history, 1, is_state, white);
    layout->kind = find_field(probe, &history, 1, is_kind, white);
    layout->string_table_size = find_field(probe, &history, 4, is_string_table_size, white);
    if (LUA_VERSION_NUM == 504) {
        layout->major_base = find_field(probe, &history, sizeof(size_t), is_major_base, white);
        layout->last_atomic = find_field(probe, &history, sizeof(size_t), is_last_atomic, white);
    }
    free(history.copies);
}

lua_State *layout_new_state(lua_Alloc allocate, void *data)
{
    if (lua_version(NULL) != LUA_VERSION_NUM)
        sc_fatal("built for " LUA_VERSION ", but another Lua was loaded");
#if LUA_VERSION_NUM == 504
    lua_State *lua = lua_newstate(allocate, data);
#elif LUA_VERSION_NUM == 505
    lua_State *lua = lua_newstate(allocate, data, 0);
#else
#error "The Lua adapter knows Lua 5.4 and 5.5"
#endif
    if (!lua)
        sc_fatal("cannot create a Lua state");
    lua_gc(lua, LUA_GCSTOP);
    return lua;
}

struct layout layout_discover(void)
{
    struct probe probe = {0};
    struct layout layout = {0};
    probe.lua = layout_new_state(reallocate, &probe);
    find_holders(&probe, &layout);
    find_top(&probe, &layout);
    find_header(&probe, &layout);
    find_globals(&probe, &layout);
    lua_close(probe.lua);
    return layout;
}
