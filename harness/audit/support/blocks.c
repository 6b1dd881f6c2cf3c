#include "audit/support/blocks.h"

#include "audit/support/table.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { FILTER_SIZE = 1 << 18 };

_Thread_local struct audit_thread audit_thread;
static _Thread_local unsigned lock_depth;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    struct audit_table by_start;
    struct audit_block *newest, *spare;
    bool (*keeps)(void *start);
    int64_t plain_bytes;
    /* How many blocks have each hash. It spares most calls of `free` the lock. */
    uint16_t filter[FILTER_SIZE];
} blocks;

void audit_lock_blocks(void)
{
    if (!lock_depth++)
        pthread_mutex_lock(&lock);
}

void audit_unlock_blocks(void)
{
    if (!--lock_depth)
        pthread_mutex_unlock(&lock);
}

static uint16_t *filter_for(const void *start)
{
    /* Neighbours stay neighbours, which is kind to the cache. */
    return &blocks.filter[((uintptr_t)start >> 4 ^ (uintptr_t)start >> 22) % FILTER_SIZE];
}

struct audit_block *audit_block_at(const void *start)
{
    return *filter_for(start) ? audit_table_get(&blocks.by_start, (uintptr_t)start) : NULL;
}

struct audit_block *audit_newest_block(void)
{
    return blocks.newest;
}

static void count_bytes(const struct audit_block *block, int sign)
{
    int64_t bytes = sign * (int64_t)block->bytes;
    if (block->storage == AUDIT_PLAIN) {
        audit_thread.plain_bytes += bytes;
        blocks.plain_bytes += bytes;
    } else if (block->storage == AUDIT_MANAGED) {
        audit_thread.managed_bytes += bytes;
    }
}

uint64_t audit_plain_bytes(void)
{
    audit_lock_blocks();
    int64_t bytes = blocks.plain_bytes;
    audit_unlock_blocks();
    return (uint64_t)bytes;
}

static void take_out(struct audit_block *block)
{
    audit_table_take(&blocks.by_start, (uintptr_t)block->start);
    --*filter_for(block->start);
    *(block->newer ? &block->newer->older : &blocks.newest) = block->older;
    if (block->older)
        block->older->newer = block->newer;
    count_bytes(block, -1);
}

void audit_forget_block(struct audit_block *block)
{
    take_out(block);
    SC_EACH (word, &block->words)
        audit_drop_word(word);
    free(block->words.items);
    block->older = blocks.spare;
    blocks.spare = block;
}

static void put_in(struct audit_block *block)
{
    struct audit_block *stale = audit_block_at(block->start);
    if (stale)
        audit_forget_block(stale);
    audit_table_put(&blocks.by_start, (uintptr_t)block->start, block);
    ++*filter_for(block->start);
    block->newer = NULL;
    block->older = blocks.newest;
    if (block->older)
        block->older->newer = block;
    blocks.newest = block;
    count_bytes(block, 1);
}

/* In batches, so that the records do not lie between the program's own blocks. */
static struct audit_block *new_record(void)
{
    enum { BATCH = 512 };
    if (!blocks.spare) {
        blocks.spare = audit_new(BATCH * sizeof *blocks.spare);
        for (unsigned i = 0; i + 1 < BATCH; i++)
            blocks.spare[i].older = &blocks.spare[i + 1];
    }
    struct audit_block *block = blocks.spare;
    blocks.spare = block->older;
    return block;
}

void *audit_note_block(void *start, size_t bytes, enum audit_storage storage, const void *allocator)
{
    if (!start)
        return NULL;
    audit_lock_blocks();
    struct audit_block *block = new_record();
    *block = (struct audit_block){.start = start,
                                  .bytes = bytes,
                                  .allocator = allocator,
                                  .method = audit_thread.method,
                                  .storage = storage};
    put_in(block);
    audit_unlock_blocks();
    return start;
}

static void clear(char *start, size_t from, size_t to)
{
    to = to < AUDIT_SEARCHED_BYTES ? to : AUDIT_SEARCHED_BYTES;
    if (start && from < to)
        memset(start + from, 0, to - from);
}

void *audit_note_fresh_block(void *start, size_t bytes, enum audit_storage storage,
                             const void *allocator)
{
    clear(start, 0, bytes);
    return audit_note_block(start, bytes, storage, allocator);
}

void *audit_note_resized_block(void *start, size_t bytes, enum audit_storage storage,
                               const void *allocator)
{
    audit_lock_blocks();
    struct audit_block *block = audit_block_at(start);
    if (!block || block->storage == AUDIT_EMBEDDED)
        audit_note_block(start, bytes, storage, allocator);
    audit_unlock_blocks();
    return start;
}

/* ---- What an object owns ---- */

/* Some libraries put a header of their own before what they hand out. */
static struct audit_block *block_behind(uintptr_t pointer)
{
    struct audit_block *block = NULL;
    if (pointer % 8 == 0 && pointer > 4096 && pointer >> 47 == 0)
        for (uintptr_t header = pointer % 16; header <= 16 && !block; header += 16)
            block = audit_block_at((void *)(pointer - header));
    return block;
}

static bool is_among(const struct audit_owned *owned, const struct audit_block *block)
{
    for (unsigned i = 0; i < owned->count; i++)
        if (owned->items[i].block == block)
            return true;
    return false;
}

void audit_find_owned(struct audit_block *first, struct audit_owned *owned)
{
    enum { FOLLOWED_WORDS = 1024 };
    owned->items[0] = (__typeof__(*owned->items)){.block = first};
    owned->count = 1;
    for (unsigned at = 0; at < owned->count && owned->items[at].depth + 1 < AUDIT_MAX_STEPS; at++) {
        const struct audit_block *block = owned->items[at].block;
        /* Among a table's entries are dead ones, which may point to what is now another's. */
        size_t words = block->table && block->table != block->start ? 0 : audit_word_count(block);
        for (unsigned i = 0; i < words && i < FOLLOWED_WORDS; i++) {
            struct audit_block *next = block_behind(((uintptr_t *)block->start)[i]);
            if (!next || next->type || next->storage > AUDIT_MANAGED || is_among(owned, next))
                continue;
            if (owned->count == AUDIT_MAX_OWNED)
                return;
            owned->items[owned->count++] = (__typeof__(*owned->items)){
                next, at, i * (unsigned)sizeof(uintptr_t), owned->items[at].depth + 1};
        }
    }
}

void audit_trace_steps(const struct audit_owned *owned, unsigned index, size_t offset,
                       struct audit_place *place)
{
    place->step_count = owned->items[index].depth + 1;
    for (unsigned step = place->step_count; step--; index = owned->items[index].parent) {
        const struct audit_block *block = owned->items[index].block;
        place->steps[step] = (struct audit_step){offset, block->bytes, block->allocator};
        offset = owned->items[index].offset;
    }
}

/* ---- The replacements for the whole process ---- */

static void (*next_free)(void *);
static void *(*next_realloc)(void *, size_t);

/* The search may itself free something, which is then lost. */
static bool find_next_allocator(void)
{
    static _Thread_local volatile bool is_searching;
    if (is_searching)
        return false;
    is_searching = true;
    next_realloc = dlsym(RTLD_NEXT, "realloc");
    next_free = dlsym(RTLD_NEXT, "free");
    is_searching = false;
    return true;
}

/* Under the lock, only the audit's own memory is freed. */
static bool may_be_known(const void *start)
{
    return *filter_for(start) && !lock_depth;
}

__attribute__((visibility("default"))) void free(void *start)
{
    if (!start || (!next_free && !find_next_allocator()))
        return;
    if (may_be_known(start)) {
        audit_lock_blocks();
        struct audit_block *block = audit_block_at(start);
        if (block)
            audit_forget_block(block);
        audit_unlock_blocks();
    }
    if (!blocks.keeps || !blocks.keeps(start))
        next_free(start);
}

static void *resize_known(struct audit_block *block, size_t bytes)
{
    /* A program may have used the slack at the block's end, so only what lies beyond is cleared. */
    size_t usable = malloc_usable_size(block->start);
    char *resized = next_realloc(block->start, bytes);
    if (!resized) {
        if (!bytes)
            audit_forget_block(block);
        return NULL;
    }
    clear(resized, usable, bytes);
    take_out(block);
    block->start = resized;
    block->bytes = bytes;
    while (block->words.count &&
           block->words.items[block->words.count - 1].offset + sizeof(uintptr_t) > bytes)
        audit_drop_word(&block->words.items[--block->words.count]);
    put_in(block);
    return resized;
}

__attribute__((visibility("default"))) void *realloc(void *start, size_t bytes)
{
    if (!next_realloc && !find_next_allocator())
        return NULL;
    if (!may_be_known(start))
        return next_realloc(start, bytes);
    audit_lock_blocks();
    struct audit_block *block = audit_block_at(start);
    void *resized = block && block->storage <= AUDIT_MANAGED ? resize_known(block, bytes)
                                                             : next_realloc(start, bytes);
    audit_unlock_blocks();
    return resized;
}

void audit_intercept_free(bool (*keeps)(void *start))
{
    blocks.keeps = keeps;
}

bool audit_start_blocks(void)
{
    struct audit_module own;
    return audit_module_at(&blocks, &own) && audit_module_has(&own, dlsym(RTLD_DEFAULT, "free")) &&
           !pthread_atfork(audit_lock_blocks, audit_unlock_blocks, audit_unlock_blocks);
}

/* ---- The replacements for one module ---- */

#define CALLER __builtin_return_address(0)

static void *hook_malloc(size_t bytes)
{
    return audit_note_fresh_block(malloc(bytes), bytes, AUDIT_PLAIN, CALLER);
}

static void *hook_calloc(size_t count, size_t bytes)
{
    return audit_note_block(calloc(count, bytes), count * bytes, AUDIT_PLAIN, CALLER);
}

static void *hook_realloc(void *start, size_t bytes)
{
    return start ? audit_note_resized_block(realloc(start, bytes), bytes, AUDIT_PLAIN, CALLER)
                 : audit_note_fresh_block(malloc(bytes), bytes, AUDIT_PLAIN, CALLER);
}

static void *hook_aligned_alloc(size_t alignment, size_t bytes)
{
    return audit_note_fresh_block(aligned_alloc(alignment, bytes), bytes, AUDIT_PLAIN, CALLER);
}

static int hook_posix_memalign(void **start, size_t alignment, size_t bytes)
{
    int error = posix_memalign(start, alignment, bytes);
    if (!error)
        audit_note_fresh_block(*start, bytes, AUDIT_PLAIN, CALLER);
    return error;
}

const struct audit_hook audit_allocation_hooks[] = {
    {"malloc", hook_malloc},
    {"calloc", hook_calloc},
    {"realloc", hook_realloc},
    {"aligned_alloc", hook_aligned_alloc},
    {"posix_memalign", hook_posix_memalign},
    {0},
};
