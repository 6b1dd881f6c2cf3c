#include "base/mailbox.h"

#include <stddef.h>
#include <sys/mman.h>

enum { HOLES = 1 << 24 }; /* only the pages in use take memory */
enum { EMPTY, FULL, READ };

struct sc_pigeonhole {
    _Atomic uint32_t state;
    uint32_t subject;
    uint64_t body;
};

static struct sc_pigeonhole *holes_of(struct sc_mailbox *mailbox)
{
    struct sc_pigeonhole *holes = mailbox->holes;
    if (holes)
        return holes;
    struct sc_pigeonhole *fresh = mmap(NULL, HOLES * sizeof *fresh, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (fresh != MAP_FAILED && !atomic_compare_exchange_strong(&mailbox->holes, &holes, fresh))
        munmap(fresh, HOLES * sizeof *fresh);
    return mailbox->holes;
}

bool sc_post(struct sc_mailbox *mailbox, struct sc_letter letter)
{
    struct sc_pigeonhole *holes = holes_of(mailbox);
    uint32_t index = holes ? mailbox->posted++ : HOLES;
    if (index >= HOLES)
        return false;
    holes[index].subject = letter.subject;
    holes[index].body = letter.body;
    atomic_store_explicit(&holes[index].state, FULL, memory_order_release);
    return true;
}

/* A hole that has been claimed and not yet filled is left for the next time. */
void sc_read_letters(struct sc_mailbox *mailbox, void (*read)(void *context, struct sc_letter),
                     void *context)
{
    uint32_t end = mailbox->posted;
    struct sc_pigeonhole *holes = mailbox->holes;
    for (uint32_t index = mailbox->first_unread; index < end && index < HOLES; index++) {
        struct sc_pigeonhole *hole = &holes[index];
        uint32_t state = atomic_load_explicit(&hole->state, memory_order_acquire);
        if (state == EMPTY)
            continue;
        if (state == FULL)
            read(context, (struct sc_letter){hole->subject, hole->body});
        bool is_first = index == mailbox->first_unread;
        atomic_store_explicit(&hole->state, is_first ? EMPTY : READ, memory_order_relaxed);
        mailbox->first_unread += is_first;
    }
    if (mailbox->first_unread == end && atomic_compare_exchange_strong(&mailbox->posted, &end, 0))
        mailbox->first_unread = 0;
}
