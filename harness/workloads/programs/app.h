/* What the workloads that are shaped like applications share. */
#pragma once

#include "base/random.h"
#include "workloads/heap.h"

#include <stdlib.h>
#include <string.h>

static inline struct sc_form array_of(uint32_t slots)
{
    return (struct sc_form){.slots = slots};
}

/* sc_heap_init, which also releases the value. */
static inline void give(sc_heap heap, sc_ref newest, struct sc_form form, uint32_t slot,
                        sc_ref value)
{
    sc_heap_init(heap, newest, form, slot, value);
    sc_heap_release(heap, value);
}

/* A new object with these in its first two slots. Releases both. */
__attribute__((always_inline)) static inline sc_ref
construct(sc_heap heap, struct sc_form form, uint32_t number, sc_ref first, sc_ref second)
{
    sc_ref object = sc_heap_new(heap, form, number);
    give(heap, object, form, 0, first);
    give(heap, object, form, 1, second);
    return object;
}

/* sc_heap_get, from a slot that must not be empty. */
static inline sc_ref fetch(sc_heap heap, sc_ref holder, struct sc_form form, uint32_t slot)
{
    sc_ref child = sc_heap_get(heap, holder, form, slot);
    sc_verify_answer(child != SC_NO_REF, "a stored object has gone");
    return child;
}

/* Releases the text, which is from sc_heap_new_bytes. */
static inline void check_text(sc_heap heap, sc_ref text, uint32_t bytes, uint32_t number)
{
    sc_verify_answer(sc_heap_bytes_intact(heap, text, bytes, number), "a text has changed");
    sc_heap_release(heap, text);
}

/* True at up to 64 evenly spread steps, of which the last is one. Steps count from 1. */
static inline bool is_checkpoint(uint32_t step, uint32_t steps)
{
    return (steps - step) % (steps / 64 + 1) == 0;
}

/* Below 2^bits, and as likely to have any number of bits as any other, like the ranks of words. */
static inline uint32_t skewed_random(uint64_t *random, uint32_t bits)
{
    uint32_t least = 1U << sc_random_below(random, bits);
    return least + sc_random_below(random, least);
}
