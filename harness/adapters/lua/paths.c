/* The ways to write a reference. */
#include "runtime.h"

#include <lualib.h>

/* A store in progress. The value is on top of the stack, with the holder below it. */
struct writing {
    lua_State *lua;
    const struct sc_store *store;
    int holder, value;
    int index; /* the slot, counted from 1 */
};

static lua_CFunction table_insert, table_remove, table_move;
static bool is_holder_in_proxy;
static unsigned forwarded_register;

/* ---- Tables ---- */

static void push_key_and_value(const struct writing *w)
{
    shape_push_key(w->lua, w->store->shape, w->store->slot);
    lua_pushvalue(w->lua, w->value);
}

static void by_settable(const struct writing *w)
{
    push_key_and_value(w);
    lua_settable(w->lua, w->holder);
}

static void by_rawset(const struct writing *w)
{
    push_key_and_value(w);
    lua_rawset(w->lua, w->holder);
}

static void by_seti(const struct writing *w)
{
    lua_seti(w->lua, w->holder, w->index);
}

static void by_rawseti(const struct writing *w)
{
    lua_rawseti(w->lua, w->holder, w->index);
}

static void by_rawsetp(const struct writing *w)
{
    lua_rawsetp(w->lua, w->holder, (void *)(intptr_t)w->store->slot);
}

static void by_setfield(const struct writing *w)
{
    lua_setfield(w->lua, w->holder, shape_fields[w->store->slot]);
}

static void call_with_key(const struct writing *w, enum fixture function)
{
    root_push(w->lua, function);
    lua_pushvalue(w->lua, w->holder);
    push_key_and_value(w);
    lua_call(w->lua, 3, 0);
}

static void by_index_opcode(const struct writing *w)
{
    call_with_key(w, FIXTURE_SET_INDEX);
}

/* The script has an instruction for index 1 and for each field. */
static void by_constant_opcode(const struct writing *w)
{
    call_with_key(w, FIXTURE_SET_CONSTANT);
}

/* The proxy is its own weak metatable, and its __newindex is the holder. For the length of the
 * store the holder leaves its register, so only Lua itself can keep it from an emergency
 * collection. With a finalizer pending, a loss could pass for a resurrection, so it stays. */
static void by_weak_proxy(const struct writing *w)
{
    root_push(w->lua, FIXTURE_PROXY);
    push_key_and_value(w);
    lua_pushvalue(w->lua, w->holder);
    lua_setfield(w->lua, -4, "__newindex");
    if (!finalizers_pending) {
        lua_pushnil(w->lua);
        lua_copy(w->lua, -1, w->holder);
        root_pop(w->lua, w->store->holder);
    }
    /* If Lua frees the holder and goes on writing, the loss is a clearer report than a crash. */
    is_holder_in_proxy = allocator.spares_freed = true;
    lua_settable(w->lua, -3);
}

static void take_back_from_proxy(lua_State *lua, unsigned reg)
{
    is_holder_in_proxy = allocator.spares_freed = false;
    root_push(lua, FIXTURE_PROXY);
    lua_getfield(lua, -1, "__newindex");
    if (internals_id_on_top(lua) != UINT32_MAX) /* no loss of the holder will be reported */
        block_check_spared();
    root_pop(lua, reg);
    lua_pushboolean(lua, false);
    lua_setfield(lua, -2, "__newindex");
    lua_pop(lua, 1);
}

static void by_setmetatable(const struct writing *w)
{
    metatable_set(w->lua, w->holder, w->store->shape);
}

/* A constructor's table may be old by the time that its elements have been computed. To get one of
 * any age there, this puts the holder in place of the new table, as debug.setlocal can. */
static int swap_holder_in(lua_State *lua)
{
    enum { NEW_TABLE = 5 }; /* after the parameters of the script's function */
    lua_Debug frame;
    lua_getstack(lua, 1, &frame);
    lua_pushvalue(lua, 1);
    if (!lua_setlocal(lua, &frame, NEW_TABLE))
        sc_fatal("cannot reach the table in a constructor");
    call_may_collect();
    return 1;
}

static void by_constructor(const struct writing *w)
{
    root_push(w->lua, FIXTURE_SET_CONSTANT);
    lua_pushvalue(w->lua, w->holder);
    push_key_and_value(w);
    lua_pushcfunction(w->lua, swap_holder_in);
    lua_call(w->lua, 4, 0);
}

/* ---- The table library ---- */

static void by_table_insert(const struct writing *w)
{
    lua_pushcfunction(w->lua, table_insert);
    lua_pushvalue(w->lua, w->holder);
    push_key_and_value(w);
    lua_call(w->lua, 3, 0);
}

static void by_table_remove(const struct writing *w)
{
    lua_pushcfunction(w->lua, table_remove);
    lua_pushvalue(w->lua, w->holder);
    lua_pushinteger(w->lua, w->index);
    lua_call(w->lua, 2, 0);
}

static void by_table_move(const struct writing *w)
{
    lua_pushcfunction(w->lua, table_move);
    root_push(w->lua, w->store->source);
    if (lua_topointer(w->lua, -1) == lua_topointer(root_thread, (int)w->store->holder + 1))
        lua_copy(w->lua, w->holder, -1); /* it looks for an overlap only in one and the same */
    lua_pushinteger(w->lua, w->store->from + 1);
    lua_pushinteger(w->lua, w->store->from + w->store->count);
    lua_pushinteger(w->lua, w->index);
    lua_pushvalue(w->lua, w->holder);
    lua_call(w->lua, 5, 0);
}

/* Takes back what a table.move added before memory ran out. */
static void truncate_holder(lua_State *lua, const struct sc_store *store)
{
    root_push(lua, store->holder);
    for (lua_Integer index = (lua_Integer)lua_rawlen(lua, -1); index > (lua_Integer)store->size;
         index--) {
        lua_pushnil(lua);
        lua_rawseti(lua, -2, index);
    }
    lua_pop(lua, 1);
}

/* ---- The forwarder, whose metamethods reach the holder. Each is a point of collection, in the
 * middle of the instruction or the library function that called it. ---- */

static void put_holder_first(lua_State *lua)
{
    call_may_collect();
    root_push(lua, forwarded_register);
    lua_replace(lua, 1);
}

static int forward_index(lua_State *lua)
{
    put_holder_first(lua);
    lua_gettable(lua, 1);
    return 1;
}

static int forward_newindex(lua_State *lua)
{
    put_holder_first(lua);
    lua_settable(lua, 1);
    allocator.may_refuse = false; /* a store that has begun cannot report that nothing changed */
    return 0;
}

static int forward_len(lua_State *lua)
{
    put_holder_first(lua);
    lua_len(lua, 1);
    return 1;
}

static void make_forwarder(lua_State *lua)
{
    static const luaL_Reg metamethods[] = {
        {"__index", forward_index}, {"__newindex", forward_newindex}, {"__len", forward_len}, {0}};
    root_push(lua, FIXTURE_GLOBALS);
    luaL_setfuncs(lua, metamethods, 0);
    lua_pushvalue(lua, -1);
    lua_setmetatable(lua, -2);
    lua_pop(lua, 1);
}

/* ---- Objects as keys. The new key goes in first, since only that can fail. ---- */

static void set_slots_of_key(const struct writing *w, int key, lua_Integer slots)
{
    lua_pushvalue(w->lua, key);
    if (slots)
        lua_pushinteger(w->lua, slots);
    else
        lua_pushnil(w->lua);
    lua_settable(w->lua, w->holder);
}

static void by_new_key(const struct writing *w)
{
    lua_Integer bit = (lua_Integer)1 << w->store->slot;
    int old_key = shape_find_member(w->lua, w->holder, w->store->slot) ? w->value + 1 : 0;
    if (old_key && lua_rawequal(w->lua, old_key, w->value))
        return;
    if (!lua_isnil(w->lua, w->value)) {
        lua_pushvalue(w->lua, w->value);
        lua_rawget(w->lua, w->holder);
        set_slots_of_key(w, w->value, lua_tointeger(w->lua, -1) | bit);
    }
    if (old_key)
        set_slots_of_key(w, old_key, lua_tointeger(w->lua, old_key + 1) & ~bit);
}

static void set_pair(const struct writing *w, void (*set)(lua_State *lua, int table))
{
    lua_pushnil(w->lua);
    int old_key = lua_next(w->lua, w->holder) ? w->value + 1 : 0;
    root_push(w->lua, w->store->source);
    bool is_replaced = old_key && !lua_rawequal(w->lua, old_key, -1);
    lua_pushvalue(w->lua, w->value);
    set(w->lua, w->holder);
    if (is_replaced)
        set_slots_of_key(w, old_key, 0);
}

static void by_pair_settable(const struct writing *w)
{
    set_pair(w, lua_settable);
}

static void by_pair_rawset(const struct writing *w)
{
    set_pair(w, lua_rawset);
}

/* ---- Userdata and closures ---- */

static void by_setiuservalue(const struct writing *w)
{
    lua_setiuservalue(w->lua, w->holder, w->index);
}

static void by_setupvalue(const struct writing *w)
{
    lua_setupvalue(w->lua, w->holder, w->index);
}

static void by_calling_it(const struct writing *w)
{
    lua_pushinteger(w->lua, w->store->slot);
    lua_insert(w->lua, w->value);
    lua_call(w->lua, 2, 0);
}

static void by_upvaluejoin(const struct writing *w)
{
    root_push(w->lua, FIXTURE_NEW_CLOSURE);
    lua_pushvalue(w->lua, w->value);
    call_interruptibly(w->lua, 1, 1);
    lua_upvaluejoin(w->lua, w->holder, w->index, -1, 1);
}

/* Writes the variable in its frame, which takes no barrier. Returns the frame's thread, or NULL if
 * the closure has let go of it. */
static lua_State *set_local(const struct writing *w)
{
    lua_getupvalue(w->lua, w->holder, CAPTURED_VARIABLES + 1);
    lua_State *thread = lua_tothread(w->lua, -1);
    lua_pushvalue(w->lua, w->value);
    lua_Debug frame;
    if (!thread || !lua_getstack(thread, 1, &frame)) {
        by_setupvalue(w);
        return NULL;
    }
    enum { PARAMETERS = 2 };
    lua_xmove(w->lua, thread, 1);
    lua_setlocal(thread, &frame, PARAMETERS + w->index);
    return thread;
}

static void by_setlocal(const struct writing *w)
{
    set_local(w);
}

/* The variables stay open in a thread that is garbage. */
static void by_setlocal_and_abandon(const struct writing *w)
{
    set_local(w);
    lua_pushnil(w->lua);
    lua_setupvalue(w->lua, w->holder, CAPTURED_VARIABLES + 1);
}

static void by_setlocal_and_return(const struct writing *w)
{
    lua_State *thread = set_local(w);
    int results;
    if (thread && lua_resume(thread, NULL, 0, &results) != LUA_OK)
        crash_on_error(thread);
}

static void by_raw_write(const struct writing *w)
{
    internals_store_raw(w->lua, w->holder, w->store->slot, w->value);
}

/* ---- A thread's stack. It always has room for one more value. ---- */

static lua_State *stack_with_room(const struct writing *w, int growth)
{
    lua_State *thread = lua_tothread(w->lua, w->holder);
    if (growth > 0 && !lua_checkstack(thread, growth + 1))
        raise_out_of_memory(w->lua);
    return thread;
}

static void by_replace(const struct writing *w)
{
    lua_State *thread = stack_with_room(w, 0);
    lua_xmove(w->lua, thread, 1);
    lua_replace(thread, w->index);
}

static void by_insert(const struct writing *w)
{
    lua_State *thread = stack_with_room(w, 1);
    lua_xmove(w->lua, thread, 1);
    lua_insert(thread, w->index);
}

static void by_remove(const struct writing *w)
{
    lua_State *thread = stack_with_room(w, 0);
    lua_remove(thread, w->index);
}

static void by_settop(const struct writing *w)
{
    int size = (int)w->store->count;
    lua_settop(stack_with_room(w, size - (int)w->store->size), size);
}

/* ---- The list ---- */

#define ARRAYS "table weak-values"
#define HASHES "hash weak-hash all-weak"
#define TABLES ARRAYS " record " HASHES
#define CLOSURES "c-closure lua-closure open-closure"

struct way {
    struct sc_path path;
    void (*write)(const struct writing *w);
    bool is_forwarded;
};

/* path_start() takes out those that this Lua cannot have. */
static struct way ways[] = {
    {{"lua_rawseti", SC_SET, .shapes = ARRAYS}, .write = by_rawseti},
    {{"lua_seti", SC_SET, .shapes = ARRAYS}, .write = by_seti},
    {{"lua_rawsetp", SC_SET, .shapes = HASHES}, .write = by_rawsetp},
    {{"lua_setfield", SC_SET, .shapes = "record"}, .write = by_setfield},
    {{"lua_settable", SC_SET, .shapes = TABLES}, .write = by_settable},
    {{"lua_rawset", SC_SET, .shapes = TABLES}, .write = by_rawset},
    {{"op_settable", SC_SET, .shapes = TABLES}, .write = by_index_opcode},
    {{"op_seti", SC_SET, .shapes = ARRAYS, .flags = SC_AT_FRONT}, .write = by_constant_opcode},
    {{"op_setfield", SC_SET, .shapes = "record"}, .write = by_constant_opcode},
    {{"op_setlist", SC_SET, .shapes = "table", .flags = SC_AT_FRONT}, .write = by_constructor},
    {{"newindex", SC_SET, .shapes = "table record weak-hash"},
     .write = by_index_opcode,
     .is_forwarded = true},
    {{"weak-proxy", SC_SET, .shapes = "table hash record"}, .write = by_weak_proxy},
    {{"lua_rawseti.append", SC_APPEND, .shapes = ARRAYS}, .write = by_rawseti},
    {{"op_settable.append", SC_APPEND, .shapes = ARRAYS " " HASHES}, .write = by_index_opcode},
    {{"weak-proxy.append", SC_APPEND, .shapes = "table hash"}, .write = by_weak_proxy},
    {{"table.insert", SC_INSERT, .shapes = "table"}, .write = by_table_insert},
    {{"table.remove", SC_REMOVE, .shapes = "table"}, .write = by_table_remove},
    {{"table.move", SC_COPY, .shapes = "table"}, .write = by_table_move},
    {{"table.move.concat", SC_CONCAT, .shapes = "table"}, .write = by_table_move},
    {{"table.insert.forwarded", SC_INSERT, .shapes = "table"},
     .write = by_table_insert,
     .is_forwarded = true},
    {{"table.remove.forwarded", SC_REMOVE, .shapes = "table"},
     .write = by_table_remove,
     .is_forwarded = true},
    {{"table.move.forwarded", SC_COPY, .shapes = "table"},
     .write = by_table_move,
     .is_forwarded = true},
    /* One function. The names let a known failure single out a shape. */
    {{"lua_setmetatable", SC_SET, ARRAYS " hash record keys weak-hash weak-keys ephemeron",
      .slot = "metatable"},
     .write = by_setmetatable},
    {{"lua_setmetatable.all-weak", SC_SET, "all-weak", .slot = "metatable"},
     .write = by_setmetatable},
    {{"lua_setmetatable.userdata", SC_SET, "userdata", .slot = "metatable"},
     .write = by_setmetatable},
    {{"new-key", SC_SET, .shapes = "keys weak-keys"}, .write = by_new_key},
    {{"lua_settable.pair", SC_PAIR, .slot = "key"}, .write = by_pair_settable},
    {{"lua_rawset.pair", SC_PAIR, .slot = "key"}, .write = by_pair_rawset},
    {{"lua_setiuservalue", SC_SET, .shapes = "userdata"}, .write = by_setiuservalue},
    {{"lua_setupvalue", SC_SET, .shapes = CLOSURES}, .write = by_setupvalue},
    {{"lua_replace.upvalue", SC_SET, .shapes = "c-closure"}, .write = by_calling_it},
    {{"op_setupval", SC_SET, .shapes = "lua-closure open-closure"}, .write = by_calling_it},
    {{"lua_upvaluejoin", SC_SET, .shapes = "lua-closure"}, .write = by_upvaluejoin},
    {{"lua_setlocal", SC_SET, .shapes = "open-closure"}, .write = by_setlocal},
    {{"lua_setlocal.abandon", SC_SET, .shapes = "open-closure"}, .write = by_setlocal_and_abandon},
    {{"lua_setlocal.return", SC_SET, .shapes = "open-closure"}, .write = by_setlocal_and_return},
    {{"lua_replace", SC_SET, .shapes = "stack"}, .write = by_replace},
    {{"lua_xmove", SC_APPEND, .shapes = "stack"}, .write = by_insert},
    {{"lua_insert", SC_INSERT, .shapes = "stack"}, .write = by_insert},
    {{"lua_remove", SC_REMOVE, .shapes = "stack"}, .write = by_remove},
    {{"lua_settop", SC_RESIZE, .shapes = "stack"}, .write = by_settop},
    {{"raw", SC_SET, .shapes = "userdata c-closure", .flags = SC_NO_BARRIER},
     .write = by_raw_write},
    {{"raw.stack", SC_SET, .shapes = "stack", .flags = SC_NO_BARRIER}, .write = by_replace},
};

static void write_reference(lua_State *lua, const void *request)
{
    const struct sc_store *store = request;
    int holder = lua_gettop(lua) + 1;
    forwarded_register = store->holder;
    root_push(lua, ways[store->path].is_forwarded ? FIXTURE_GLOBALS : store->holder);
    root_push(lua, store->value);
    bool needs_false = store->shape == (store->slot < 0 ? SHAPE_EPHEMERON : SHAPE_TABLE);
    if (needs_false && store->slot != SLOT_METATABLE && lua_isnil(lua, -1)) {
        lua_pop(lua, 1);
        lua_pushboolean(lua, false);
    }
    ways[store->path].write(&(struct writing){lua, store, holder, holder + 1, store->slot + 1});
}

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    bool is_done = call_fallible(write_reference, store);
    if (is_holder_in_proxy)
        take_back_from_proxy(running_thread, store->holder);
    if (!is_done && ways[store->path].path.effect == SC_CONCAT)
        truncate_holder(running_thread, store);
    return is_done;
}

static lua_CFunction function_in_table(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    lua_CFunction function = lua_tocfunction(lua, -1);
    lua_pop(lua, 1);
    return function;
}

void path_start(struct sc_adapter *adapter)
{
    lua_State *lua = running_thread;
    lua_pushcfunction(lua, luaopen_table);
    lua_call(lua, 0, 1);
    table_insert = function_in_table(lua, "insert");
    table_remove = function_in_table(lua, "remove");
    table_move = function_in_table(lua, "move");
    lua_pop(lua, 1);
    make_forwarder(lua);
    size_t offered = 0;
    for (size_t i = 0; i < SC_COUNT(ways); i++)
        if (internals_known.slots || ways[i].write != by_raw_write)
            ways[offered++] = ways[i];
    while (offered < SC_COUNT(ways))
        ways[offered++].path.name = NULL;
    adapter->paths = SC_PATHS_OF(ways);
    adapter->store = store;
}
