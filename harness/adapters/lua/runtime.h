/* What the parts of the Lua adapter share. */
#pragma once

#include "adapters/support/common.h"

#include <lauxlib.h>
#include <lua.h>

/* ---- runtime.c: the threads and their roots ---- */

/* The registers are the first slots of a thread that never runs. These follow them. */
enum fixture {
    FIXTURE_STRONG_METATABLE = SC_REGISTERS,
    FIXTURE_WEAK_VALUES_METATABLE,
    FIXTURE_WEAK_KEYS_METATABLE,
    FIXTURE_ALL_WEAK_METATABLE,
    FIXTURE_GC_NAME, /* pushing a new string could take a step of collection */
    FIXTURE_PROXY,
    FIXTURE_GLOBALS, /* no script uses it, so it serves as the forwarder of paths.c */
    FIXTURE_REVIVED,
    FIXTURE_SET_INDEX, /* from here on, the functions of the script in main.c, in its order */
    FIXTURE_SET_CONSTANT,
    FIXTURE_NEW_CLOSURE,
    FIXTURE_OPEN_FRAME,
    FIXTURE_END
};

extern lua_State *root_thread;
extern lua_State *running_thread; /* every call works on its stack, above the holds */

static inline void root_push(lua_State *lua, unsigned root)
{
    lua_pushvalue(root_thread, (int)root + 1);
    lua_xmove(root_thread, lua, 1);
}

static inline void root_pop(lua_State *lua, unsigned root)
{
    lua_xmove(lua, root_thread, 1);
    lua_copy(root_thread, -1, (int)root + 1);
    lua_settop(root_thread, FIXTURE_END);
}

/* No call raises anything else on a sound heap, so that is a crash and not a harness error. */
__attribute__((noreturn)) int crash_on_error(lua_State *lua);

/* ---- blocks.c: the allocator ---- */

enum block_state {
    BLOCK_IN_USE,
    BLOCK_CHUNK, /* a function of chunks.c, which is in use too */
    BLOCK_TO_FINALIZE,
    BLOCK_TO_REVIVE,
    BLOCK_FREED,
    BLOCK_POISONED
};

/* Precedes each of Lua's allocations. */
struct block {
    sc_id id; /* 0 unless it is one of the program's objects */
    uint32_t state : 3, poisoned_bytes : 29;
    union {
        void *buffer;       /* while in use */
        struct block *next; /* in quarantine */
    };
};

/* The start of a userdata's memory. */
struct userdata {
    struct block *block;
    char payload[];
};

struct allocator {
    size_t bytes, empty_bytes, limit;
    unsigned countdown; /* to the injected failure */
    unsigned refusals;  /* in this call */
    bool may_refuse;    /* only calls that can report a failure get one */
    bool spares_freed;  /* freed blocks stay as they were */
    struct block *newest_userdata;
    size_t thread_offset; /* of a lua_State in its memory */
};
extern struct allocator allocator;

void *block_reallocate(void *unused, void *memory, size_t old_size, size_t new_size);
/* For native benchmarks: the C library's own, with no header. */
void *block_reallocate_bare(void *unused, void *memory, size_t old_size, size_t new_size);
void block_check_spared(void); /* crashes if one was freed twice under `spares_freed` */
struct block *block_of(lua_State *lua, int index); /* NULL if the value is not an object */

/* ---- internals.c: all that is read from Lua's private structures ---- */

struct collector_view {
    enum sc_collection phase;     /* SC_RAN_MARKING, SC_RAN_SWEEPING or SC_RAN_CYCLE_END */
    enum sc_collection next_step; /* SC_RAN_MINOR, SC_RAN_MAJOR, or nothing if incremental */
    uint8_t white;                /* flips when marking ends */
    size_t major_base;            /* changes when a step that was to be a minor is a major */
};

/* Which of them were found in this Lua. */
extern struct known_internals {
    bool collector, pacing, ages, slots, string_table;
} internals_known;

void internals_start(lua_State *lua);
struct collector_view internals_view(void);
size_t internals_string_table_bytes(void);
/* Never 0: for a freed block, or a value that is not the program's, an id that no object has. */
sc_id internals_id_on_top(lua_State *lua);
bool internals_is_old(lua_State *lua, int index);
void internals_store_raw(lua_State *lua, int holder, int32_t slot, int value);

/* ---- chunks.c ---- */

void chunk_start(lua_State *lua);
void chunk_push(lua_State *lua, sc_id id, bool is_binary);
void chunk_check(lua_State *lua, sc_id id); /* crashes if the one on top has lost a part */

/* ---- shapes.c ---- */

enum shape {
    SHAPE_TABLE,
    SHAPE_HASH,
    SHAPE_RECORD,
    SHAPE_KEYS,
    SHAPE_USERDATA,
    SHAPE_C_CLOSURE,
    SHAPE_LUA_CLOSURE,
    SHAPE_OPEN_CLOSURE,
    SHAPE_STACK,
    SHAPE_COROUTINE,
    SHAPE_STRING,
    SHAPE_TEXT_CHUNK,
    SHAPE_BINARY_CHUNK,
    SHAPE_WEAK_VALUES,
    SHAPE_WEAK_HASH,
    SHAPE_WEAK_KEYS,
    SHAPE_EPHEMERON,
    SHAPE_ALL_WEAK,
    SHAPE_METATABLE_V,
    SHAPE_METATABLE_K,
    SHAPE_METATABLE_KV,
    SHAPE_COUNT
};

enum { SLOT_METATABLE = SC_NAMED_SLOT(0), SLOT_KEY = SC_NAMED_SLOT(1) };
enum { CAPTURED_VARIABLES = 3 }; /* of a Lua closure; an open one's thread is the next upvalue */

extern const struct sc_shape shape_list[];
extern const char *const shape_fields[]; /* a record's keys */

bool shape_allocate(void *context, const struct sc_allocation *allocation);
sc_id shape_load(void *context, const struct sc_load *load);
bool shape_payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes);
void shape_push_key(lua_State *lua, unsigned shape, int32_t slot);
/* Pushes the key that stands for an element, and its set of slots. False, with neither, if none. */
bool shape_find_member(lua_State *lua, int table, int32_t slot);

/* ---- paths.c ---- */

void path_start(struct sc_adapter *adapter);

/* ---- metatables.c: weakness and finalizers ---- */

extern size_t finalizers_pending;

void metatable_push_new(lua_State *lua, const char *mode);
/* Pops a metatable and gives it to the object. For nil, it gets the one that its shape needs. */
void metatable_set(lua_State *lua, int object, unsigned shape);
void finalizer_add(void *context, unsigned reg, sc_id id, bool revive);
sc_id finalizer_take_revived(void *context, unsigned to);

/* ---- stacks.c ---- */

int stack_coroutine_body(lua_State *lua);
void stack_hold(void *context, const struct sc_hold *hold);
void stack_release(void *context, unsigned to);
void stack_resume(void *context, unsigned reg);

/* ---- collection.c ---- */

extern bool collection_is_automatic;

void collection_start(struct sc_adapter *adapter);
/* Tells the harness what the collector has done of its own accord since that view. */
void collection_report_since(const struct collector_view *before);

/* ---- calls.c ---- */

/* Runs work that may collect or run out of memory. Returns false in the latter case. */
bool call_fallible(void (*work)(lua_State *lua, const void *request), const void *request);
void raise_out_of_memory(lua_State *lua);
/* For such work to call wherever Lua, or a function that Lua calls back, could collect. */
void call_may_collect(void);
/* Calls a Lua function, which could collect before each of its instructions, as a hook may. */
void call_interruptibly(lua_State *lua, int arguments, int results);

/* ---- native.c ---- */

/* The main thread's slots below these two are for references. */
enum { NATIVE_TABLE_MOVE = 64, NATIVE_NIL };

lua_State *native_start(void);
void native_report_collections(void);
