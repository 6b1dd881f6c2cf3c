/* Where the loaded Lua keeps what its API does not give. A zero stands for "not found". */
#pragma once

#include <lua.h>
#include <stdint.h>

/* The values that layout.c looks for, which are the same in every 5.4 and 5.5. */
enum { AGE_MASK = 7, AGE_OLD = 4, TAG_COLLECTABLE = 1 << 6 };
enum { STATE_PROPAGATE = 0, STATE_ATOMIC = 2, STATE_PAUSE = 8, KIND_GENERATIONAL = 1 };

/* Values in a row. Each starts with its object's address. */
struct slots {
    size_t first, stride, tag;
};

struct layout {
    size_t tag, marked; /* in any object */
    struct slots user_values, c_upvalues;
    size_t thread;            /* in its block; this one is always found */
    size_t top, stack_stride; /* of a thread */

    /* These are relative to the main thread. */
    ptrdiff_t white, state, kind;
    ptrdiff_t major_base, last_atomic; /* 5.4 only */
    ptrdiff_t string_table_size;
};

struct layout layout_discover(void);
lua_State *layout_new_state(lua_Alloc allocate, void *data);
