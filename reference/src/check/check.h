/* What the checker's files offer each other. A release build links none of them.
 *
 * The checker finds objects and slots through objects.c, as verify mode does. It reads everything
 * else afresh, and not through the code that it checks. */
#ifndef REFGC_CHECK_H
#define REFGC_CHECK_H

#include "../internal.h"

static inline bool is_weak(const struct heap *heap, const void *object)
{
    enum tracing tracing = page_of(heap, object)->tracing;
    return tracing == TRACE_WEAK || tracing == TRACE_EPHEMERON;
}

/* between_pauses.c and after_marking.c */
void refgc_check_between_pauses(struct heap *heap);
void refgc_check_after_marking(struct heap *heap, enum refgc_collection collection);

/* threads.c */
void refgc_check_threads(struct heap *heap);

/* walk.c. Unlike the collector's own walks, these take in the key and value of a weak object. */
void refgc_check_each_edge(struct heap *heap, void *holder, slot_visitor *visit);
void refgc_check_each_root(struct heap *heap, slot_visitor *visit);

/* conditions.c. An object that the stack refers to and whose state lacks `bit`, or NULL. */
void *refgc_held_without(const struct heap *heap, const struct refgc_stack *stack, uint8_t bit);

/* NAME_records.c, one to a library. */
bool refgc_barrier_has_record(const struct heap *heap, void **slot);
bool refgc_barrier_log_matches_flags(const struct heap *heap);

#endif
