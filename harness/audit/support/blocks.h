/* The native memory that extensions and their libraries hold. Their allocations are redirected
 * here. `free` and `realloc` are replaced in the whole process, since anyone may free a block. */
#pragma once

#include "audit/records.h"
#include "audit/support/modules.h"
#include "base/array.h"

/* Only the start of a large block is cleared and searched. */
enum { AUDIT_SEARCHED_BYTES = 64 << 10 };

enum audit_storage {
    AUDIT_PLAIN,    /* from malloc */
    AUDIT_MANAGED,  /* from the runtime's allocator, which counts it */
    AUDIT_STATIC,   /* a module's variables */
    AUDIT_EMBEDDED, /* inside an object, which may have died or moved since */
};

/* A word that referred to an object when it was last seen. */
struct audit_word {
    size_t offset;
    uintptr_t value;
    void *site, *stored_by;
    size_t *tally; /* counts it for as long as it is there; NULL once it is known to be safe */
};

static inline void audit_drop_word(struct audit_word *word)
{
    if (word->tally)
        --*word->tally;
    word->tally = NULL;
}

struct audit_block {
    char *start;
    size_t bytes;
    const void *allocator; /* the return address of the call that allocated it */
    void *method;          /* the one that was running then, or NULL */
    void *type;            /* if the block is an object's own */
    void *table;           /* if it is one of the runtime's tables, or holds the entries of one */
    enum audit_storage storage;
    unsigned scan; /* the last that looked at it */
    SC_ARRAY(struct audit_word) words;
    struct audit_block *older, *newer;
};

/* What this thread is doing. */
extern _Thread_local struct audit_thread {
    void *method;
    int64_t plain_bytes, managed_bytes; /* allocated, less freed */
} audit_thread;

/* False if the process's `free` is not this library's, so that no block can be followed. */
bool audit_start_blocks(void);
/* For malloc and its kin. */
extern const struct audit_hook audit_allocation_hooks[];

/* These return `start`, which may be NULL. A fresh block is cleared, or else what was there before
 * would look like references. A resized one may be known already. */
void *audit_note_block(void *start, size_t bytes, enum audit_storage, const void *allocator);
void *audit_note_fresh_block(void *start, size_t bytes, enum audit_storage, const void *allocator);
void *audit_note_resized_block(void *start, size_t bytes, enum audit_storage,
                               const void *allocator);

/* How much all threads hold from malloc. */
uint64_t audit_plain_bytes(void);

/* Lets a copy of the process keep memory from being freed, by returning true. */
void audit_intercept_free(bool (*keeps)(void *start));

/* No block is freed while the lock is held, and all that follows needs it. It may be nested. */
void audit_lock_blocks(void);
void audit_unlock_blocks(void);

struct audit_block *audit_block_at(const void *start);
struct audit_block *audit_newest_block(void);
void audit_forget_block(struct audit_block *block);

static inline size_t audit_word_count(const struct audit_block *block)
{
    size_t limit =
        block->storage == AUDIT_STATIC ? 16 * AUDIT_SEARCHED_BYTES : AUDIT_SEARCHED_BYTES;
    return (block->bytes < limit ? block->bytes : limit) / sizeof(uintptr_t);
}

static inline uintptr_t *audit_word_at(const struct audit_block *block, size_t offset)
{
    return (uintptr_t *)(block->start + offset);
}

/* A block and the nearest of those that it points to, up to other objects' own. */
enum { AUDIT_MAX_OWNED = 48 };
struct audit_owned {
    struct {
        struct audit_block *block;
        unsigned parent, offset, depth;
    } items[AUDIT_MAX_OWNED];
    unsigned count;
};
void audit_find_owned(struct audit_block *first, struct audit_owned *owned);
/* Gives the place the steps from the first block to a word of the one at `index`. */
void audit_trace_steps(const struct audit_owned *owned, unsigned index, size_t offset,
                       struct audit_place *place);
