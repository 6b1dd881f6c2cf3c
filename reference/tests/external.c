/* External bytes. The buffers are imaginary: the counter stands for them. */
#include "support.h"

static void create_automatic_heap(void)
{
    create_exact_heap();
    SET_OPTION(automatic, true);
}

TestSuite(external, .init = create_automatic_heap, .fini = destroy_heap, .timeout = 60);

static uint64_t collections(void)
{
    return stats().minors + stats().majors;
}

static void release(struct refgc_heap *finalizing, void *object, void *data)
{
    (void)object, (void)data;
    refgc_report_external(finalizing, -(ptrdiff_t)MIB);
}

/* Each owner lives until `kept` more have been made. Returns the most bytes held at once. */
static size_t churn_owners(size_t kept)
{
    size_t peak = 0;
    for (size_t i = 0; i < 2000; i++) {
        void *owner = new_object(2);
        cr_assert(refgc_add_finalizer(heap, owner, release, NULL));
        refgc_report_external(heap, MIB);
        if (kept)
            roots[i % kept] = owner;
        peak = stats().external_bytes > peak ? stats().external_bytes : peak;
    }
    return peak;
}

Test(external, a_report_brings_a_collection_at_the_next_allocation)
{
    new_object(2);
    refgc_report_external(heap, 64 * MIB);
    cr_assert_eq(collections(), 0);
    for (int i = 0; i < 100; i++) {
        new_object(2);
        cr_assert_eq(collections(), 1);
    }
}

Test(external, bytes_that_come_and_go_bring_none)
{
    for (int i = 0; i < 100; i++) {
        refgc_report_external(heap, MIB / 2);
        new_object(2);
        refgc_report_external(heap, -(ptrdiff_t)MIB / 2);
    }
    cr_assert_eq(collections(), 0);
}

Test(external, young_owners_need_only_minors)
{
    cr_assert_leq(churn_owners(0), 2 * MIB);
    cr_assert(barrier_is("none") || stats().majors == 0);
}

Test(external, old_owners_lead_to_majors)
{
    cr_assert_leq(churn_owners(ROOT_COUNT), (ROOT_COUNT + 24) * MIB);
    cr_assert_gt(stats().majors, 0);
}

Test(external, requested_minors_do_not_put_off_the_major)
{
    for (int i = 0; i < 100; i++) {
        roots[0] = new_object(2);
        cr_assert(refgc_add_finalizer(heap, roots[0], release, NULL));
        refgc_report_external(heap, MIB);
        refgc_collect_minor(heap);
        cr_assert_leq(stats().external_bytes, 24 * MIB);
    }
}

Test(external, reports_drive_an_incremental_major_to_its_end)
{
    SET_OPTION(pause_goal_us, 100);
    void **last = new_list(ROOT_COUNT - 1, 200000);
    cr_assert_leq(churn_owners(ROOT_COUNT - 1), (ROOT_COUNT + 48) * MIB);
    cr_assert(is_alive(last));
}

Test(external, the_total_does_not_wrap)
{
    refgc_report_external(heap, 10);
    refgc_report_external(heap, PTRDIFF_MIN);
    cr_assert_eq(stats().external_bytes, 0);
    for (int i = 0; i < 3; i++)
        refgc_report_external(heap, PTRDIFF_MAX);
    cr_assert_eq(stats().external_bytes, PTRDIFF_MAX);
}
