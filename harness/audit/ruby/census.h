/* Decides whether a collection could leave a word stale. It looks at every object that might pin
 * the word's referent, and has every compaction function deal with a pretended move. That spoils
 * the heap, so it is done in a copy of the process. */
#pragma once

#include "audit/ruby/words.h"

enum verdict {
    VERDICT_NONE,    /* the census did not finish */
    VERDICT_SAFE,    /* pinned; or kept alive and updated */
    VERDICT_IN_CALL, /* held by a stack while another call of the extension runs */
    VERDICT_DEAD,    /* the referent has been freed already */
    VERDICT_UNMARKED,
    VERDICT_UNPINNED,
};

struct judgement {
    const void *block_start;
    size_t offset;
    struct site *site;
    struct method *stored_by;
    enum verdict verdict;
    bool is_library; /* whose code allocated the block, rather than the extension's */
    bool is_orphan;  /* nothing was found that owns the block */
    const struct type *type;
    struct audit_place place;
    char referent[80];
};

enum { MAX_JUDGEMENTS = 256 };
struct census {
    unsigned count;
    struct judgement judgements[MAX_JUDGEMENTS];
};

/* These are for the start of a call. The first judges a few words of each site that is due. */
void judge_due_sites(const struct extension *extension, struct census *census);
struct judgement judge_word(const void *block_start, size_t offset);

/* For rb_gc_location and rb_gc_update_tbl_refs. */
extern const struct audit_hook location_hooks[];

/* Whether it is a root, a constant or the like, which no missing barrier can lose. It walks the
 * heap, but needs no copy. */
bool is_permanent(VALUE object);
