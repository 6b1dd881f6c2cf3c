/* Barrier buffers. A barrier adds to three of the heap's work lists: the grey objects, the
 * remembered holders and the barrier's log. If threads pushed onto those directly, they would fight
 * over each list's top at every entry.
 *
 * So each thread has a buffer for each list. It is *flushed* into the list when it is full, when
 * the world is stopped, and when the thread detaches. A pause thus sees every entry, and never
 * looks in a buffer (threads.flushed). */
#include "internal.h"

#include <string.h>

void refgc_buffers_init(struct mutator *thread)
{
    thread->grey.list = &thread->heap->marker.grey;
    thread->remembered_holders.list = &thread->heap->remembered_holders;
    thread->barrier_log.list = &thread->heap->barrier_log;
}

/* A list cannot overflow and is read only in pauses, so one atomic addition claims the room. */
void refgc_buffer_flush(struct buffer *buffer)
{
    if (buffer->count == 0)
        return;
    size_t bytes = buffer->count * sizeof *buffer->items;
    void **room = __atomic_fetch_add(&buffer->list->top, (ptrdiff_t)bytes, __ATOMIC_RELAXED);
    memcpy(room, buffer->items, bytes);
    buffer->count = 0;
}

void refgc_buffers_flush(struct mutator *thread)
{
    refgc_buffer_flush(&thread->grey);
    refgc_buffer_flush(&thread->remembered_holders);
    refgc_buffer_flush(&thread->barrier_log);
}
