/* How much memory the heap takes: pages, the splitting of blocks, and the nursery. */
#include "support.h"

#include <string.h>

SUITE(sizing);

Test(sizing, a_rare_size_takes_one_page)
{
    for (size_t i = 0; i < ROOT_COUNT; i++)
        roots[i] = new_object(2 + i);
    cr_assert_eq(stats().heap_bytes, (size_t)ROOT_COUNT * 4 * KIB);
}

Test(sizing, a_large_object_takes_whole_pages_and_no_more)
{
    refgc_alloc_bytes(heap, 17 * KIB);
    cr_assert_eq(stats().heap_bytes, 20 * KIB);
}

/* Fills `total` with objects of a size, and keeps one from each 32 KiB, filled with ones. */
static void **leave_sparse_survivors(size_t bytes, size_t total)
{
    size_t stride = 32 * KIB / bytes;
    void **kept = roots[0] = new_object(total / bytes / stride + 2);
    for (size_t i = 0; i < total / bytes; i++) {
        void *object = memset(refgc_alloc_bytes(heap, bytes), 0xff, bytes);
        if (i % stride == stride / 3)
            store(kept, i / stride, object);
    }
    refgc_collect_major(heap);
    return kept;
}

Test(sizing, the_pages_between_survivors_go_to_other_sizes)
{
    leave_sparse_survivors(48, 4 * MIB);
    cr_assert_lt(stats().heap_bytes, MIB);
    for (size_t bytes = 0; bytes < 2 * MIB; bytes += 64)
        refgc_alloc_bytes(heap, 64);
    uintptr_t first = (uintptr_t)roots[0], last = (uintptr_t)refgc_alloc_bytes(heap, 64);
    cr_assert_lt(last - first, 4 * MIB);
}

Test(sizing, a_survivor_that_lies_across_pages_keeps_them_all)
{
    const size_t sizes[] = {24, 200, 1100, 3000, 5000};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        void **kept = leave_sparse_survivors(sizes[i], 2 * MIB);
        make_garbage(4 * MIB);
        for (; *kept; kept++) {
            const unsigned char *object = *kept;
            cr_assert(is_alive(object) && !memchr(object, 0, sizes[i]), "%zu bytes", sizes[i]);
        }
    }
}

Test(sizing, holes_are_reused_and_zeroed)
{
    enum { COUNT = 1024 };
    void **kept = roots[0] = new_object(COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        store(kept, i, refgc_alloc_bytes(heap, 32));
        memset(refgc_alloc_bytes(heap, 32), 0xff, 32);
    }
    refgc_collect_major(heap);
    size_t before = stats().heap_bytes;
    for (size_t i = 0; i < COUNT; i++)
        cr_assert_null(memchr(refgc_alloc_bytes(heap, 32), 0xff, 32));
    cr_assert_eq(stats().heap_bytes, before);
}

Test(sizing, garbage_beside_a_large_old_heap_needs_only_a_small_nursery)
{
    require_barrier();
    new_list(0, 1000000);
    refgc_collect_major(heap);
    refgc_collect_major(heap);
    SET_OPTION(automatic, true);
    make_garbage(32 * MIB);
    cr_assert_lt(stats().resident_bytes, stats().live_bytes + 2 * MIB);
}

/* A dead node that is old would keep each later one, and those would grow old too. */
Test(sizing, a_queue_whose_nodes_die_young_promotes_none)
{
    require_barrier();
    SET_OPTION(automatic, true);
    roots[0] = new_object(2);
    for (size_t bytes = 0; bytes < 6 * MIB; bytes += 16) {
        void *next = new_object(2);
        store(roots[0], 0, next);
        roots[0] = next;
    }
    cr_assert(stats().minors >= 5 && stats().majors == 0 && stats().old_bytes == 0);
}

Test(sizing, survivors_that_are_many_are_promoted_at_once)
{
    require_barrier();
    SET_OPTION(automatic, true);
    new_list(0, 1000000);
    cr_assert_eq(stats().old_bytes, stats().live_bytes);
}

Test(sizing, memory_goes_back_while_the_program_idles)
{
    SET_OPTION(automatic, true);
    new_list(0, 2000000);
    roots[0] = NULL;
    make_garbage(400 * MIB);
    cr_assert_lt(stats().resident_bytes, 4 * MIB);
}
