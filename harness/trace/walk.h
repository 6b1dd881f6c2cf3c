/* Every program of a small space, in order, less those that differ only by renaming registers.
 *
 * The walk knows which object each register and slot holds, and nothing of any collector. It never
 * merges two programs for ending in the same heap: the collector's own state may differ. */
#pragma once

#include "trace/op.h"

enum { SC_MAX_DEPTH = 12, SC_MAX_WALK_REGISTERS = 3, SC_MAX_WALK_SLOTS = 3, SC_MAX_MOVES = 80 };

struct sc_space {
    uint8_t depth, registers, slots;
    uint8_t shape, path;
    bool has_minors, has_steps;
};

struct sc_walk_heap {
    uint8_t registers[SC_MAX_WALK_REGISTERS];
    uint8_t slots[SC_MAX_DEPTH + 1][SC_MAX_WALK_SLOTS];
    uint8_t objects;
    uint8_t aged; /* objects up to this one have been through a make-old */
};

struct sc_walk_level {
    struct sc_walk_heap heap; /* before the move */
    uint32_t taken, count;
    struct sc_op moves[SC_MAX_MOVES];
};

/* A zeroed one is at the empty program. */
struct sc_walk {
    uint32_t length;
    uint32_t branches; /* subtrees met at the depth where the space is split into parts */
    struct sc_walk_level levels[SC_MAX_DEPTH];
};

/* How many parts the space is worth splitting into. */
uint32_t sc_walk_parts(const struct sc_space *space);

/* Goes to the next program of one part of the space. False when none is left. */
bool sc_walk_next(struct sc_walk *walk, const struct sc_space *space, uint32_t part,
                  uint32_t parts);

static inline const struct sc_op *sc_walk_op(const struct sc_walk *walk, uint32_t position)
{
    return &walk->levels[position].moves[walk->levels[position].taken];
}
