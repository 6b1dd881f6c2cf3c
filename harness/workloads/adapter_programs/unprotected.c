/* An old array holds objects that never change. Those with a barrier grow old and cost a minor
 * nothing, while each one without has to be scanned every time. The size is their number. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

#include <sys/param.h>

enum { SHARES = 10, MINORS = 15, COUNTED = 100 };

static const struct sc_form item_form = {.slots = 2, .is_numbered = true};
static unsigned unprotected_shape;

static sc_ref new_item(sc_heap heap, bool is_unprotected, uint32_t number)
{
    if (!is_unprotected)
        return sc_heap_new(heap, item_form, number);
    const struct sc_offer_shape *shape = &sc_benchmark.offer->shapes[unprotected_shape];
    uint32_t elements = MAX(shape->min_elements, MIN(item_form.slots, shape->max_elements));
    return sc_register_allocate(unprotected_shape, elements, 0, number);
}

/* How far the collector's count rises when an old array is given COUNTED new objects. */
static double count_remembered(sc_heap heap, bool are_unprotected)
{
    struct sc_form array_form = {.slots = COUNTED};
    sc_ref array = sc_heap_new(heap, array_form, 0);
    sc_collect_everything();
    sc_age_everything();
    int64_t before = sc_benchmark.adapter->remembered_unprotected(heap);
    for (uint32_t slot = 0; slot < COUNTED; slot++)
        sc_heap_put(heap, array, array_form, slot, new_item(heap, are_unprotected, 1));
    sc_timed_minor();
    int64_t after = sc_benchmark.adapter->remembered_unprotected(heap);
    sc_heap_release(heap, array);
    return (double)(after - before);
}

static double median_minor(void)
{
    double seconds[MINORS];
    sc_collect_everything();
    sc_age_everything();
    for (unsigned minor = 0; minor < MINORS; minor++)
        seconds[minor] = sc_timed_minor();
    return sc_percentile(seconds, MINORS, 0.5);
}

static void check_items(sc_heap heap, sc_ref array, struct sc_form array_form)
{
    for (uint32_t slot = 0; slot < array_form.slots; slot++) {
        sc_ref item = sc_heap_get(heap, array, array_form, slot);
        sc_verify_answer(sc_register_id(item, unprotected_shape) == slot + 1, "an item has gone");
        sc_heap_release(heap, item);
    }
}

SC_WORKLOAD(unprotected)
{
    int shape = sc_first_shape(SC_UNPROTECTED | SC_HOLDER, SC_COROUTINE);
    if (shape < 0 || !sc_has_generations() || sc_benchmark.offer->shapes[shape].max_objects)
        sc_skip_workload("needs generations and unprotected objects");
    unprotected_shape = (unsigned)shape;
    if (sc_benchmark.adapter->remembered_unprotected) {
        sc_measure("remembered_after_protected", count_remembered(heap, false));
        sc_measure("remembered_after_unprotected", count_remembered(heap, true));
    }

    struct sc_form array_form = {.slots = size};
    sc_ref array = sc_heap_new(heap, array_form, 0);
    double seconds = 0;
    for (uint32_t share = 0; share <= SHARES; share++) {
        for (uint32_t slot = share ? share - 1 : 0; slot < size; slot += share ? SHARES : 1)
            sc_heap_put(heap, array, array_form, slot, new_item(heap, share > 0, slot + 1));
        seconds = median_minor();
        sc_tabulate("minors", "unprotected_share", (double)share / SHARES);
        sc_tabulate("minors", "minor_s", seconds);
        sc_checkpoint(sc_form_bytes(array_form) + size * sc_form_bytes(item_form));
    }
    sc_measure("minor_s", seconds);
    sc_work_done();
    check_items(heap, array, array_form);
}
