/* The invariants about each thread's own state, checked while the world is stopped. */
#include "check.h"

/* The lock is for the activities: a blocked thread may come back and park at any time. */
static void check_stopped(struct heap *heap)
{
    lock_heap(heap);
    FOR_EACH_THREAD (thread, heap)
        if (thread != heap->world.stopper && thread->activity == RUNNING)
            BROKEN("threads.stopped", "the thread with the handle %p runs during a pause",
                   (void *)thread);
    unlock_heap(heap);
}

static void check_buffers(const struct mutator *thread)
{
    if (thread->grey.count || thread->remembered_holders.count || thread->barrier_log.count)
        BROKEN("threads.flushed", "the thread with the handle %p has entries in a buffer",
               (const void *)thread);
}

static void check_runs(const struct heap *heap)
{
    size_t runs = 0, blocks = 0;
    FOR_EACH_THREAD (thread, heap) {
        for (const struct refgc_run *run = thread->runs_in_use; run; run = run->next, runs++)
            if (((const struct block *)run->block)->run != run)
                BROKEN("threads.runs", "the run at %p is in a block that is not its own",
                       (void *)run->cursor);
    }
    FOR_EACH_BLOCK (block, heap)
        blocks += block->run != NULL;
    if (blocks != runs)
        BROKEN("threads.runs", "%zu blocks are taken, and threads have %zu runs", blocks, runs);
}

static void check_stacks(const struct mutator *thread)
{
    if (thread->running->runner != thread)
        BROKEN("threads.stacks", "the stack at %p does not know its runner",
               (void *)thread->running->base);
    if (!thread->running->is_dirty || !thread->main_stack.is_dirty)
        BROKEN("stack.dirty", "a running stack or a main stack is clean");
}

void refgc_check_threads(struct heap *heap)
{
    check_stopped(heap);
    check_runs(heap);
    FOR_EACH_THREAD (thread, heap) {
        check_buffers(thread);
        check_stacks(thread);
    }
}
