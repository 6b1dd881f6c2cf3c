/* The copying collector's objects. */
#pragma once

#include <sweepcheck/adapter.h>

enum { ARRAY, BYTES, WEAK_ARRAY, EPHEMERON };

struct object {
    struct object *forward; /* to itself, if it stays */
    uint64_t hash;
    sc_id id;
    uint32_t shape, elements, bytes, pins;
    bool is_island, is_freed;
    struct object *slots[]; /* and then the bytes */
};

/* NULL if the heap is full. */
struct object *copying_new(uint32_t shape, uint32_t elements, uint32_t bytes);
