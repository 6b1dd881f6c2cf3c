/* Lua's API tells neither an object's age nor the collector's phase, and has no store without a
 * barrier. These layouts are those of lobject.h and lstate.h, and are checked at start-up. */
#include "runtime.h"

#if LUA_VERSION_NUM != 504 && LUA_VERSION_NUM != 505
#error "The Lua adapter knows Lua 5.4 and 5.5"
#endif

enum { AGE_MASK = 7, AGE_OLD = 4, TAG_COLLECTABLE = 1 << 6 };
enum { STATE_ATOMIC = 2, STATE_PAUSE = 8, KIND_GENERATIONAL = 1 };
enum { USER_VALUES_OFFSET = 40, C_UPVALUES_OFFSET = 32 };

struct object_header {
    void *next;
    uint8_t tag, marked;
};

struct tagged_value {
    const void *object;
    uint8_t tag;
};

struct global_state {
    void *allocate, *allocator_data;
    size_t total_bytes, debt;
    size_t estimate, last_atomic; /* other counters in 5.5 */
    void *string_table;
    int strings, string_table_size;
    struct tagged_value registry, nil;
    unsigned seed;
#if LUA_VERSION_NUM == 505
    uint8_t parameters[LUA_GCPN];
#endif
    uint8_t white, state, kind;
};

struct thread {
    struct object_header header;
    const struct tagged_value *top;
    const struct global_state *global;
};

static const struct global_state *global_state(void)
{
    return ((const struct thread *)root_thread)->global;
}

struct collector_view internals_view(void)
{
    const struct global_state *global = global_state();
    struct collector_view view = {
        .phase = global->state == STATE_PAUSE   ? SC_RAN_CYCLE_END
                 : global->state > STATE_ATOMIC ? SC_RAN_SWEEPING
                                                : SC_RAN_MARKING,
        .next_step = global->kind == KIND_GENERATIONAL ? SC_RAN_MINOR : SC_RAN_NOTHING,
        .white = global->white,
    };
    if (LUA_VERSION_NUM == 504) { /* after a major that freed little, each step is a major */
        view.next_step = global->last_atomic ? SC_RAN_MAJOR : view.next_step;
        view.major_base = global->estimate;
    }
    return view;
}

size_t internals_string_table_bytes(void)
{
    return (size_t)global_state()->string_table_size * sizeof(void *);
}

static const void *object_on_top(lua_State *lua)
{
    return ((const struct thread *)lua)->top[-1].object;
}

sc_id internals_id_on_top(lua_State *lua)
{
    /* A userdata is not read to find its block, since it may be poison by now. */
    const struct block *block = lua_type(lua, -1) == LUA_TUSERDATA
                                    ? (const struct block *)object_on_top(lua) - 1
                                    : block_of(lua, -1);
    return block && block->id && block->state < BLOCK_FREED ? block->id : UINT32_MAX;
}

static struct object_header *header_of(lua_State *lua, int index)
{
    struct block *block = block_of(lua, index);
    if (lua_isthread(lua, index))
        return (struct object_header *)lua_tothread(lua, index);
    return block ? (struct object_header *)(block + 1) : NULL;
}

/* Lua calls an object old after two minors, but the third still scans it, which would hide a
 * missing barrier. */
bool internals_is_old(lua_State *lua, int index)
{
    return (header_of(lua, index)->marked & AGE_MASK) >= AGE_OLD;
}

static struct tagged_value *slots_of(lua_State *lua, int holder)
{
    size_t offset = lua_isuserdata(lua, holder) ? USER_VALUES_OFFSET : C_UPVALUES_OFFSET;
    return (struct tagged_value *)((char *)header_of(lua, holder) + offset);
}

void internals_store_raw(lua_State *lua, int holder, int32_t slot, int value)
{
    const struct object_header *object = header_of(lua, value);
    struct tagged_value *written = &slots_of(lua, holder)[slot];
    written->object = object;
    written->tag = object ? object->tag | TAG_COLLECTABLE : LUA_TNIL;
}

static bool holds_table(lua_State *lua, int holder, const void *table)
{
    const struct tagged_value *slot = slots_of(lua, holder);
    return slot->object == table && slot->tag == (LUA_TTABLE | TAG_COLLECTABLE);
}

/* Runs on a new state, which is incremental. */
void internals_check(lua_State *lua)
{
    const void *registry = lua_topointer(lua, LUA_REGISTRYINDEX);
    struct userdata *userdata = lua_newuserdatauv(lua, sizeof *userdata, 1);
    userdata->block = allocator.newest_userdata;
    lua_pushvalue(lua, LUA_REGISTRYINDEX);
    lua_setiuservalue(lua, -2, 1);
    lua_pushvalue(lua, LUA_REGISTRYINDEX);
    lua_pushcclosure(lua, crash_on_error, 1); /* it is never called */
    lua_gc(lua, LUA_GCCOLLECT);
    bool is_known = holds_table(lua, -2, registry) && holds_table(lua, -1, registry) &&
                    global_state()->registry.object == registry &&
                    object_on_top(lua) == lua_topointer(lua, -1) &&
                    internals_view().phase == SC_RAN_CYCLE_END && !internals_is_old(lua, -1);
    lua_gc(lua, LUA_GCGEN, 0, 0);
    if (!is_known || internals_view().next_step != SC_RAN_MINOR || !internals_is_old(lua, -1))
        sc_fatal("this Lua's private structures are not laid out as " __FILE__ " expects");
    lua_pop(lua, 2);
}
