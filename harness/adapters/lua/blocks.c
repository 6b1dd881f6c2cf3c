/* Lua's allocator. It sees each object die, refuses memory on request, and keeps freed blocks
 * poisoned for a while, so that Lua's use of one is a crash and not a matter of luck. */
#include "runtime.h"

#include "base/asan.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { POISON = 0xdb, MOST_POISONED = 256, QUARANTINE_BYTES = 128 << 10 };

struct allocator allocator;
static bool has_spared_double_free;

static struct {
    struct block *oldest, *newest;
    size_t bytes;
} quarantine;

static void release_oldest(void)
{
    struct block *block = quarantine.oldest;
    const unsigned char *memory = (const unsigned char *)(block + 1);
    if (block->state == BLOCK_POISONED &&
        (memory[0] != POISON || memcmp(memory, memory + 1, block->poisoned_bytes - 1) != 0))
        sc_crash("Lua wrote to a block that it had freed");
    quarantine.oldest = block->next;
    quarantine.bytes -= malloc_usable_size(block);
    free(block);
}

static void put_in_quarantine(struct block *block, size_t size)
{
    *block = (struct block){.state = allocator.spares_freed ? BLOCK_FREED : BLOCK_POISONED,
                            .poisoned_bytes = MIN(size, MOST_POISONED)};
    *(quarantine.oldest ? &quarantine.newest->next : &quarantine.oldest) = block;
    quarantine.newest = block;
    quarantine.bytes += malloc_usable_size(block);
    if (allocator.spares_freed)
        return;
    memset(block + 1, POISON, block->poisoned_bytes);
    /* ASan has a quarantine of its own, and must see the free to tell where it happened. */
    while (quarantine.oldest && quarantine.bytes > (sc_asan_is_on() ? 0 : QUARANTINE_BYTES))
        release_oldest();
}

static void retire(struct block *block, size_t size)
{
    if (block->state >= BLOCK_FREED) {
        if (!allocator.spares_freed)
            sc_crash("Lua freed a block that it had freed");
        has_spared_double_free = true;
        return;
    }
    if (block->id) {
        sc_reclaimed(block->id);
        free(block->buffer);
    }
    allocator.bytes -= size;
    if (sc_is_benchmark())
        free(block);
    else
        put_in_quarantine(block, size);
}

void block_check_spared(void)
{
    if (has_spared_double_free)
        sc_crash("Lua freed a block that it had freed");
}

static bool refuses(size_t growth)
{
    static bool refused_last;
    /* Inside a finalizer lua_gc gives -1. A failure there would rightly cancel the finalizer. */
    if (lua_gc(root_thread, LUA_GCISRUNNING) < 0)
        return false;
    bool is_refused =
        (allocator.countdown && --allocator.countdown == 0) ||
        (allocator.limit && allocator.bytes + growth > allocator.empty_bytes + allocator.limit);
    /* The second refusal in a row is that of Lua's retry. What follows is its error handling. */
    allocator.may_refuse = !(is_refused && refused_last && allocator.refusals);
    allocator.refusals += is_refused;
    return refused_last = is_refused;
}

/* Resizing always moves the block, which shows any stale pointer into a stack or an array. */
void *block_reallocate(void *unused, void *memory, size_t old_size, size_t new_size)
{
    (void)unused;
    size_t kept = memory ? old_size : 0; /* for a new block, old_size is the object's type */
    struct block *block = NULL;
    if (new_size) {
        if (allocator.may_refuse && new_size > kept && refuses(new_size - kept))
            return NULL;
        block = malloc(sizeof *block + new_size);
        if (!block)
            return NULL;
        *block = (struct block){0};
        allocator.bytes += new_size;
        if (memory)
            memcpy(block + 1, memory, MIN(kept, new_size));
        else if (old_size == LUA_TUSERDATA)
            allocator.newest_userdata = block;
    }
    if (memory)
        retire((struct block *)memory - 1, old_size);
    return block ? block + 1 : NULL;
}

void *block_reallocate_bare(void *unused, void *memory, size_t old_size, size_t new_size)
{
    (void)unused;
    size_t kept = memory ? old_size : 0;
    if (allocator.may_refuse && new_size > kept && refuses(new_size - kept))
        return NULL;
    allocator.bytes += new_size - kept;
    if (!new_size) {
        free(memory);
        return NULL;
    }
    return realloc(memory, new_size);
}

struct block *block_of(lua_State *lua, int index)
{
    switch (lua_type(lua, index)) {
    case LUA_TUSERDATA:
        return ((struct userdata *)lua_touserdata(lua, index))->block;
    case LUA_TTHREAD:
        return (struct block *)((char *)lua_tothread(lua, index) - allocator.thread_offset) - 1;
    case LUA_TTABLE:
    case LUA_TFUNCTION:
    case LUA_TSTRING:
        return (struct block *)lua_topointer(lua, index) - 1;
    default:
        return NULL;
    }
}
