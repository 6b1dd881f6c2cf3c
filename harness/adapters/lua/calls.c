/* Calls into Lua that may collect, or run out of memory. */
#include "runtime.h"

#include <string.h>

/* Lua's own message. Early releases give it another status when it is raised again. */
static const char out_of_memory[] = "not enough memory";

void raise_out_of_memory(lua_State *lua)
{
    lua_pushstring(lua, out_of_memory);
    lua_error(lua);
}

static bool is_out_of_memory(lua_State *lua)
{
    return lua_type(lua, -1) == LUA_TSTRING && strcmp(lua_tostring(lua, -1), out_of_memory) == 0;
}

struct call {
    void (*work)(lua_State *lua, const void *request);
    const void *request;
};

static int call_with_refusals(lua_State *lua)
{
    const struct call *call = lua_touserdata(lua, 1);
    allocator.may_refuse = true;
    call->work(lua, call->request);
    allocator.may_refuse = false;
    return 0;
}

static bool call_protected(lua_State *lua, struct call *call)
{
    lua_pushcfunction(lua, call_with_refusals);
    lua_pushlightuserdata(lua, call);
    bool is_done = lua_pcall(lua, 1, 0, 0) == LUA_OK;
    allocator.may_refuse = false;
    if (!is_done && !(allocator.refusals && is_out_of_memory(lua)))
        crash_on_error(lua);
    return is_done;
}

bool call_fallible(void (*work)(lua_State *lua, const void *request), const void *request)
{
    lua_State *lua = running_thread;
    int top = lua_gettop(lua);
    struct collector_view before = internals_view();
    bool is_done = true;
    if (allocator.limit || allocator.countdown)
        is_done = call_protected(lua, &(struct call){work, request});
    else
        work(lua, request);
    lua_settop(lua, top);
    if (collection_is_automatic || allocator.refusals)
        collection_report_since(&before);
    allocator.refusals = 0;
    return is_done;
}
