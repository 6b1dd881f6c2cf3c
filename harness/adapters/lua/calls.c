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

/* What the harness has been told of the collector, during a call. */
static struct collector_view reported;

static void report_collections(void)
{
    if (collection_is_automatic || allocator.refusals)
        collection_report_since(&reported);
    allocator.refusals = 0;
}

/* The harness knows of a collection that it asks for here, so that must not be reported again. Nor
 * may it be refused memory, which would pass for an emergency collection. */
void call_may_collect(void)
{
    bool may_refuse = allocator.may_refuse;
    report_collections();
    allocator.may_refuse = false;
    sc_may_collect();
    allocator.may_refuse = may_refuse;
    reported = internals_view();
}

static void collect_from_hook(lua_State *lua, lua_Debug *event)
{
    (void)lua, (void)event;
    call_may_collect();
}

void call_interruptibly(lua_State *lua, int arguments, int results)
{
    lua_sethook(lua, collect_from_hook, LUA_MASKCOUNT, 1);
    int status = lua_pcall(lua, arguments, results, 0);
    lua_sethook(lua, NULL, 0, 0);
    if (status != LUA_OK)
        lua_error(lua);
}

bool call_fallible(void (*work)(lua_State *lua, const void *request), const void *request)
{
    lua_State *lua = running_thread;
    int top = lua_gettop(lua);
    reported = internals_view();
    bool is_done = true;
    if (allocator.limit || allocator.countdown)
        is_done = call_protected(lua, &(struct call){work, request});
    else
        work(lua, request);
    lua_settop(lua, top);
    report_collections();
    return is_done;
}
