/* Conditions for REQUIRE that take more than a line. */
#include "check.h"

/* Whether nothing more can be marked: no object is grey, and none has yet to wake a waiter. */
bool refgc_is_at_fixpoint(const struct heap *heap)
{
    const struct refgc_stack *stack;
    LIST_FOREACH (stack, &heap->stacks.dirty, dirty_link)
        if (stack->waiter.key && is_marked(heap, stack->waiter.key) &&
            stack->scanned_pass != heap->stacks.pass)
            return false;
    bool has_undecided = heap->weak.undecided_ephemerons->next; /* only a list's end has no link */
    return work_list_is_empty(&heap->marker.grey) && !has_undecided;
}

READS_STACKS void *refgc_held_without(const struct heap *heap, const struct refgc_stack *stack,
                                      uint8_t bit)
{
    uintptr_t from = stack->runner ? stack->runner->entry : stack->saved;
    const struct refgc_stack *carved = LIST_FIRST(&stack->carved);
    for (uintptr_t word = round_up(from, REFGC_WORD); from && word + REFGC_WORD <= stack->top;) {
        if (carved && word + REFGC_WORD > carved->base) {
            word = max_size(word, round_up(carved->top, REFGC_WORD));
            carved = LIST_NEXT(carved, carved_link);
            continue;
        }
        void *object = refgc_object_at(heap, *(void **)word);
        if (object && !has_state(heap, object, bit))
            return object;
        word += REFGC_WORD;
    }
    return NULL;
}

bool refgc_may_be_clean(const struct heap *heap, const struct refgc_stack *stack)
{
    return !stack->runner && !refgc_held_without(heap, stack, STATE_OLD);
}

bool refgc_run_is_free(const struct heap *heap, const struct refgc_run *run)
{
    const struct block *block = run->block;
    struct refgc_run rest = *run;
    for (void *cell; (cell = refgc_take_cell(&rest, block->cell_bytes));)
        if (has_state(heap, cell, STATE_ANY))
            return false;
    return run_frontier(run) >= block->frontier;
}

/* A mutex does not say who holds it, so this misses a caller without it while another has it. */
bool refgc_is_exclusive(struct heap *heap)
{
    if (is_only_thread() || pthread_mutex_trylock(&heap->world.lock) != 0)
        return true;
    bool is_stopped = heap->world.is_stopped;
    pthread_mutex_unlock(&heap->world.lock);
    return is_stopped;
}

/* Reads 32 KiB at most, since reading a huge object would fault in all of its pages. */
bool refgc_starts_with_zeros(const void *object, size_t bytes)
{
    const uintptr_t *words = object;
    for (size_t i = 0; i < min_size(bytes, 32 * KIB) / REFGC_WORD; i++)
        if (words[i])
            return false;
    return true;
}
