/* Letters from any thread to one reader at a time. Posting takes no lock and calls no allocator,
 * so a thread may be stopped in the middle of it, or post while the others are stopped. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct sc_letter {
    uint32_t subject;
    uint64_t body;
};

/* It starts zeroed. */
struct sc_mailbox {
    _Atomic(struct sc_pigeonhole *) holes;
    _Atomic uint32_t posted;
    uint32_t first_unread;
};

/* False if there is no room. */
bool sc_post(struct sc_mailbox *mailbox, struct sc_letter letter);
void sc_read_letters(struct sc_mailbox *mailbox, void (*read)(void *context, struct sc_letter),
                     void *context);

static inline bool sc_has_letters(struct sc_mailbox *mailbox)
{
    return atomic_load_explicit(&mailbox->posted, memory_order_relaxed);
}
