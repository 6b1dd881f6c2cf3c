/* Lua's API tells neither an object's age nor the collector's phase, and has no store without a
 * barrier. This does those things in the places that layout.c has found. */
#include "layout.h"
#include "runtime.h"

#include <string.h>

static struct layout layout;
static const char *main_thread;

struct known_internals internals_known;

void internals_start(lua_State *lua)
{
    layout = layout_discover();
    main_thread = (const char *)lua;
    allocator.thread_offset = layout.thread;
    bool has_collector = layout.white && layout.state && layout.kind;
    internals_known = (struct known_internals){
        .collector = has_collector,
        .pacing =
            has_collector && (LUA_VERSION_NUM != 504 || (layout.major_base && layout.last_atomic)),
        .ages = layout.marked,
        .slots = layout.tag && layout.user_values.tag && layout.c_upvalues.tag,
        .string_table = layout.string_table_size,
    };
}

#define GLOBAL(type, field) (*(const type *)(main_thread + layout.field))

struct collector_view internals_view(void)
{
    if (!internals_known.collector)
        return (struct collector_view){.phase = SC_RAN_CYCLE_END};
    uint8_t state = GLOBAL(uint8_t, state);
    struct collector_view view = {
        .phase = state == STATE_PAUSE   ? SC_RAN_CYCLE_END
                 : state > STATE_ATOMIC ? SC_RAN_SWEEPING
                                        : SC_RAN_MARKING,
        .next_step = GLOBAL(uint8_t, kind) == KIND_GENERATIONAL ? SC_RAN_MINOR : SC_RAN_NOTHING,
        .white = GLOBAL(uint8_t, white),
    };
    /* After a major that freed little, each step is a major. */
    if (LUA_VERSION_NUM == 504 && internals_known.pacing) {
        view.next_step = GLOBAL(size_t, last_atomic) ? SC_RAN_MAJOR : view.next_step;
        view.major_base = GLOBAL(size_t, major_base);
    }
    return view;
}

size_t internals_string_table_bytes(void)
{
    return GLOBAL(uint32_t, string_table_size) * sizeof(void *);
}

static const void *object_on_top(lua_State *lua)
{
    const char *top = *(const char *const *)((const char *)lua + layout.top);
    return *(const void *const *)(top - layout.stack_stride);
}

sc_id internals_id_on_top(lua_State *lua)
{
    /* A userdata is not read to find its block, since it may be poison by now. */
    const struct block *block = layout.top && lua_type(lua, -1) == LUA_TUSERDATA
                                    ? (const struct block *)object_on_top(lua) - 1
                                    : block_of(lua, -1);
    return block && block->id && block->state < BLOCK_FREED ? block->id : UINT32_MAX;
}

static uint8_t *object_at(lua_State *lua, int index)
{
    if (lua_isthread(lua, index))
        return (uint8_t *)lua_tothread(lua, index);
    struct block *block = block_of(lua, index);
    return block ? (uint8_t *)(block + 1) : NULL;
}

/* Lua calls an object old after two minors, but the third still scans it, which would hide a
 * missing barrier. */
bool internals_is_old(lua_State *lua, int index)
{
    return (object_at(lua, index)[layout.marked] & AGE_MASK) >= AGE_OLD;
}

void internals_store_raw(lua_State *lua, int holder, int32_t slot, int value)
{
    struct slots slots = lua_isuserdata(lua, holder) ? layout.user_values : layout.c_upvalues;
    uint8_t *written = object_at(lua, holder) + slots.first + (size_t)slot * slots.stride;
    const uint8_t *object = object_at(lua, value);
    memcpy(written, &object, sizeof object);
    written[slots.tag] = object ? object[layout.tag] | TAG_COLLECTABLE : LUA_TNIL;
}
