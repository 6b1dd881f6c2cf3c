/* The part of the channel through which a batch of a guided search is dealt programs from the
 * corpus, and hands back those that reached something new. */
#pragma once

#include "trace/op.h"

enum { SC_FEATURES = 1 << 18, SC_SPECIMEN_OPS = 1024 };

/* A feature is the hash of a state of the model that a program reached. */
struct sc_features {
    uint64_t words[SC_FEATURES / 64];
};

/* Returns whether it is new. */
static inline bool sc_add_feature(struct sc_features *set, uint32_t feature)
{
    uint64_t *word = &set->words[feature % SC_FEATURES / 64], bit = UINT64_C(1) << feature % 64;
    bool is_new = !(*word & bit);
    *word |= bit;
    return is_new;
}

/* The features that a program was first to reach. Only the last few are listed. */
struct sc_novelties {
    uint32_t count;
    uint32_t features[8];
};

struct sc_specimen {
    uint32_t first, count; /* its range of the guide's operations */
    struct sc_novelties novelties;
};

struct sc_guide {
    /* The specimens start with those that have yet to be run as they are. Others of the corpus
     * follow, and from `dealt` on come the batch's own. */
    uint32_t tried, untried, dealt, count;
    uint32_t op_count;
    struct sc_features seen;
    struct sc_specimen specimens[512];
    struct sc_op ops[1 << 16];
};
