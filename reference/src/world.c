/* Stopping the world. A pause reads and changes everything with no lock, so first every other
 * thread must stand still, with its registers on its stack and no store half announced
 * (threads.stopped).
 *
 * No signal forces that. The *stopper* raises a flag in each handle, and waits. A thread sees the
 * flag at its next *safepoint*, and *parks* there. One that is *blocked* outside the heap is as
 * good as parked, and parks if it comes back too soon. The wait is the *time to safepoint*. */
#include "internal.h"

#include <time.h>

static void wait_for_the_others(struct mutator *self);
static void set_activity(struct mutator *self, enum activity activity);

/* ---- The stopper ---------------------------------------------------------------------------- */

/* This is a safepoint too, since another thread may have asked first. */
void refgc_stop_world(struct mutator *self)
{
    struct heap *heap = self->heap;
    lock_heap(heap);
    set_activity(self, QUEUED);
    refgc_await_turn(&heap->world);
    self->activity = RUNNING;
    heap->world.stopper = self;
    wait_for_the_others(self);
    heap->world.is_stopped = true;
    unlock_heap(heap);
    FOR_EACH_THREAD (thread, heap) {
        REQUIRE(heap, "threads.mode", thread->handle.sees_every_store == heap->sees_every_store);
        refgc_buffers_flush(thread);
        refgc_settle_allocation(thread);
    }
}

static bool others_are_running(const struct mutator *self)
{
    FOR_EACH_THREAD (thread, self->heap)
        if (thread != self && thread->activity == RUNNING)
            return true;
    return false;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void wait_for_the_others(struct mutator *self)
{
    struct world *world = &self->heap->world;
    world->waited_ns = 0;
    if (!others_are_running(self))
        return;
    uint64_t start = now_ns();
    FOR_EACH_THREAD (thread, self->heap)
        __atomic_store_n(&thread->handle.must_stop, thread != self, __ATOMIC_RELAXED);
    while (others_are_running(self))
        pthread_cond_wait(&world->stopped, &world->lock);
    world->waited_ns = now_ns() - start;
}

/* A parked thread counts as running from here on, before it has woken. So it always gets as far as
 * its next safepoint, however soon the next stop comes. */
void refgc_resume_world(struct mutator *self)
{
    struct heap *heap = self->heap;
    lock_heap(heap);
    FOR_EACH_THREAD (thread, heap) {
        thread->handle.sees_every_store = heap->sees_every_store; /* threads.mode */
        __atomic_store_n(&thread->handle.must_stop, false, __ATOMIC_RELAXED);
        refgc_settle_allocation(thread);
        if (thread->activity == PARKED)
            thread->activity = RUNNING;
    }
    heap->world.stopper = NULL;
    heap->world.is_stopped = false;
    refgc_end_turn(&heap->world);
    unlock_heap(heap);
}

/* During a thread's turn no other is the stopper. These two need the lock. */
void refgc_await_turn(struct world *world)
{
    for (uint64_t mine = world->next_turn++; world->turn != mine;)
        pthread_cond_wait(&world->resumed, &world->lock);
}

void refgc_end_turn(struct world *world)
{
    world->turn++;
    if (!is_only_thread())
        pthread_cond_broadcast(&world->resumed);
}

/* ---- The others ----------------------------------------------------------------------------- */

static void set_activity(struct mutator *self, enum activity activity)
{
    struct world *world = &self->heap->world;
    self->activity = activity;
    if (world->stopper)
        pthread_cond_signal(&world->stopped);
}

/* Returns at once, and running, unless there is a stopper. */
void refgc_park(struct mutator *self)
{
    struct world *world = &self->heap->world;
    lock_heap(self->heap);
    set_activity(self, world->stopper ? PARKED : RUNNING);
    while (self->activity == PARKED)
        pthread_cond_wait(&world->resumed, &world->lock);
    unlock_heap(self->heap);
}

void refgc_poll_slow_entered(struct refgc_heap *handle, uintptr_t entry)
{
    refgc_park(enter(handle, entry));
}

/* The function's frames lie below `entry`, so no scan sees them change. */
void refgc_block_entered(struct refgc_heap *handle, void (*function)(void *), void *argument,
                         uintptr_t entry)
{
    struct mutator *self = enter(handle, entry);
    lock_heap(self->heap);
    set_activity(self, BLOCKED);
    unlock_heap(self->heap);
    function(argument);
    refgc_park(self);
}

void refgc_world_init(struct world *world)
{
    *world = (struct world){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .stopped = PTHREAD_COND_INITIALIZER,
                            .resumed = PTHREAD_COND_INITIALIZER};
}

void refgc_world_free(struct world *world)
{
    pthread_cond_destroy(&world->resumed);
    pthread_cond_destroy(&world->stopped);
    pthread_mutex_destroy(&world->lock);
}
