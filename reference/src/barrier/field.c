/* Field logging: each old slot that is given a young child is logged (slot_log.c), so the minor
 * reads no other. The mutator pays instead: every store into an old object is a call. */
#include "../internal.h"

const bool refgc_has_barrier = true;

const char *refgc_barrier_name(void)
{
    return "field";
}

void refgc_barrier_record(struct heap *heap, struct mutator *by, void *holder, void **slot)
{
    (void)holder;
    refgc_slot_log_add(heap, by, slot);
}

void refgc_barrier_scan(struct heap *heap)
{
    refgc_slot_log_scan(heap);
}

void refgc_barrier_forget(struct heap *heap)
{
    refgc_slot_log_forget(heap);
}
