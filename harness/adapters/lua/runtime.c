/* What the other parts build on: the threads, and what to do when one raises an error. */
#include "runtime.h"

lua_State *root_thread, *running_thread;

int crash_on_error(lua_State *lua)
{
    sc_crash("Lua raised an error: %s", lua_tostring(lua, -1));
}
