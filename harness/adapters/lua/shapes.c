/* The kinds of object: making them and reading them. */
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

enum { MANY = 1 << 24, MOST_MEMBERS = 32, MOST_USER_VALUES = 60000, MOST_STACK_SLOTS = 100000 };

/* A weak table never lets go of a string. */
#define NOT_STRINGS                                                                                \
    "table hash record keys userdata c-closure lua-closure open-closure stack coroutine "          \
    "text-chunk binary-chunk weak-values weak-hash weak-keys ephemeron all-weak metatable-v "      \
    "metatable-k metatable-kv"
#define STRONG_TABLE(name, most)                                                                   \
    {                                                                                              \
        name, most, .flags = SC_FINALIZABLE, .named = { {"metatable", SC_STRONG, "table hash"} }   \
    }
#define WEAK_TABLE(name, most, metatable)                                                          \
    {                                                                                              \
        name, most, 0, SC_WEAK, NOT_STRINGS, SC_FINALIZABLE, .named = {                            \
            {"metatable", SC_STRONG, metatable}                                                    \
        }                                                                                          \
    }

const struct sc_shape shape_list[SHAPE_COUNT + 1] = {
    /* A sequence. Its empty elements are `false`, since the table library stops at nil. */
    [SHAPE_TABLE] = STRONG_TABLE("table", MANY),
    [SHAPE_HASH] = STRONG_TABLE("hash", MANY),
    [SHAPE_RECORD] = STRONG_TABLE("record", 3),
    /* The elements are its keys. Each maps to the set of slots that it stands for. */
    [SHAPE_KEYS] = STRONG_TABLE("keys", MOST_MEMBERS),
    [SHAPE_USERDATA] = {"userdata", MOST_USER_VALUES,
                        .flags = SC_FINALIZABLE | SC_PAYLOAD | SC_OWNS_BUFFER,
                        .named = {{"metatable", SC_STRONG, "table hash"}}},
    [SHAPE_C_CLOSURE] = {"c-closure", 255, .min_elements = 1},
    [SHAPE_LUA_CLOSURE] = {"lua-closure", CAPTURED_VARIABLES, .min_elements = CAPTURED_VARIABLES},
    /* Its variables still live in the frame of a suspended thread. */
    [SHAPE_OPEN_CLOSURE] = {"open-closure", CAPTURED_VARIABLES, .min_elements = CAPTURED_VARIABLES},
    [SHAPE_STACK] = {"stack", MOST_STACK_SLOTS, .flags = SC_UNPROTECTED},
    [SHAPE_COROUTINE] = {"coroutine", .flags = SC_COROUTINE},
    [SHAPE_STRING] = {"string", .flags = SC_PAYLOAD},
    [SHAPE_TEXT_CHUNK] = {.name = "text-chunk"},
    [SHAPE_BINARY_CHUNK] = {.name = "binary-chunk"},
    [SHAPE_WEAK_VALUES] = WEAK_TABLE("weak-values", MANY, "metatable-v"),
    [SHAPE_WEAK_HASH] = WEAK_TABLE("weak-hash", MANY, "metatable-v"),
    [SHAPE_WEAK_KEYS] = WEAK_TABLE("weak-keys", MOST_MEMBERS, "metatable-k"),
    [SHAPE_EPHEMERON] = {"ephemeron", .flags = SC_FINALIZABLE,
                         .named = {{"metatable", SC_STRONG, "metatable-k"},
                                   {"key", SC_EPHEMERON_KEY, NOT_STRINGS},
                                   {"value", SC_EPHEMERON_VALUE, NULL}}},
    [SHAPE_ALL_WEAK] = WEAK_TABLE("all-weak", MANY, "metatable-kv"),
    /* Tables with a __mode, which keep a weak table as weak as it was. */
    [SHAPE_METATABLE_V] = {.name = "metatable-v"},
    [SHAPE_METATABLE_K] = {.name = "metatable-k"},
    [SHAPE_METATABLE_KV] = {.name = "metatable-kv"},
};

const char *const shape_fields[] = {"a", "b", "c"};

/* ---- Allocation ---- */

static void push_sequence(lua_State *lua, int elements)
{
    lua_createtable(lua, elements, 0);
    for (int index = 1; index <= elements; index++) {
        lua_pushboolean(lua, false);
        lua_rawseti(lua, -2, index);
    }
}

static void push_userdata(lua_State *lua, const struct sc_allocation *allocation)
{
    struct userdata *userdata = lua_newuserdatauv(lua, sizeof *userdata + allocation->payload_bytes,
                                                  (int)allocation->elements);
    userdata->block = allocator.newest_userdata;
    sc_payload_fill(userdata->payload, allocation->payload_bytes, allocation->id);
}

/* The id comes first, so that no two strings are equal. A luaL_Buffer would not do for the text:
 * when its memory is refused, Lua gives up without collecting. */
static void push_string(lua_State *lua, const struct sc_allocation *allocation)
{
    static char *text; /* an error skips the end of this function, so the next call frees it */
    size_t length = sizeof allocation->id + allocation->payload_bytes;
    free(text);
    text = sc_buffer_new(length);
    memcpy(text, &allocation->id, sizeof allocation->id);
    sc_payload_fill(text + sizeof allocation->id, allocation->payload_bytes, allocation->id);
    lua_pushlstring(lua, text, length);
    free(text);
    text = NULL;
}

/* A C closure's function: it takes a slot and a value. */
static int replace_own_upvalue(lua_State *lua)
{
    lua_replace(lua, lua_upvalueindex((int)lua_tointeger(lua, 1) + 1));
    return 0;
}

static void push_c_closure(lua_State *lua, int upvalues)
{
    if (!lua_checkstack(lua, upvalues))
        raise_out_of_memory(lua);
    lua_settop(lua, lua_gettop(lua) + upvalues);
    lua_pushcclosure(lua, replace_own_upvalue, upvalues);
}

static int yield_arguments(lua_State *lua)
{
    return lua_yield(lua, lua_gettop(lua));
}

static void push_open_closure(lua_State *lua)
{
    lua_State *thread = lua_newthread(lua);
    root_push(thread, FIXTURE_OPEN_FRAME);
    lua_pushthread(thread);
    lua_pushcfunction(thread, yield_arguments);
    int results;
    int status = lua_resume(thread, NULL, 2, &results);
    lua_xmove(thread, lua, 1);
    if (status != LUA_YIELD)
        lua_error(lua);
}

static void push_stack(lua_State *lua, int elements)
{
    lua_State *thread = lua_newthread(lua);
    if (!lua_checkstack(thread, elements + 1))
        raise_out_of_memory(lua);
    lua_settop(thread, elements);
}

static void push_table(lua_State *lua, const struct sc_allocation *allocation)
{
    static const char *const modes[] = {"v", "k", "kv"};
    unsigned shape = allocation->shape;
    if (shape >= SHAPE_METATABLE_V) {
        metatable_push_new(lua, modes[shape - SHAPE_METATABLE_V]);
        return;
    }
    /* A hash part starts with no room, so that stores have to grow it. */
    lua_createtable(lua, shape == SHAPE_WEAK_VALUES ? (int)allocation->elements : 0, 0);
    if (shape >= SHAPE_WEAK_VALUES) {
        call_may_collect();
        lua_pushnil(lua);
        metatable_set(lua, lua_gettop(lua) - 1, shape);
    }
}

static void allocate(lua_State *lua, const void *request)
{
    const struct sc_allocation *allocation = request;
    switch (allocation->shape) {
    case SHAPE_TABLE:
        push_sequence(lua, (int)allocation->elements);
        break;
    case SHAPE_USERDATA:
        push_userdata(lua, allocation);
        break;
    case SHAPE_C_CLOSURE:
        push_c_closure(lua, (int)allocation->elements);
        break;
    case SHAPE_LUA_CLOSURE:
        root_push(lua, FIXTURE_NEW_CLOSURE);
        call_interruptibly(lua, 0, 1);
        break;
    case SHAPE_OPEN_CLOSURE:
        push_open_closure(lua);
        break;
    case SHAPE_STACK:
        push_stack(lua, (int)allocation->elements);
        break;
    case SHAPE_COROUTINE:
        lua_pushcfunction(lua_newthread(lua), stack_coroutine_body);
        break;
    case SHAPE_STRING:
        push_string(lua, allocation);
        break;
    case SHAPE_TEXT_CHUNK:
    case SHAPE_BINARY_CHUNK:
        chunk_push(lua, allocation->id, allocation->shape == SHAPE_BINARY_CHUNK);
        break;
    default:
        push_table(lua, allocation);
    }
    call_may_collect(); /* Lua's constructors end with a check */
    block_of(lua, -1)->id = allocation->id;
    root_pop(lua, allocation->to);
}

bool shape_allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    return call_fallible(allocate, allocation);
}

/* ---- Reading ---- */

void shape_push_key(lua_State *lua, unsigned shape, int32_t slot)
{
    if (shape == SHAPE_TABLE || shape == SHAPE_WEAK_VALUES)
        lua_pushinteger(lua, slot + 1);
    else if (shape == SHAPE_RECORD)
        lua_pushstring(lua, shape_fields[slot]);
    else
        lua_pushlightuserdata(lua, (void *)(intptr_t)slot);
}

bool shape_find_member(lua_State *lua, int table, int32_t slot)
{
    for (lua_pushnil(lua); lua_next(lua, table); lua_pop(lua, 1))
        if (lua_tointeger(lua, -1) >> slot & 1)
            return true;
    return false;
}

/* These two leave the slot's content on top of the stack, and return false if it has none. */
static bool push_element(lua_State *lua, int holder, unsigned shape, int32_t slot)
{
    switch (shape) {
    case SHAPE_RECORD:
        return lua_getfield(lua, holder, shape_fields[slot]) != LUA_TNIL;
    case SHAPE_KEYS:
    case SHAPE_WEAK_KEYS:
        if (!shape_find_member(lua, holder, slot))
            return false;
        lua_pop(lua, 1);
        return true;
    case SHAPE_USERDATA:
        return lua_getiuservalue(lua, holder, slot + 1) != LUA_TNIL;
    case SHAPE_C_CLOSURE:
    case SHAPE_LUA_CLOSURE:
    case SHAPE_OPEN_CLOSURE:
        return lua_getupvalue(lua, holder, slot + 1) != NULL;
    case SHAPE_STACK:
        lua_pushvalue(lua_tothread(lua, holder), slot + 1);
        lua_xmove(lua_tothread(lua, holder), lua, 1);
        return true;
    default:
        shape_push_key(lua, shape, slot);
        return lua_rawget(lua, holder) != LUA_TNIL;
    }
}

static bool push_named(lua_State *lua, int holder, int32_t slot)
{
    if (slot == SC_SELF)
        return true;
    if (slot == SLOT_METATABLE)
        return lua_getmetatable(lua, holder);
    lua_pushnil(lua);
    if (!lua_next(lua, holder))
        return false;
    lua_pop(lua, slot == SLOT_KEY ? 1 : 0);
    return true;
}

/* Only what the adapter itself writes for "empty" reads as that. */
static bool stands_for_empty(lua_State *lua, int32_t slot)
{
    if (slot != SLOT_METATABLE)
        return !lua_toboolean(lua, -1);
    for (int root = FIXTURE_STRONG_METATABLE; root <= FIXTURE_ALL_WEAK_METATABLE; root++)
        if (lua_topointer(lua, -1) == lua_topointer(root_thread, root + 1))
            return true;
    return false;
}

sc_id shape_load(void *context, const struct sc_load *load)
{
    (void)context;
    lua_State *lua = running_thread;
    root_push(lua, load->holder);
    int holder = lua_gettop(lua);
    bool is_there = load->slot < 0 ? push_named(lua, holder, load->slot)
                                   : push_element(lua, holder, load->shape, load->slot);
    sc_id id = is_there && !stands_for_empty(lua, load->slot) ? internals_id_on_top(lua) : 0;
    if (!id)
        lua_pushnil(lua);
    else if (id != UINT32_MAX && lua_isfunction(lua, -1) && block_of(lua, -1)->state == BLOCK_CHUNK)
        chunk_check(lua, id);
    root_pop(lua, load->to);
    lua_settop(lua, holder - 1);
    return id;
}

bool shape_payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    const struct userdata *userdata = lua_touserdata(root_thread, (int)reg + 1);
    const char *payload =
        userdata ? userdata->payload : lua_tostring(root_thread, (int)reg + 1) + sizeof id;
    size_t length = (userdata ? sizeof *userdata : sizeof id) + bytes;
    return lua_rawlen(root_thread, (int)reg + 1) == length &&
           sc_payload_matches(payload, bytes, id);
}
