/* Majors in steps. */
#include "support.h"

SUITE(incremental);

enum { CHAIN = 10 };

static void start_and_step(int steps)
{
    refgc_start_major(heap);
    while (steps-- > 0)
        refgc_step(heap, 1);
}

Test(incremental, a_step_does_one_unit_of_work)
{
    require_barrier();
    new_list(0, CHAIN);
    for (int i = 0; i < 3; i++)
        refgc_alloc_bytes(heap, 32 * KIB);
    cr_assert_eq(refgc_start_major(heap).phase, REFGC_MARKING);
    for (uint64_t steps = 1; steps <= CHAIN; steps++) {
        cr_assert_eq(refgc_step(heap, 1).phase, REFGC_MARKING);
        cr_assert_eq(stats().marked_objects, steps);
    }
    struct refgc_outcome outcome = refgc_step(heap, 1);
    cr_assert(outcome.majors == 1 && outcome.phase == REFGC_SWEEPING);
    for (size_t swept = 0; swept <= 3; swept++) {
        outcome = refgc_step(heap, 1);
        cr_assert_eq(stats().heap_bytes, 4 * KIB + (3 - swept) * 32 * KIB);
    }
    cr_assert_eq(outcome.phase, REFGC_IDLE);
}

Test(incremental, a_large_array_is_scanned_in_parts)
{
    require_barrier();
    roots[0] = new_object(128 * 100);
    start_and_step(100);
    cr_assert_eq(refgc_current_phase(heap), REFGC_MARKING);
    cr_assert_eq(refgc_step(heap, 1).majors, 1);
    cr_assert_eq(stats().marked_objects, 1);
}

Test(incremental, without_a_barrier_a_major_is_whole)
{
    struct refgc_outcome outcome = refgc_start_major(heap);
    cr_assert_eq(outcome.majors, barrier_is("none"));
    cr_assert_eq(outcome.phase, barrier_is("none") ? REFGC_IDLE : REFGC_MARKING);
}

enum hiding_place { BY_STORE, BY_COPY, IN_ROOT, IN_UNPROTECTED, IN_NEW_OBJECT, BY_RAW_STORE };

/* After some steps, moves an object from the far end of a chain to a place that may be black. */
static bool survives_hiding(enum hiding_place place, int steps)
{
    void **last = new_list(0, CHAIN), **holder = roots[1] = new_object(2), *hidden = new_object(2);
    roots[2] = NULL;
    store(last, 1, hidden);
    start_and_step(steps);
    if (place == BY_STORE)
        store(holder, 0, hidden);
    else if (place == BY_COPY)
        refgc_copy(heap, holder, holder, last + 1, 1);
    else if (place == IN_ROOT)
        roots[2] = hidden;
    else if (place == IN_NEW_OBJECT)
        *(void **)(roots[2] = new_object(2)) = hidden;
    else if (place == BY_RAW_STORE || refgc_unprotect(heap, holder))
        holder[0] = hidden;
    store(last, 1, NULL);
    step_until(REFGC_IDLE);
    return is_alive(hidden);
}

Test(incremental, no_object_can_hide_at_any_step)
{
    for (enum hiding_place place = BY_STORE; place < BY_RAW_STORE; place++)
        for (int steps = 0; steps < 2 * CHAIN; steps++)
            cr_assert(survives_hiding(place, steps), "place %d, step %d", place, steps);
}

Test(incremental, a_store_without_its_barrier_can_hide_one)
{
    require_barrier();
    SET_OPTION(check_invariants, false);
    cr_assert_not(survives_hiding(BY_RAW_STORE, CHAIN / 2));
}

Test(incremental, objects_made_during_the_sweep_are_not_swept)
{
    require_barrier();
    new_list(0, 100);
    void *dead = new_object(2);
    refgc_collect_minor(heap);
    refgc_start_major(heap);
    step_until(REFGC_SWEEPING);
    void **last = new_list(1, 5000);
    step_until(REFGC_IDLE);
    cr_assert_eq(last, dead, "the free cell was not reused");
    for (void **node = roots[1]; node; node = node[0])
        if (!is_alive(node))
            cr_assert_fail("a new object was swept");
}

Test(incremental, allocation_sweeps_before_it_grows_the_heap)
{
    require_barrier();
    make_garbage(MIB);
    size_t resident = stats().resident_bytes;
    refgc_start_major(heap);
    step_until(REFGC_SWEEPING);
    make_garbage(MIB / 2);
    cr_assert_eq(stats().resident_bytes, resident);
}

Test(incremental, a_whole_collection_first_finishes_the_cycle)
{
    require_barrier();
    void **last = new_list(0, CHAIN);
    start_and_step(2);
    struct refgc_outcome outcome = refgc_collect_minor(heap);
    cr_assert(outcome.minors == 1 && outcome.majors == 1 && outcome.phase == REFGC_IDLE);
    start_and_step(2);
    roots[0] = NULL;
    cr_assert_eq(refgc_collect_major(heap).majors, 2);
    cr_assert_not(is_alive(last));
}

Test(incremental, marking_ends_even_if_the_roots_keep_changing)
{
    require_barrier();
    refgc_start_major(heap);
    for (int steps = 0; refgc_current_phase(heap) == REFGC_MARKING; steps++) {
        cr_assert_lt(steps, 100);
        new_list(0, 5);
        refgc_step(heap, 1);
    }
}

Test(incremental, marking_ends_even_if_the_barrier_keeps_finding_work)
{
    require_barrier();
    void **holder = roots[0] = new_object(2);
    refgc_start_major(heap);
    for (int steps = 0; refgc_current_phase(heap) == REFGC_MARKING; steps++) {
        cr_assert_lt(steps, 100);
        store(holder, 0, new_object(2));
        refgc_step(heap, 2);
    }
}

static void track_most_marked(const struct refgc_heap *collected, enum refgc_event event,
                              enum refgc_collection collection, void *data)
{
    static uint64_t at_start;
    uint64_t marked = refgc_get_stats(collected).marked_objects, *most = data;
    (void)collection;
    if (event == REFGC_PAUSE_START)
        at_start = marked;
    else if (marked - at_start > *most)
        *most = marked - at_start;
}

Test(incremental, a_pause_goal_bounds_the_work_of_every_pause)
{
    require_barrier();
    uint64_t most_marked = 0;
    SET_OPTION(automatic, true);
    SET_OPTION(pause_goal_us, 200);
    refgc_set_listener(heap, track_most_marked, &most_marked);
    for (size_t i = 0; i < 200; i++)
        new_list(i % ROOT_COUNT, 20000);
    cr_assert_geq(stats().majors, 3);
    cr_assert_lt(most_marked, 10000);
    cr_assert_lt(stats().resident_bytes, (size_t)3 * ROOT_COUNT * 20000 * 16);
}
