/* Metatables. One is the program's object like any other, yet it also decides whether its owner is
 * weak and whether it is finalized. */
#include "runtime.h"

size_t finalizers_pending;

void metatable_push_new(lua_State *lua, const char *mode)
{
    lua_createtable(lua, 0, 2);
    if (mode) {
        lua_pushstring(lua, mode);
        lua_setfield(lua, -2, "__mode");
    }
}

static int finalize(lua_State *lua)
{
    struct block *block = block_of(lua, 1);
    sc_finalized(block->id);
    if (block->state == BLOCK_TO_REVIVE) {
        root_push(lua, FIXTURE_REVIVED);
        lua_pushvalue(lua, 1);
        lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
    }
    block->state = BLOCK_IN_USE;
    finalizers_pending--;
    return 0;
}

/* Neither value is collectable, so no barrier runs. */
static void set_gc_field(lua_State *lua, bool is_present)
{
    root_push(lua, FIXTURE_GC_NAME);
    if (is_present)
        lua_pushcfunction(lua, finalize);
    else
        lua_pushnil(lua);
    lua_rawset(lua, -3);
}

static enum fixture default_for(unsigned shape)
{
    switch (shape) {
    case SHAPE_WEAK_VALUES:
    case SHAPE_WEAK_HASH:
        return FIXTURE_WEAK_VALUES_METATABLE;
    case SHAPE_WEAK_KEYS:
    case SHAPE_EPHEMERON:
        return FIXTURE_WEAK_KEYS_METATABLE;
    case SHAPE_ALL_WEAK:
        return FIXTURE_ALL_WEAK_METATABLE;
    default:
        return FIXTURE_STRONG_METATABLE;
    }
}

/* Lua marks an object for finalization if __gc is there when the metatable is set, and looks it up
 * again to call it. So a shared metatable keeps the field, but hides it from other objects. */
static void set_with_own_finalizer(lua_State *lua, int object, bool is_finalized)
{
    root_push(lua, FIXTURE_GC_NAME);
    bool has_field = lua_rawget(lua, -2) != LUA_TNIL;
    lua_pop(lua, 1);
    if (has_field != is_finalized)
        set_gc_field(lua, is_finalized);
    lua_pushvalue(lua, -1);
    lua_setmetatable(lua, object);
    if (has_field && !is_finalized)
        set_gc_field(lua, true);
    lua_pop(lua, 1);
}

void metatable_set(lua_State *lua, int object, unsigned shape)
{
    bool is_finalized = block_of(lua, object)->state != BLOCK_IN_USE;
    if (lua_isnil(lua, -1)) {
        if (!is_finalized && default_for(shape) == FIXTURE_STRONG_METATABLE) {
            lua_setmetatable(lua, object);
            return;
        }
        lua_pop(lua, 1);
        root_push(lua, default_for(shape));
    }
    set_with_own_finalizer(lua, object, is_finalized);
}

void finalizer_add(void *context, unsigned reg, sc_id id, bool revive)
{
    (void)context, (void)id;
    lua_State *lua = running_thread;
    root_push(lua, reg);
    int object = lua_gettop(lua);
    block_of(lua, object)->state = revive ? BLOCK_TO_REVIVE : BLOCK_TO_FINALIZE;
    finalizers_pending++;
    if (!lua_getmetatable(lua, object))
        root_push(lua, FIXTURE_STRONG_METATABLE);
    set_with_own_finalizer(lua, object, true);
    lua_pop(lua, 1);
}

sc_id finalizer_take_revived(void *context, unsigned to)
{
    (void)context;
    lua_State *lua = running_thread;
    root_push(lua, FIXTURE_REVIVED);
    lua_Integer last = (lua_Integer)lua_rawlen(lua, -1);
    sc_id id = 0;
    if (last) {
        lua_rawgeti(lua, -1, last);
        id = internals_id_on_top(lua);
        root_pop(lua, to);
        lua_pushnil(lua);
        lua_rawseti(lua, -2, last);
    }
    lua_pop(lua, 1);
    return id;
}
