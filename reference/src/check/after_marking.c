/* The invariants that hold when a marking ends, checked before the sweep can do any harm. */
#include "check.h"

static void report_unmarked(const struct heap *heap, bool has_barrier, const char *kind,
                            const void *place, const void *child)
{
    if (heap->phase == REFGC_MARKING && !has_barrier)
        BROKEN("incremental.rescan", "the %s at %p holds the unmarked %p", kind, place, child);
    BROKEN("mark.complete", "the %s at %p holds the unmarked %p", kind, place, child);
}

static void check_child(struct heap *heap, void *holder, void **slot)
{
    heap->checker.work++;
    if (is_unmarked_reference(heap, *slot))
        report_unmarked(heap, holder && !has_state(heap, holder, STATE_UNPROTECTED),
                        holder ? "slot" : "root", slot, *slot);
}

static void check_object(struct heap *heap, void *object)
{
    if (!is_marked(heap, object))
        return;
    const struct refgc_ephemeron *weak = is_weak(heap, object) ? object : NULL;
    if (weak && (weak->next || is_unmarked_reference(heap, weak->waiter.key)))
        BROKEN("weak.order", "the weak reference or ephemeron %p is still undecided", object);
    refgc_check_each_edge(heap, object, check_child);
}

/* A clean stack's words prove nothing: a stale one may point at a cell that has been reused. */
static void check_stack(struct heap *heap, const struct refgc_stack *stack,
                        enum refgc_collection collection)
{
    heap->checker.work++;
    if (stack->is_dirty) {
        const void *unmarked = refgc_held_without(heap, stack, heap->marker.mark);
        if (unmarked)
            report_unmarked(heap, false, "stack", (void *)stack->base, unmarked);
    } else if (collection == REFGC_MAJOR &&
               stack->scanned_pass <= heap->checker.pass_before_marking) {
        BROKEN("stack.dirty", "a major has skipped the stack at %p", (void *)stack->base);
    }
}

void refgc_check_after_marking(struct heap *heap, enum refgc_collection collection)
{
    refgc_check_each_root(heap, check_child);
    if (heap->options.scan_stacks) {
        const struct refgc_stack *stack;
        LIST_FOREACH (stack, &heap->stacks.all, link)
            check_stack(heap, stack, collection);
    }
    refgc_each_object(heap, check_object);
}
