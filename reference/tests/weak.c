/* Weak references, ephemerons and finalizers. */
#include "support.h"

SUITE(weak);

static int calls;

static void count_call(struct refgc_heap *finalizing, void *object, void *data)
{
    (void)finalizing, (void)data;
    cr_assert(is_alive(object));
    calls++;
}

static void revive(struct refgc_heap *finalizing, void *object, void *root)
{
    count_call(finalizing, object, NULL);
    *(void **)root = object;
}

Test(weak, a_reference_is_cleared_exactly_when_its_target_dies)
{
    for (unsigned age = 1; age <= 3; age++) {
        SET_OPTION(promotion_age, age);
        struct refgc_weak *weak = roots[0] = refgc_weak_new(heap, new_old_object(1, 2));
        refgc_collect_major(heap);
        cr_assert_eq(refgc_weak_get(weak), roots[1]);
        roots[1] = NULL;
        refgc_collect_major(heap);
        cr_assert_null(refgc_weak_get(weak));
    }
}

Test(weak, an_old_reference_does_not_keep_a_young_target)
{
    SET_OPTION(promotion_age, 2);
    struct refgc_weak *weak = roots[0] = refgc_weak_new(heap, NULL);
    new_old_object(1, 2);
    refgc_weak_set(heap, weak, roots[1] = new_object(2));
    refgc_collect_minor(heap);
    cr_assert(refgc_weak_get(weak) == roots[1] && !refgc_is_old(heap, roots[1]));
    roots[1] = NULL;
    refgc_collect_minor(heap);
    cr_assert_null(refgc_weak_get(weak));
}

Test(weak, a_target_read_during_marking_survives)
{
    require_barrier();
    struct refgc_weak *weak = roots[0] = refgc_weak_new(heap, new_object(2));
    refgc_start_major(heap);
    refgc_step(heap, 1);
    roots[1] = refgc_weak_get(weak);
    step_until(REFGC_IDLE);
    cr_assert(is_alive(roots[1]) && refgc_weak_get(weak) == roots[1]);
}

Test(weak, an_ephemeron_s_value_does_not_keep_its_key)
{
    void **key = roots[1] = new_object(2), **value = new_object(2);
    store(value, 0, key);
    struct refgc_ephemeron *ephemeron = roots[0] = refgc_ephemeron_new(heap, key, value);
    refgc_collect_major(heap);
    cr_assert(is_alive(value) && refgc_ephemeron_value(ephemeron) == value);
    roots[1] = NULL;
    refgc_collect_major(heap);
    cr_assert(!refgc_ephemeron_key(ephemeron) && !refgc_ephemeron_value(ephemeron));
    cr_assert(!is_alive(key) && !is_alive(value));
}

/* Repeated passes over this many, scattered, would take hours. */
Test(weak, a_long_chain_of_ephemerons_is_resolved)
{
    enum { LENGTH = 1 << 18, ODD_STRIDE = 100003 };
    void **table = roots[0] = new_object(LENGTH), *key = roots[1] = new_object(2);
    for (size_t i = 0; i < LENGTH; i++) {
        void *value = new_object(2);
        store(table, i * ODD_STRIDE % LENGTH, refgc_ephemeron_new(heap, key, value));
        key = value;
    }
    refgc_collect_major(heap);
    cr_assert(is_alive(key));
    roots[1] = NULL;
    refgc_collect_major(heap);
    cr_assert_not(is_alive(key));
}

Test(weak, setting_a_black_ephemeron_keeps_the_value)
{
    require_barrier();
    struct refgc_ephemeron *ephemeron = roots[0] = refgc_ephemeron_new(heap, NULL, NULL);
    refgc_start_major(heap);
    refgc_step(heap, 1);
    refgc_ephemeron_set(heap, ephemeron, roots[1] = new_object(2), new_object(2));
    step_until(REFGC_IDLE);
    cr_assert(is_alive(refgc_ephemeron_value(ephemeron)));
}

Test(weak, finalizers_run_once_even_in_a_cycle)
{
    void **first = roots[0] = new_object(2), **second = new_object(2);
    store(first, 0, second);
    store(second, 0, first);
    cr_assert(refgc_add_finalizer(heap, first, count_call, NULL));
    cr_assert(refgc_add_finalizer(heap, second, count_call, NULL));
    refgc_collect_minor(heap);
    cr_assert_eq(calls, 0);
    roots[0] = NULL;
    refgc_collect_major(heap);
    cr_assert_eq(calls, 2);
    refgc_collect_major(heap);
    cr_assert(calls == 2 && stats().finalized_objects == 2 && !is_alive(first));
}

Test(weak, a_revived_object_keeps_its_children_and_ephemerons_but_not_weak_references)
{
    void **object = new_object(2), *value = new_object(2);
    store(object, 0, new_object(2));
    roots[1] = refgc_weak_new(heap, object);
    roots[2] = refgc_ephemeron_new(heap, object, value);
    cr_assert(refgc_add_finalizer(heap, object, revive, &roots[0]));
    refgc_collect_minor(heap);
    refgc_collect_major(heap);
    cr_assert(calls == 1 && roots[0] == object && is_alive(object[0]));
    cr_assert_null(refgc_weak_get(roots[1]));
    cr_assert(refgc_ephemeron_value(roots[2]) == value && is_alive(value));
}

Test(weak, a_revived_weak_reference_keeps_only_a_revived_target)
{
    void **object = new_object(2);
    store(object, 0, refgc_weak_new(heap, object));
    store(object, 1, refgc_weak_new(heap, new_object(2)));
    cr_assert(refgc_add_finalizer(heap, object, revive, &roots[0]));
    refgc_collect_major(heap);
    cr_assert_eq(refgc_weak_get(object[0]), object);
    cr_assert_null(refgc_weak_get(object[1]));
}

static void start_a_major(struct refgc_heap *finalizing, void *object, void *data)
{
    (void)object, (void)data;
    refgc_start_major(finalizing);
}

Test(weak, a_finalizer_decides_the_phase_that_a_collection_leaves)
{
    require_barrier();
    cr_assert(refgc_add_finalizer(heap, new_object(2), start_a_major, NULL));
    cr_assert_eq(refgc_collect_major(heap).phase, REFGC_MARKING);
}

Test(weak, an_idle_step_runs_queued_finalizers)
{
    SET_OPTION(run_finalizers, false);
    cr_assert(refgc_add_finalizer(heap, new_object(2), count_call, NULL));
    refgc_collect_major(heap);
    SET_OPTION(run_finalizers, true);
    refgc_step(heap, 1);
    cr_assert(calls == 1 && stats().pauses == 1);
}

Test(weak, queued_finalizers_wait_until_asked_for)
{
    SET_OPTION(run_finalizers, false);
    cr_assert(refgc_add_finalizer(heap, new_object(2), count_call, NULL));
    for (int i = 0; i < 3; i++)
        refgc_collect_major(heap);
    cr_assert(calls == 0 && stats().pending_finalizers == 1);
    cr_assert(refgc_run_finalizers(heap) == 1 && calls == 1 && stats().pending_finalizers == 0);
}

static void collect_and_add_another(struct refgc_heap *finalizing, void *object, void *data)
{
    cr_assert(refgc_add_finalizer(finalizing, new_object(2), count_call, NULL));
    refgc_collect_major(finalizing);
    cr_assert(calls == 0 && refgc_run_finalizers(finalizing) == 0);
    count_call(finalizing, object, data);
}

Test(weak, a_finalizer_may_allocate_and_collect)
{
    cr_assert(refgc_add_finalizer(heap, new_object(2), collect_and_add_another, NULL));
    refgc_collect_minor(heap);
    cr_assert_eq(calls, 2);
}

Test(weak, the_limit_waits_for_finalized_objects_to_go)
{
    SET_OPTION(heap_limit_bytes, MIB);
    cr_assert(refgc_add_finalizer(heap, refgc_alloc_bytes(heap, MIB), count_call, NULL));
    cr_assert_not_null(refgc_alloc_bytes(heap, MIB));
}
