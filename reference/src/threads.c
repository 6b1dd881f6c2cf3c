/* Attaching and detaching threads. Neither stops the others, and either may come in the middle of
 * a cycle.
 *
 * A thread that attaches has nothing to catch up on. Its stack is dirty, so the pause that ends a
 * marking will scan it (incremental.rescan), and it copies the barrier's mode (threads.mode). One
 * that detaches hands over what only it has: its buffers and its runs. */
#include "internal.h"

#include <errno.h>
#include <stdlib.h>

/* ---- Attaching ------------------------------------------------------------------------------ */

struct refgc_heap *refgc_attach(struct refgc_heap *handle, void *stack_top)
{
    struct mutator *self = calloc(1, sizeof *self);
    if (!self || !refgc_mutator_init(self, heap_of(handle), stack_top)) {
        free(self);
        errno = ENOMEM;
        return NULL;
    }
    refgc_mutator_join(self);
    return &self->handle;
}

/* The part that can fail. It touches nothing that is shared. */
bool refgc_mutator_init(struct mutator *self, struct heap *heap, void *stack_top)
{
    self->heap = heap;
    self->id = pthread_self();
    refgc_buffers_init(self);
    return refgc_find_main_stack(&self->main_stack, stack_top) && refgc_runs_reserve(self);
}

/* A pause goes through the list of threads with no lock, so this waits for a turn between two. */
void refgc_mutator_join(struct mutator *self)
{
    struct heap *heap = self->heap;
    lock_heap(heap);
    if (refgc_calling_thread(heap))
        refgc_abort(
            "refgc_attach: this thread is attached already, or one ended without detaching");
    refgc_await_turn(&heap->world);
    self->handle.state_bias = heap->marker.state_bias;
    self->handle.card_bias = heap->card_bias;
    self->handle.sees_every_store = heap->sees_every_store;
    refgc_stacks_attach(self);
    LIST_INSERT_HEAD(&heap->world.threads, self, link);
    heap->stats.threads++;
    refgc_end_turn(&heap->world);
    unlock_heap(heap);
}

/* NULL if it is not attached. Needs the lock. */
struct mutator *refgc_calling_thread(const struct heap *heap)
{
    FOR_EACH_THREAD (thread, heap)
        if (pthread_equal(thread->id, pthread_self()))
            return thread;
    return NULL;
}

/* ---- Detaching ------------------------------------------------------------------------------ */

/* No pause is under way, since this thread is running. But a stopper may be waiting for it. */
void refgc_detach_entered(struct refgc_heap *handle, uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    struct heap *heap = self->heap;
    if (self->running != &self->main_stack || self->finalizing)
        refgc_abort("refgc_detach: called in a coroutine or a finalizer");
    refgc_verify_close_newest(self);
    refgc_buffers_flush(self);
    bool is_creator = self == &heap->creator; /* once it is unlocked, the heap may be destroyed */
    lock_heap(heap);
    refgc_retire_runs(self);
    refgc_stacks_detach(self);
    LIST_REMOVE(self, link);
    heap->stats.threads--;
    self->activity = DETACHED;
    pthread_cond_signal(&heap->world.stopped);
    unlock_heap(heap);
    if (!is_creator)
        refgc_mutator_free(self);
}

void refgc_mutator_free(struct mutator *self)
{
    refgc_runs_unmap(self);
    free(self);
}
