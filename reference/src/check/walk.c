/* When the checker walks the heap: as a pause starts, as its marking ends, and as it ends.
 *
 * A walk at each of a million steps over a large heap would never finish. So, unless the option
 * `check_every_pause` is on, walks have a budget that is counted in cells and slots. It covers the
 * start of a program, and then grows with the collector's own work. A pause that finds it spent has
 * only the assertions. */
#include "check.h"

enum {
    FIRST_BUDGET = 1 << 22,
    BUDGET_PER_PAUSE = 256,
    BUDGET_PER_MARKED_OBJECT = 8,
};

void refgc_check_pause_start(struct heap *heap)
{
    struct checker *checker = &heap->checker;
    if (heap->phase != REFGC_MARKING)
        checker->pass_before_marking = heap->stacks.pass;
    uint64_t budget = FIRST_BUDGET + BUDGET_PER_PAUSE * heap->stats.pauses +
                      BUDGET_PER_MARKED_OBJECT * heap->stats.marked_objects;
    checker->walks_this_pause = heap->options.check_every_pause || checker->work <= budget;
    if (checker->walks_this_pause)
        refgc_check_between_pauses(heap);
}

void refgc_check_marking_end(struct heap *heap, enum refgc_collection collection)
{
    if (heap->checker.walks_this_pause)
        refgc_check_after_marking(heap, collection);
}

void refgc_check_pause_end(struct heap *heap)
{
    if (heap->checker.walks_this_pause)
        refgc_check_between_pauses(heap);
}

void refgc_check_each_edge(struct heap *heap, void *holder, slot_visitor *visit)
{
    if (is_weak(heap, holder)) {
        struct refgc_ephemeron *object = holder;
        visit(heap, holder, &object->waiter.key);
        if (is_ephemeron(heap, object))
            visit(heap, holder, &object->value);
    } else {
        refgc_each_slot(heap, holder, visit);
    }
}

static void each_finalizer(struct heap *heap, struct finalizer_list *list, slot_visitor *visit)
{
    struct finalizer *entry;
    STAILQ_FOREACH (entry, list, link)
        visit(heap, NULL, &entry->object);
}

/* An object with a finalizer counts too: no collection may free it. The holder is NULL. */
void refgc_check_each_root(struct heap *heap, slot_visitor *visit)
{
    for (size_t i = 0; i < heap->roots.count; i += 2)
        for (void **slot = heap->roots.items[i]; slot != heap->roots.items[i + 1]; slot++)
            visit(heap, NULL, slot);
    each_finalizer(heap, &heap->finalizers.young, visit);
    each_finalizer(heap, &heap->finalizers.old, visit);
    each_finalizer(heap, &heap->finalizers.pending, visit);
    FOR_EACH_THREAD (thread, heap)
        if (thread->finalizing)
            visit(heap, NULL, &thread->finalizing->object);
}
