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
        .promotion_age = 2,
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
    struct heap *heap = are_valid(&chosen) ? calloc(1, sizeof *heap) : NULL;
    if (!heap)
        return NULL;
    bool has_thread = refgc_mutator_init(&heap->creator, heap, chosen.stack_top);
    if (!has_thread || !refgc_arena_reserve(heap, chosen.reserve_bytes)) {
        if (has_thread)
            refgc_runs_unmap(&heap->creator);
        free(heap);
        errno = ENOMEM;
        return NULL;
    }
    heap->marker.mark = STATE_MARK_A;
    refgc_world_init(&heap->world);
    refgc_types_init(heap);
    refgc_weak_init(heap);
    refgc_waiters_clear(heap);
    refgc_finalizers_init(heap);
    refgc_policy_swept(heap, REFGC_MAJOR);
    refgc_mutator_join(&heap->creator);
    refgc_set_options(&heap->creator.handle, &chosen);
    return &heap->creator.handle;
}

void refgc_destroy(struct refgc_heap *handle)
{
    if (!handle)
        return;
    struct mutator *self = mutator_of(handle);
    struct heap *heap = self->heap;
    lock_heap(heap);
    if (heap->stats.threads > (self->activity != DETACHED))
        refgc_abort("refgc_destroy: another thread is still attached");
    unlock_heap(heap);
    refgc_verify_free(heap);
    refgc_finalizers_free(heap);
    refgc_stacks_free(heap);
    refgc_types_free(heap);
    refgc_arena_unmap(&heap->arena);
    refgc_world_free(&heap->world);
    refgc_runs_unmap(&heap->creator);
    if (self != &heap->creator)
        refgc_mutator_free(self);
    free(heap->roots.items);
    free(heap->unprotected.items);
    free(heap);
}

void refgc_set_phase(struct heap *heap, enum refgc_phase phase)
{
    heap->phase = phase;
    heap->sees_every_store = phase == REFGC_MARKING || is_verifying(heap);
    refgc_choose_shading(heap);
}

struct refgc_options refgc_get_options(const struct refgc_heap *handle)
{
    return heap_of(handle)->options;
}

static void apply_options(struct heap *heap, const struct refgc_options *options)
{
    struct refgc_options before = heap->options;
    heap->options = *options;
    refgc_set_phase(heap, heap->phase);
    FOR_EACH_THREAD (thread, heap)
        refgc_interrupt_runs(thread);
    if (options->promotion_age != before.promotion_age)
        refgc_set_promotion_age(heap, options->promotion_age);
    refgc_policy_schedule(heap);
    if (!is_verifying(heap))
        refgc_verify_free(heap);
    else if (before.verify == REFGC_VERIFY_OFF)
        refgc_verify_snapshot(heap);
}

/* Stopping the world here lets everything else read the options with no lock. */
bool refgc_set_options_entered(struct refgc_heap *handle, const struct refgc_options *options,
                               uintptr_t entry)
{
    if (!are_valid(options))
        return false;
    struct mutator *self = enter(handle, entry);
    refgc_stop_world(self);
    apply_options(self->heap, options);
    refgc_resume_world(self);
    return true;
}

void refgc_set_listener(struct refgc_heap *handle, refgc_listener_fn *listener, void *data)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    heap->listener = listener;
    heap->listener_data = data;
    unlock_heap(heap);
}

bool refgc_survived(const struct refgc_heap *handle, const void *object)
{
    const struct heap *heap = heap_of(handle);
    return is_reference(heap, object) && is_marked(heap, object);
}

bool refgc_is_old(const struct refgc_heap *handle, const void *object)
{
    const struct heap *heap = heap_of(handle);
    return refgc_has_barrier && is_reference(heap, object) && has_state(heap, object, STATE_OLD);
}

bool refgc_is_unprotected(const struct refgc_heap *handle, const void *object)
{
    const struct heap *heap = heap_of(handle);
    return is_reference(heap, object) && has_state(heap, object, STATE_UNPROTECTED);
}

enum refgc_phase refgc_current_phase(const struct refgc_heap *handle)
{
    return heap_of(handle)->phase;
}

struct refgc_stats refgc_get_stats(const struct refgc_heap *handle)
{
    struct heap *heap = heap_of(handle);
    lock_heap(heap);
    struct refgc_stats stats = heap->stats;
    FOR_EACH_THREAD (thread, heap) /* runs are counted in advance */
        if (&thread->handle == handle || heap->world.is_stopped)
            stats.allocated_bytes += thread->allocated - refgc_unused_run_bytes(thread);
    stats.unprotected_objects = heap->unprotected.count;
    unlock_heap(heap);
    stats.remembered_unprotected_objects = heap->remembered_unprotected;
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
