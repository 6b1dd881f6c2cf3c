/* Finds the words of native memory that refer to objects, and sorts them into sites: a field of a
 * type, a static, or what one method stores in the blocks that one line allocates. */
#pragma once

#include "audit/ruby/types.h"

enum site_state {
    SITE_QUIET,   /* no census has found anything wrong with it */
    SITE_EXPOSED, /* a collection could leave one of its words stale */
    SITE_CLOSED,  /* proven, or given up */
};

struct site {
    struct extension *extension;
    enum site_state state;
    /* Stores that the holder's mark function does not pin, and how many the last census knew of. */
    uint64_t stores, judged_stores;
    size_t unsafe_words;    /* that are there now */
    unsigned sampled_words; /* in a census */
    unsigned put_off, failed_proofs;
    struct method *stored_by; /* the first that was seen to */
    struct audit_finding finding;
};

/* The first store is judged, and then ever fewer, since the first may have been safe by luck. */
static inline bool is_due(const struct site *site)
{
    return site->state == SITE_QUIET && site->stores > 8 * site->judged_stores;
}

/* Takes each argument of each call. A program that hands over an object's address as a number, as
 * Fiddle allows, answers for that object itself. */
void note_number(VALUE argument);

/* Visits the memory that a call is likely to write: the statics, what its subjects own, and the
 * newest blocks. */
void each_block_near(const struct call *call, void (*visit)(struct audit_block *, void *context),
                     void *context);
/* Notes the references there. New ones are put down to `stored_by`, which may be NULL. */
void scan_words(const struct call *call, struct method *stored_by);

/* Visits the extension's words that still hold what they did, newest first, until `visit` returns
 * false. */
void each_word(const struct extension *extension,
               bool (*visit)(struct audit_block *, struct audit_word *, void *context),
               void *context);
/* Where a word is, in the block at `index` of those that an object owns. Needs the blocks' lock. */
struct audit_place place_in_object(const struct audit_owned *owned, unsigned index, size_t offset,
                                   const struct method *stored_by);
/* NULL if it is gone. Needs the blocks' lock. */
struct audit_word *find_word(const void *block_start, size_t offset);
