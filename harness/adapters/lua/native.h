/* The benchmarks' view of Lua: an object is a table, with its number last, and bytes are a
 * userdata. A reference is the index of a slot on the main thread's stack. */
#include "runtime.h"

#include "workloads/handles.h"

typedef lua_State *sc_heap;

static inline sc_heap sc_heap_of(void *context)
{
    (void)context;
    return native_start();
}

static inline bool sc_heap_offers(sc_heap lua, struct sc_form form, enum sc_heap_feature feature)
{
    (void)lua, (void)form;
    return feature != SC_HEAP_RAW_STORES;
}

static inline sc_ref native_pop(sc_heap lua)
{
    sc_ref ref = sc_claim_handle();
    lua_replace(lua, (int)ref);
    return ref;
}

static inline sc_ref sc_heap_new(sc_heap lua, struct sc_form form, uint32_t number)
{
    lua_createtable(lua, (int)form.slots + form.is_numbered, 0);
    if (form.is_numbered) {
        lua_pushinteger(lua, number);
        lua_rawseti(lua, -2, form.slots + 1);
    }
    native_report_collections();
    return native_pop(lua);
}

static inline uint32_t sc_heap_number(sc_heap lua, sc_ref object, struct sc_form form)
{
    lua_rawgeti(lua, (int)object, form.slots + 1);
    uint32_t number = (uint32_t)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    return number;
}

static inline sc_ref sc_heap_new_bytes(sc_heap lua, uint32_t bytes, uint32_t number)
{
    sc_payload_fill(lua_newuserdatauv(lua, bytes, 0), bytes, number);
    native_report_collections();
    return native_pop(lua);
}

static inline bool sc_heap_bytes_intact(sc_heap lua, sc_ref object, uint32_t bytes, uint32_t number)
{
    return sc_payload_matches(lua_touserdata(lua, (int)object), bytes, number);
}

#define SC_NATIVE_BUFFERS

static inline sc_ref sc_heap_new_buffer(sc_heap lua, uint32_t bytes)
{
    lua_newuserdatauv(lua, bytes, 0);
    native_report_collections();
    return native_pop(lua);
}

static inline void *sc_heap_buffer_bytes(sc_heap lua, sc_ref buffer)
{
    return lua_touserdata(lua, (int)buffer);
}

static inline sc_ref sc_heap_get(sc_heap lua, sc_ref holder, struct sc_form form, uint32_t slot)
{
    (void)form;
    if (lua_rawgeti(lua, (int)holder, slot + 1) != LUA_TNIL)
        return native_pop(lua);
    lua_pop(lua, 1);
    return SC_NO_REF;
}

static inline void sc_heap_release(sc_heap lua, sc_ref object)
{
    if (object != SC_NO_REF) {
        lua_copy(lua, NATIVE_NIL, (int)object);
        sc_return_handle(object);
    }
}

static inline void sc_heap_set(sc_heap lua, sc_ref holder, struct sc_form form, uint32_t slot,
                               sc_ref value)
{
    (void)form;
    lua_pushvalue(lua, value == SC_NO_REF ? NATIVE_NIL : (int)value);
    lua_rawseti(lua, (int)holder, slot + 1);
}

#define sc_heap_init sc_heap_set
#define sc_heap_set_raw sc_heap_set /* not offered */

static inline void sc_heap_copy(sc_heap lua, sc_ref holder, struct sc_form form, sc_ref source,
                                uint32_t first, uint32_t count)
{
    (void)form;
    lua_pushvalue(lua, NATIVE_TABLE_MOVE);
    lua_pushvalue(lua, (int)source);
    lua_pushinteger(lua, first + 1);
    lua_pushinteger(lua, first + count);
    lua_pushinteger(lua, first + 1);
    lua_pushvalue(lua, (int)holder);
    lua_call(lua, 5, 0);
}
