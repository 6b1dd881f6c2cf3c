/* The checker, on an embedder's mistakes. Every other test shows that it raises no false alarm. */
#include "support.h"

static void create_checked_heap(void)
{
    create_exact_heap();
    cr_assert_eq(refgc_get_options(heap).check_invariants, HAS_CHECKS);
    if (!HAS_CHECKS)
        cr_skip_test("needs a library with the checks");
}

TestSuite(invariants, .init = create_checked_heap, .fini = destroy_heap, .timeout = 60);

static void store_raw_into_an_old_holder(void)
{
    void **holder = new_old_object(0, 2);
    holder[0] = new_object(2);
    refgc_collect_minor(heap);
}

Test(invariants, a_missed_barrier_is_named)
{
    require_barrier();
    assert_misuse(store_raw_into_an_old_holder, "invariant gen.old-to-young is broken");
}

Test(invariants, verify_mode_reports_it_instead)
{
    require_barrier();
    SET_OPTION(verify, REFGC_VERIFY_STRICT);
    store_raw_into_an_old_holder();
    struct refgc_missed_barrier finding;
    cr_assert(refgc_verify(heap, &finding) && finding.holder == roots[0]);
}

/* The first step scans the first 128 slots. */
static void store_raw_into_a_half_scanned_holder(size_t slot)
{
    void **holder = roots[0] = new_object(LARGE_SLOTS);
    refgc_start_major(heap);
    refgc_step(heap, 1);
    holder[slot] = new_object(2);
    step_until(REFGC_IDLE);
    cr_assert(is_alive(holder[slot]));
}

static void store_raw_behind_the_marker(void)
{
    store_raw_into_a_half_scanned_holder(127);
}

Test(invariants, a_missed_barrier_behind_the_marker_is_named)
{
    require_barrier();
    assert_misuse(store_raw_behind_the_marker, "invariant incremental.no-black-to-white is broken");
    store_raw_into_a_half_scanned_holder(128);
}

static void root_a_dead_object(void)
{
    void *dead = new_object(2);
    refgc_collect_major(heap);
    roots[0] = dead;
    refgc_collect_major(heap);
}

Test(invariants, a_dangling_root_is_named)
{
    assert_misuse(root_a_dead_object, "invariant heap.no-dangling is broken");
}
