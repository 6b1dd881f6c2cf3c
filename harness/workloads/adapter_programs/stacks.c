/* The coroutine-stacks experiment. Each coroutine holds one object on its own stack, and the middle
 * one collects, so there are suspended stacks on both sides of the running one. The size is their
 * number. No held pointer is ever followed, so a crash is the collector's. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

static const struct sc_form item_form = {.slots = 2, .is_numbered = true};

static enum { TO_HOLD, TO_YIELD, TO_COLLECT } next_action;
static uint32_t held, lost;
static sc_ref item;

static void note_reclaimed(sc_id id)
{
    lost += id <= held;
}

static int carry_on(void)
{
    sc_heap heap = sc_heap_of(sc_benchmark.context);
    if (next_action == TO_HOLD) {
        next_action = TO_YIELD;
        item = sc_heap_new(heap, item_form, ++held);
        sc_benchmark.adapter->hold(heap, &(struct sc_hold){.from = item});
    }
    if (next_action == TO_COLLECT)
        sc_collect_everything();
    else
        sc_heap_release(heap, item);
    return SC_YIELD;
}

/* `names` are the shapes that would do, best first. */
static unsigned find_shape(const char *const *names)
{
    for (; *names; names++) {
        int shape = sc_offer_find(sc_benchmark.offer, SC_SHAPE_NAMES, *names);
        if (shape >= 0 && sc_benchmark.adapter->hold && sc_benchmark_has(SC_RECLAMATION))
            return (unsigned)shape;
    }
    sc_skip_workload("needs coroutines on stacks that the program allocates");
}

static void try_stacks(sc_heap heap, uint32_t count, const char *const *names)
{
    unsigned shape = find_shape(names);
    sc_ref middle = SC_NO_REF;
    sc_suspend_automatic_collection();
    sc_benchmark.on_reclaimed = note_reclaimed;
    sc_benchmark.on_continue = carry_on;
    for (uint32_t index = 0; index < count; index++) {
        sc_ref coroutine = sc_register_new_shaped(shape, 0);
        middle = index == count / 2 ? coroutine : middle;
        next_action = TO_HOLD;
        sc_benchmark.adapter->resume(heap, coroutine);
    }
    next_action = TO_COLLECT;
    sc_benchmark.adapter->resume(heap, middle);
    sc_measure("objects", held);
    sc_measure("lost", lost);
    sc_measure("is_pcl",
               shape == (unsigned)sc_offer_find(sc_benchmark.offer, SC_SHAPE_NAMES, *names));
    sc_work_done();
}

SC_WORKLOAD(stacks_heap)
{
    try_stacks(heap, size,
               (const char *[]){"pcl-unregistered-malloc", "unregistered-malloc", NULL});
}

SC_WORKLOAD(stacks_carved)
{
    try_stacks(heap, size,
               (const char *[]){"pcl-unregistered-carved", "unregistered-carved", NULL});
}

SC_WORKLOAD(stacks_registered)
{
    try_stacks(heap, size, (const char *[]){"pcl-malloc-rooted", "coroutine-rooted", NULL});
}
