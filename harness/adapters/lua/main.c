/* The Lua adapter: starts a state with no libraries, and declares what it offers. */
#include "layout.h"
#include "runtime.h"

#include <stdio.h>

/* What only the virtual machine can do. A closure numbers its upvalues in order of first use. */
static const char script[] =
    "local function set_index(t, key, value) t[key] = value end\n"
    "local function set_constant(t, key, value, element)\n"
    "  if element then return {(element(t, value))}\n"
    "  elseif key == 1 then t[1] = value\n"
    "  elseif key == 'a' then t.a = value\n"
    "  elseif key == 'b' then t.b = value\n"
    "  else t.c = value end\n"
    "end\n"
    "local function new_closure(a, b, c)\n"
    "  return function(slot, value)\n"
    "    if slot == 0 then a = value elseif slot == 1 then b = value else c = value end\n"
    "  end\n"
    "end\n"
    "local function open_frame(thread, yield)\n"
    "  local a, b, c\n"
    "  yield(function(slot, value)\n"
    "    if slot == 0 then a = value elseif slot == 1 then b = value else c = value end\n"
    "    return thread\n"
    "  end)\n"
    "end\n"
    "return set_index, set_constant, new_closure, open_frame\n";

/* ---- The smaller calls ---- */

static void drop(void *context, unsigned reg)
{
    (void)context;
    lua_pushnil(root_thread);
    lua_replace(root_thread, (int)reg + 1);
}

static bool is_old(void *context, unsigned reg)
{
    (void)context;
    return internals_is_old(root_thread, (int)reg + 1);
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    return (uintptr_t)lua_topointer(root_thread, (int)reg + 1);
}

/* The table of strings may still be sized for an earlier program, and no emergency shrinks it. */
static void set_heap_limit(void *context, size_t bytes)
{
    (void)context;
    allocator.limit = bytes ? bytes + internals_string_table_bytes() : 0;
}

static void fail_allocation(void *context, unsigned nth)
{
    (void)context;
    allocator.countdown = nth;
}

/* A queue that was once long would slow every later collection. */
static void reset(void *context)
{
    (void)context;
    root_push(running_thread, FIXTURE_REVIVED);
    if (lua_rawlen(running_thread, -1) == 0) {
        lua_newtable(running_thread);
        root_pop(running_thread, FIXTURE_REVIVED);
    }
    lua_pop(running_thread, 1);
}

/* ---- Start-up ---- */

/* An error in a finalizer is only a warning, and by default a silent one. */
static void crash_on_warning(void *unused, const char *text, int continues)
{
    (void)unused;
    if (!continues)
        sc_crash("%s", text);
    fputs(text, stderr);
}

static lua_State *new_state(void)
{
    lua_State *lua =
        layout_new_state(sc_is_native() ? block_reallocate_bare : block_reallocate, NULL);
    lua_atpanic(lua, crash_on_error);
    lua_setwarnf(lua, crash_on_warning, NULL);
    return lua;
}

/* Each one that holds references is a step of marking, so one more shifts every saved trace. */
static void push_fixtures(lua_State *lua)
{
    metatable_push_new(lua, NULL);
    metatable_push_new(lua, "v");
    metatable_push_new(lua, "k");
    metatable_push_new(lua, "kv");
    lua_pushliteral(lua, "__gc");

    metatable_push_new(lua, "v");
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__newindex");
    lua_pushvalue(lua, -1);
    lua_setmetatable(lua, -2);

    lua_pushglobaltable(lua);
    lua_newtable(lua);
    if (luaL_loadbuffer(lua, script, sizeof script - 1, "=adapter") != LUA_OK)
        sc_fatal("cannot load the Lua adapter's script: %s", lua_tostring(lua, -1));
    lua_call(lua, 0, FIXTURE_END - FIXTURE_SET_INDEX);
}

/* What had to be left out goes with the version, which every report and results file shows. */
static const char *loaded_version(void)
{
    static char version[256];
    if (sscanf(lua_ident, "$LuaVersion: Lua %15s", version) != 1)
        sc_set_text(version, "%s", LUA_VERSION_MAJOR "." LUA_VERSION_MINOR);
    if (!internals_known.collector)
        sc_add_text(version, " (majors only: the collector's state was not found)");
    else if (!internals_known.pacing)
        sc_add_text(version, " (no automatic collection: its counters were not found)");
    if (!internals_known.ages)
        sc_add_text(version, " (no ages: they were not found)");
    if (!internals_known.slots)
        sc_add_text(version, " (no raw path: user values or upvalues were not found)");
    if (!internals_known.string_table)
        sc_add_text(version, " (no heap limit: the table of strings was not found)");
    return version;
}

void sc_adapter_main(void)
{
    lua_State *lua = running_thread = new_state();
    root_thread = lua_newthread(lua);
    luaL_checkstack(root_thread, FIXTURE_END + LUA_MINSTACK, NULL);
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    internals_start(lua);
    chunk_start(lua);
    lua_settop(root_thread, SC_REGISTERS);
    push_fixtures(lua);
    lua_xmove(lua, root_thread, FIXTURE_END - SC_REGISTERS);

    static const struct sc_place places[] = {{"lua-stack"}, {NULL}};
    struct sc_adapter adapter = {
        .name = "lua",
        .version = loaded_version(),
        .declares = SC_NEEDS_BARRIER | SC_RECLAMATION | SC_RESURRECTION | SC_COLLECTS_INSIDE,
        .minors_to_promote = 3,
        /* Finalizers that an earlier collection left queued keep what their objects hold. */
        .majors_to_settle = 2,
        .shapes = shape_list,
        .places = places,
        .allocate = shape_allocate,
        .load = shape_load,
        .drop = drop,
        .is_old = internals_known.ages && internals_known.collector ? is_old : NULL,
        .payload_intact = shape_payload_intact,
        .identity = identity,
        .add_finalizer = finalizer_add,
        .take_revived = finalizer_take_revived,
        .hold = stack_hold,
        .release = stack_release,
        .resume = stack_resume,
        .set_heap_limit = internals_known.string_table ? set_heap_limit : NULL,
        .fail_allocation = fail_allocation,
        .reset = reset,
    };
    path_start(&adapter);
    collection_start(&adapter);
    allocator.empty_bytes = allocator.bytes;
    sc_serve(&adapter, NULL);
}
