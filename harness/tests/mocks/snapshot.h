/* The toy collector, made incremental with a deletion barrier. A step scans one object. */
#pragma once

#define sc_adapter_main starter_main
#include "starter/adapter.c" // NOLINT(bugprone-suspicious-include)
#undef sc_adapter_main

void sc_adapter_main(void);

static bool is_marking, drop_runs_barrier;

static void shade(struct toy_heap *heap, struct toy_object **slot)
{
    if (is_marking)
        toy_mark(heap, slot, 1);
}

static bool allocate_black(void *heap, const struct sc_allocation *allocation)
{
    bool has_room = allocate(heap, allocation);
    if (has_room)
        registers[allocation->to]->is_marked = is_marking;
    return has_room;
}

/* As where the registers are slots of a heap object: what they pass on is marked as well. */
static void drop_and_perhaps_shade(void *heap, unsigned reg)
{
    if (drop_runs_barrier)
        shade(heap, &registers[reg]);
    drop(heap, reg);
}

static enum sc_collection step(struct toy_heap *heap)
{
    struct toy_object *object = heap->gray;
    if (!is_marking) {
        is_marking = true;
        toy_mark(heap, heap->roots, heap->root_count);
    } else if (object) {
        heap->gray = object->next_gray;
        toy_mark(heap, object->slots, TOY_SLOTS);
    } else {
        toy_sweep(heap, heap->young);
        heap->young = heap->old;
        heap->old = NULL;
        for (object = heap->young; object; object = object->next)
            object->is_marked = false;
        is_marking = false;
    }
    return is_marking ? SC_RAN_MARKING : SC_RAN_CYCLE_END;
}

static enum sc_collection collect_in_steps(void *heap, enum sc_request request)
{
    if (request == SC_COLLECT_STEP)
        return step(heap);
    for (int cycles = is_marking ? 2 : 1; cycles > 0;)
        cycles -= step(heap) == SC_RAN_CYCLE_END;
    return SC_RAN_MAJOR;
}
