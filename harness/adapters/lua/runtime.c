/* What the other parts build on: the threads, and what to do when one raises an error. */
#include "runtime.h"

#include <stdio.h>
#include <stdlib.h>

lua_State *root_thread, *running_thread;

int crash_on_error(lua_State *lua)
{
    fprintf(stderr, "Lua raised an error: %s\n", lua_tostring(lua, -1));
    abort();
}
