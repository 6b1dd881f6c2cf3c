/* What any record may use from a .c file, for mistakes that take more than a line. */
#ifndef REFGC_FAULT_HELPERS_H
#define REFGC_FAULT_HELPERS_H

#include "internal.h"

#include <stdlib.h>

/* Weak, so that every file that includes this shares one of each. */
__attribute__((weak)) _Thread_local struct mutator *this_thread;
__attribute__((weak)) struct mutator *queueing_thread;
__attribute__((weak)) pthread_mutex_t collection_lock = PTHREAD_MUTEX_INITIALIZER;

static inline bool holds_4096(const struct work_list *list)
{
    return list->top - list->base >= 4096;
}

static inline bool was_logged_last(struct mutator *self, const void *holder)
{
    const struct work_list *log = self->barrier_log.list;
    refgc_buffer_flush(&self->barrier_log);
    return !work_list_is_empty(log) && refgc_find_object(&self->handle, log->top[-1]) == holder;
}

/* Going by address leaks the same one in 500 at every collection. */
static inline void mark_if_500th(struct heap *heap, void *object)
{
    size_t cell = ((uintptr_t)object - heap->arena.start) / block_of(heap, object)->cell_bytes;
    if (cell % 500 == 499)
        refgc_mark(heap, object);
}

static inline void mark_if_large(struct heap *heap, void *object)
{
    if (is_large(block_of(heap, object)->type))
        refgc_mark(heap, object);
}

static inline void mark_if_old(struct heap *heap, void *object)
{
    if (has_state(heap, object, STATE_OLD))
        refgc_mark(heap, object);
}

static inline void mark_if_remembered(struct heap *heap, void *object)
{
    if (has_state(heap, object, STATE_REMEMBERED))
        refgc_mark(heap, object);
}

#endif
