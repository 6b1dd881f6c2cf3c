/* Coroutines, and holds on the stack of the one that runs. */
#include "runtime.h"

static int carry_on(lua_State *lua, int status, lua_KContext unused)
{
    (void)status;
    return sc_continue() == SC_YIELD ? lua_yieldk(lua, 0, unused, carry_on) : 0;
}

int stack_coroutine_body(lua_State *lua)
{
    return carry_on(lua, LUA_OK, 0);
}

/* Leaves the room that other calls count on. */
static void push_register(unsigned reg)
{
    luaL_checkstack(running_thread, 1 + LUA_MINSTACK, NULL);
    root_push(running_thread, reg);
}

void stack_hold(void *context, const struct sc_hold *hold)
{
    (void)context;
    push_register(hold->from);
    lua_pushnil(running_thread);
    root_pop(running_thread, hold->from);
}

void stack_release(void *context, unsigned to)
{
    (void)context;
    root_pop(running_thread, to);
}

void stack_resume(void *context, unsigned reg)
{
    (void)context;
    lua_State *resumer = running_thread;
    push_register(reg);
    running_thread = lua_tothread(resumer, -1);
    int results;
    /* Naming the resumer would limit nesting to 200 levels. */
    if (lua_resume(running_thread, NULL, 0, &results) > LUA_YIELD)
        crash_on_error(running_thread);
    running_thread = resumer;
    lua_pop(resumer, 1);
}
