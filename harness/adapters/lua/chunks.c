/* Functions that come from the compiler, or from a binary chunk. Their prototypes, names and
 * constants have barriers of their own, which matter when a collection runs in the middle of the
 * load. A program cannot hold those parts, so they are checked by dumping the function. */
#include "runtime.h"

#include <string.h>

/* Each chunk has its id in place of these letters, so that all its strings are new. */
#define MARK "XXXXXXXX"
enum { MARK_BYTES = sizeof MARK - 1, MOST_BYTES = 512, MOST_MARKS = 12, PIECES = 5 };

struct chunk {
    char bytes[MOST_BYTES];
    size_t length, mark_count, marks[MOST_MARKS];
};

/* Each kind of part comes late enough for the function to be old by then. */
#define SOURCE                                                                                     \
    "do end do end do end "                                                                        \
    "local a" MARK ", b" MARK " = 'c" MARK "' "                                                    \
    "return function() return b" MARK ", 'd" MARK "' end"

static struct chunk text = {SOURCE, sizeof SOURCE - 1, 0, {0}}, binary;
static struct chunk name = {"=" MARK, sizeof "=" MARK, 0, {0}};

static void find_marks(struct chunk *chunk)
{
    for (size_t at = 0; at + MARK_BYTES <= chunk->length && chunk->mark_count < MOST_MARKS; at++)
        if (memcmp(chunk->bytes + at, MARK, MARK_BYTES) == 0)
            chunk->marks[chunk->mark_count++] = at;
}

static void write_id(struct chunk *chunk, sc_id id)
{
    char letters[MARK_BYTES];
    for (size_t i = 0; i < MARK_BYTES; i++, id /= 16)
        letters[i] = (char)('a' + id % 16);
    for (size_t i = 0; i < chunk->mark_count; i++)
        memcpy(chunk->bytes + chunk->marks[i], letters, MARK_BYTES);
}

static int append(lua_State *lua, const void *piece, size_t bytes, void *data)
{
    (void)lua;
    struct chunk *chunk = data;
    if (bytes > MOST_BYTES - chunk->length)
        return 1;
    if (bytes)
        memcpy(chunk->bytes + chunk->length, piece, bytes);
    chunk->length += bytes;
    return 0;
}

void chunk_start(lua_State *lua)
{
    if (luaL_loadbuffer(lua, text.bytes, text.length, name.bytes) != LUA_OK ||
        lua_dump(lua, append, &binary, false) != 0)
        sc_fatal("cannot compile and dump the Lua adapter's chunk");
    lua_pop(lua, 1);
    find_marks(&text);
    find_marks(&binary);
    find_marks(&name);
}

struct reading {
    const struct chunk *chunk;
    size_t done;
};

/* A reader may run any code, as one that is given to `load` does. At the end this one makes a new
 * table of globals, which lua_load then stores into a function that may be old by now. */
static const char *read_piece(lua_State *lua, void *data, size_t *bytes)
{
    struct reading *reading = data;
    size_t left = reading->chunk->length - reading->done;
    size_t share = reading->chunk->length / PIECES + 1;
    *bytes = left < share ? left : share;
    if (!lua_checkstack(lua, 2))
        return NULL; /* memory was refused, and chunk_push() sees that */
    if (left && reading->done)
        call_may_collect();
    if (left && left == *bytes) {
        lua_newtable(lua);
        lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    }
    reading->done += *bytes;
    return reading->chunk->bytes + reading->done - *bytes;
}

void chunk_push(lua_State *lua, sc_id id, bool is_binary)
{
    struct chunk *chunk = is_binary ? &binary : &text;
    write_id(chunk, id);
    write_id(&name, id);
    struct reading reading = {chunk, 0};
    int status = lua_load(lua, read_piece, &reading, name.bytes, NULL);
    root_push(lua, FIXTURE_GLOBALS);
    lua_rawseti(lua, LUA_REGISTRYINDEX, LUA_RIDX_GLOBALS);
    if (reading.done < chunk->length && allocator.refusals)
        raise_out_of_memory(lua);
    if (status != LUA_OK)
        lua_error(lua);
    block_of(lua, -1)->state = BLOCK_CHUNK;
}

void chunk_check(lua_State *lua, sc_id id)
{
    struct chunk dumped;
    dumped.length = 0;
    write_id(&binary, id);
    size_t start = binary.marks[0]; /* the header has a float, whose padding may be anything */
    if (lua_dump(lua, append, &dumped, false) != 0 || dumped.length != binary.length ||
        memcmp(dumped.bytes + start, binary.bytes + start, binary.length - start) != 0)
        sc_crash("Lua freed a constant, a name or a prototype of a live function");
    lua_getupvalue(lua, -1, 1);
    if (!lua_istable(lua, -1) || block_of(lua, -1)->state != BLOCK_IN_USE || block_of(lua, -1)->id)
        sc_crash("Lua freed the table of globals of a live function");
    lua_pop(lua, 1);
}
