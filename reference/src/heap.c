/* A heap's life, its options, and questions about it. */
#include "internal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct refgc_options refgc_default_options(void)
{
    return (struct refgc_options){
        .automatic = true,
        .generational = true,
        .scan_stacks = true,
        .run_finalizers = true,
        .check_invariants = CHECKS == CHECKS_ON,
        .promotion_age = 1,
        .reserve_bytes = 64 * KIB * MIB,
    };
}

static bool are_valid(const struct refgc_options *options)
{
    if (options->promotion_age >= 1 && options->promotion_age <= 3 &&
        (unsigned)options->verify <= REFGC_VERIFY_STRICT && options->reserve_bytes > 0)
        return true;
    errno = EINVAL;
    return false;
}

struct refgc_heap *refgc_create(const struct refgc_options *options)
{
    struct refgc_options chosen = options ? *options : refgc_default_options();
    struct refgc_heap *heap = are_valid(&chosen) ? calloc(1, sizeof *heap) : NULL;
    if (!heap)
        return NULL;
    if (!refgc_stacks_init(heap, chosen.stack_top) ||
        !refgc_arena_reserve(heap, chosen.reserve_bytes)) {
        free(heap);
        errno = ENOMEM;
        return NULL;
    }
    heap->marker.mark = STATE_MARK_A;
    refgc_types_init(heap);
    refgc_weak_init(heap);
    refgc_waiters_clear(heap);
    refgc_finalizers_init(heap);
    refgc_policy_swept(heap, REFGC_MAJOR);
    refgc_set_options(heap, &chosen);
    return heap;
}

void refgc_destroy(struct refgc_heap *heap)
{
    if (!heap)
        return;
    refgc_verify_free(&heap->verifier);
    refgc_finalizers_free(heap);
    refgc_stacks_free(heap);
    refgc_types_free(heap);
    refgc_arena_unmap(&heap->arena);
    free(heap->roots.items);
    free(heap->unprotected.items);
    free(heap);
}

/* Between the steps of a marking, the barrier must see stores into whatever has been marked. */
void refgc_set_phase(struct refgc_heap *heap, enum refgc_phase phase)
{
    heap->phase = phase;
    heap->fast.sees_every_store = phase == REFGC_MARKING || is_verifying(heap);
    heap->marker.stamp = heap->marker.mark | (heap->fast.sees_every_store ? STATE_WATCHED : 0);
}

struct refgc_options refgc_get_options(const struct refgc_heap *heap)
{
    return heap->options;
}

bool refgc_set_options(struct refgc_heap *heap, const struct refgc_options *options)
{
    if (!are_valid(options))
        return false;
    struct refgc_options before = heap->options;
    heap->options = *options;
    refgc_set_phase(heap, heap->phase);
    refgc_interrupt_runs(heap);
    if (options->promotion_age != before.promotion_age)
        refgc_set_promotion_age(heap, options->promotion_age);
    if (!options->pause_goal_us != !before.pause_goal_us) /* a huge fault outlasts any step */
        refgc_arena_use_huge_pages(&heap->arena, !options->pause_goal_us);
    refgc_policy_schedule(heap);
    if (!is_verifying(heap))
        refgc_verify_free(&heap->verifier);
    else if (before.verify == REFGC_VERIFY_OFF)
        refgc_verify_snapshot(heap);
    return true;
}

void refgc_set_listener(struct refgc_heap *heap, refgc_listener_fn *listener, void *data)
{
    heap->listener = listener;
    heap->listener_data = data;
}

bool refgc_survived(const struct refgc_heap *heap, const void *object)
{
    return is_reference(heap, object) && is_marked(heap, object);
}

bool refgc_is_old(const struct refgc_heap *heap, const void *object)
{
    return refgc_has_barrier && is_reference(heap, object) && has_state(heap, object, STATE_OLD);
}

bool refgc_is_unprotected(const struct refgc_heap *heap, const void *object)
{
    return is_reference(heap, object) && has_state(heap, object, STATE_UNPROTECTED);
}

enum refgc_phase refgc_current_phase(const struct refgc_heap *heap)
{
    return heap->phase;
}

struct refgc_stats refgc_get_stats(const struct refgc_heap *heap)
{
    struct refgc_stats stats = heap->stats;
    const struct refgc_type *type;
    SLIST_FOREACH (type, &heap->allocating_types, allocating_link)
        stats.allocated_bytes -= type->run.limit - type->run.cursor; /* counted in advance */
    stats.unprotected_objects = heap->unprotected.count;
    if (!refgc_has_barrier)
        stats.old_bytes = stats.remembered_unprotected_objects = 0;
    return stats;
}

bool refgc_vector_push(struct vector *vector, void *item)
{
    if (vector->count == vector->capacity) {
        size_t capacity = max_size(16, 2 * vector->capacity);
        void **items = reallocarray(vector->items, capacity, sizeof *items);
        if (!items)
            return false;
        vector->items = items;
        vector->capacity = capacity;
    }
    vector->items[vector->count++] = item;
    return true;
}

void refgc_abort(const char *format, ...)
{
    /* Formatted first: fprintf to stderr takes more stack than a coroutine may have. */
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fputs("refgc: ", stderr);
    fputs(message, stderr);
    fputs("\n", stderr);
    abort();
}
