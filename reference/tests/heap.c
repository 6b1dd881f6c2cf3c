/* Creating heaps, allocating, limits, and returning memory. */
#include "support.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

SUITE(heap);

static bool is_zeroed(const char *memory, size_t bytes)
{
    return bytes == 0 || (memory[0] == 0 && memcmp(memory, memory + 1, bytes - 1) == 0);
}

Test(heap, objects_of_every_size_are_zeroed_aligned_and_apart)
{
    for (size_t bytes = 0; bytes < 200 * KIB; bytes += 1 + bytes / 16) {
        char *first = refgc_alloc_bytes(heap, bytes), *second = refgc_alloc_bytes(heap, bytes);
        cr_assert_eq((uintptr_t)second % (bytes % 16 == 0 ? 16 : 8), 0, "%zu bytes", bytes);
        cr_assert(is_zeroed(first, bytes), "%zu bytes", bytes);
        memset(first, 0xff, bytes);
        cr_assert(first != second && is_zeroed(second, bytes), "%zu bytes", bytes);
        memset(second, 0xff, bytes);
        cr_assert_eq(refgc_find_object(heap, first + bytes - (bytes > 0)), first);
        refgc_collect_minor(heap);
    }
}

Test(heap, only_slots_keep_objects)
{
    struct refgc_layout layout = {.bytes = 32, .first_slot = 1, .slot_count = 2};
    void **typed = roots[0] = refgc_alloc_typed(heap, refgc_define_type(heap, &layout));
    void **raw = roots[1] = refgc_alloc_bytes(heap, 16);
    void **large_raw = roots[2] = refgc_alloc_bytes(heap, MIB);
    typed[0] = typed[3] = raw[0] = large_raw[0] = new_object(2);
    store(typed, 1, new_object(2));
    store(typed, 2, new_object(2));
    refgc_collect_major(heap);
    cr_assert(is_alive(typed[1]) && is_alive(typed[2]));
    cr_assert_not(is_alive(raw[0]));
}

Test(heap, immediates_are_ignored)
{
    void **holder = roots[0] = new_object(4), **target = new_object(2);
    store(holder, 0, (char *)target + 1);
    store(holder, 1, (char *)target + 4);
    store(holder, 2, &heap);
    store(holder, 3, (void *)-8);
    refgc_collect_major(heap);
    cr_assert(is_alive(holder) && !is_alive(target));
}

Test(heap, a_cell_that_was_never_handed_out_is_no_object)
{
    void **object = new_object(2);
    cr_assert_eq(refgc_find_object(heap, object + 1), object);
    cr_assert_null(refgc_find_object(heap, object + 2));
    cr_assert_null(refgc_find_object(heap, &heap));
}

Test(heap, a_list_of_ten_million_nodes_overflows_nothing)
{
    void **last = new_list(0, 10000000);
    refgc_collect_major(heap);
    cr_assert(is_alive(last));
    cr_assert_eq(stats().live_bytes, (size_t)10000000 * 16);
}

Test(heap, a_million_grey_objects_overflow_nothing)
{
    static void *wide[1000000];
    for (size_t i = 0; i < 1000000; i++)
        wide[i] = new_object(2);
    cr_assert(refgc_add_roots(heap, wide, 1000000));
    for (int i = 0; i < 2; i++)
        refgc_collect_major(heap);
    cr_assert_eq(stats().live_bytes, (size_t)1000000 * 16);
    refgc_remove_roots(heap, wide);
    refgc_collect_major(heap);
    cr_assert_eq(stats().heap_bytes, 0);
}

Test(heap, removing_one_range_of_roots_keeps_the_others)
{
    void *first = new_object(2), *second = new_object(2), *third = new_object(2);
    cr_assert(refgc_add_roots(heap, &first, 1) && refgc_add_roots(heap, &second, 1));
    cr_assert(refgc_add_roots(heap, &third, 1));
    refgc_remove_roots(heap, &first);
    refgc_collect_major(heap);
    cr_assert(!is_alive(first) && is_alive(second) && is_alive(third));
}

static void remove_unknown_roots(void)
{
    refgc_remove_roots(heap, &roots[1]);
}

Test(heap, removing_unknown_roots_is_named)
{
    assert_misuse(remove_unknown_roots, "no range of roots starts at");
}

Test(heap, the_limit_brings_a_major_and_then_null)
{
    SET_OPTION(heap_limit_bytes, MIB);
    make_garbage(8 * MIB);
    cr_assert_geq(stats().majors, 7);
    size_t count = 0;
    for (void **node; (node = refgc_alloc(heap, 64)); count++) {
        node[0] = roots[0];
        roots[0] = node;
    }
    cr_assert_eq(count, MIB / 64);
    cr_assert_null(refgc_alloc(heap, 100 * KIB));
    SET_OPTION(heap_limit_bytes, 0);
    cr_assert_not_null(refgc_alloc(heap, 64));
    SET_OPTION(heap_limit_bytes, MIB);
    roots[0] = NULL;
    cr_assert_not_null(refgc_alloc(heap, MIB));
}

Test(heap, minors_keep_a_heap_under_a_tight_limit)
{
    require_barrier();
    SET_OPTION(automatic, true);
    SET_OPTION(heap_limit_bytes, MIB);
    make_garbage(8 * MIB);
    cr_assert(stats().minors >= 8 && stats().majors == 0);
}

Test(heap, majors_replace_minors_that_free_little)
{
    require_barrier();
    SET_OPTION(automatic, true);
    for (size_t i = 0; i < 400; i++)
        new_list(i % ROOT_COUNT, 16 * KIB);
    cr_assert_gt(stats().majors, 3 * stats().minors);
}

Test(heap, impossible_sizes_give_null)
{
    cr_assert_null(refgc_alloc(heap, SIZE_MAX));
    cr_assert_null(refgc_alloc_bytes(heap, SIZE_MAX - 4 * KIB));
    cr_assert_not_null(refgc_alloc(heap, 16));
}

Test(heap, the_reservation_is_a_limit_too)
{
    struct refgc_options options = refgc_default_options();
    options.reserve_bytes = 2 * MIB;
    struct refgc_heap *small = refgc_create(&options);
    void *volatile held = refgc_alloc(small, 2 * MIB);
    cr_assert_null(refgc_alloc(small, 16));
    cr_assert_not_null(held);
    refgc_destroy(small);
}

Test(heap, the_nth_allocation_can_be_made_to_fail)
{
    new_object(2);
    refgc_fail_allocation(heap, 3);
    for (int i = 1; i <= 5; i++)
        cr_assert_eq(refgc_alloc(heap, 16) == NULL, i == 3, "allocation %d", i);
    cr_assert_eq(stats().majors, 1);
}

Test(heap, free_memory_goes_back_to_the_system)
{
    new_list(0, 64 * MIB / 16);
    refgc_collect_major(heap);
    size_t full = resident_set_bytes();
    roots[0] = NULL;
    refgc_collect_major(heap);
    cr_assert_lt(resident_set_bytes(), full - 56 * MIB);
    refgc_trim(heap);
    cr_assert_eq(stats().resident_bytes, 0);
    cr_assert(is_zeroed(refgc_alloc_bytes(heap, 64 * MIB), 64 * MIB));
}

Test(heap, garbage_alone_never_grows_the_heap)
{
    SET_OPTION(automatic, true);
    make_garbage(64 * MIB);
    for (int i = 0; i < 64; i++)
        cr_assert_not_null(refgc_alloc_bytes(heap, MIB));
    cr_assert_leq(stats().resident_bytes, 5 * MIB);
}

Test(heap, old_garbage_goes_even_when_nothing_more_is_promoted)
{
    void **last = new_list(0, 1000);
    refgc_collect_major(heap);
    roots[0] = NULL;
    SET_OPTION(automatic, true);
    cr_assert(is_alive(last));
    make_garbage(300 * MIB);
    cr_assert_eq(stats().live_bytes, 0);
}

Test(heap, bad_options_and_layouts_are_refused)
{
    struct refgc_options options = refgc_get_options(heap);
    options.promotion_age = 4;
    cr_assert_not(refgc_set_options(heap, &options));
    cr_assert_eq(refgc_get_options(heap).promotion_age, 2);
    cr_assert(!refgc_create(&options) && errno == EINVAL);
    const struct refgc_layout layouts[] = {{.bytes = 0},
                                           {.bytes = REFGC_MAX_TYPED_BYTES + 1},
                                           {.bytes = 16, .first_slot = 1, .slot_count = 2},
                                           {.bytes = 16, .first_slot = 3, .slot_count = SIZE_MAX}};
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        cr_assert_null(refgc_define_type(heap, &layouts[i]), "layout %zu", i);
}

static void *keep_a_local_on_this_thread(void *survived)
{
    struct refgc_heap *own = refgc_create(NULL);
    void *volatile local = refgc_alloc(own, 16);
    refgc_collect_major(own);
    *(bool *)survived = refgc_find_object(own, local) != NULL;
    refgc_destroy(own);
    return NULL;
}

Test(heap, another_thread_can_have_its_own)
{
    pthread_t thread;
    bool survived = false;
    cr_assert_eq(pthread_create(&thread, NULL, keep_a_local_on_this_thread, &survived), 0);
    pthread_join(thread, NULL);
    cr_assert(survived);
}

static void log_event(const struct refgc_heap *collected, enum refgc_event event,
                      enum refgc_collection collection, void *data)
{
    char *end = (char *)data + strlen(data);
    if (event != REFGC_MARKED) {
        *end = event == REFGC_PAUSE_START ? '(' : ')';
        return;
    }
    end[0] = collection == REFGC_MINOR ? 'm' : 'M';
    end[1] = refgc_survived(collected, roots[1]) ? '+' : '-';
}

Test(heap, the_listener_hears_each_pause)
{
    require_barrier();
    char log[64] = "";
    refgc_set_listener(heap, log_event, log);
    roots[1] = new_object(2);
    refgc_collect_minor(heap);
    refgc_start_major(heap);
    roots[1] = NULL;
    refgc_collect_major(heap);
    cr_assert_str_eq(log, "(m+)()(M-)(M-)");
    cr_assert_eq(stats().pauses, 4);
}

Test(heap, statistics_count_what_happened)
{
    new_list(0, 100);
    new_object(3);
    cr_assert_eq(stats().allocated_bytes, 100 * 16 + 24);
    refgc_collect_major(heap);
    struct refgc_stats now = stats();
    cr_assert(now.majors == 1 && now.minors == 0 && now.marked_objects == 100);
    cr_assert(now.allocated_bytes == 1624 && now.live_bytes == 1600 && now.heap_bytes == 4 * KIB);
    cr_assert_eq(now.old_bytes, 0);
    refgc_collect_major(heap);
    cr_assert_eq(stats().old_bytes, barrier_is("none") ? 0 : 1600);
}
