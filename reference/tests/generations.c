/* Ages, barriers and unprotected objects. */
#include "support.h"

#include <stdlib.h>

SUITE(generations);

static void assert_survives_minors(void *object)
{
    for (int minors = 1; minors <= 4; minors++) {
        refgc_collect_minor(heap);
        cr_assert(is_alive(object), "lost by minor %d", minors);
    }
}

static void **new_unprotected(void)
{
    void **object = new_object(2);
    cr_assert(refgc_unprotect(heap, object));
    return object;
}

Test(generations, promotion_takes_as_many_collections_as_asked)
{
    require_barrier();
    for (unsigned age = 1; age <= 3; age++) {
        SET_OPTION(promotion_age, age);
        roots[0] = new_object(2);
        for (unsigned survived = 0; survived <= 4; survived++) {
            cr_assert_eq(refgc_is_old(heap, roots[0]), survived >= age);
            refgc_collect_minor(heap);
        }
    }
}

Test(generations, a_minor_frees_young_survivors_but_not_the_old)
{
    require_barrier();
    SET_OPTION(promotion_age, 2);
    void *old = new_old_object(0, 2), *survivor = roots[1] = new_object(2);
    refgc_collect_minor(heap);
    roots[0] = roots[1] = NULL;
    cr_assert_eq(refgc_collect_minor(heap).minors, 1);
    cr_assert(is_alive(old) && !is_alive(survivor));
    refgc_collect_major(heap);
    cr_assert_not(is_alive(old));
}

Test(generations, a_minor_is_a_major_without_generations)
{
    SET_OPTION(generational, barrier_is("none"));
    void *old = new_old_object(0, 2);
    roots[0] = NULL;
    struct refgc_outcome outcome = refgc_collect_minor(heap);
    cr_assert(outcome.majors == 1 && outcome.minors == 0 && !is_alive(old));
}

Test(generations, an_old_holder_keeps_its_young_child)
{
    const size_t sizes[] = {2, 65, 2048, LARGE_SLOTS};
    for (unsigned age = 1; age <= 3; age++) {
        SET_OPTION(promotion_age, age);
        for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
            void **holder = new_old_object(0, sizes[i]);
            for (size_t slot = 0; slot < sizes[i]; slot += sizes[i] - 1) {
                store(holder, slot, new_object(2));
                assert_survives_minors(holder[slot]);
            }
        }
    }
}

Test(generations, a_store_without_its_barrier_loses_the_child)
{
    SET_OPTION(check_invariants, false);
    void **holder = new_old_object(0, 2);
    holder[0] = new_object(2);
    refgc_collect_minor(heap);
    cr_assert_eq(is_alive(holder[0]), barrier_is("none"));
}

Test(generations, a_holder_promoted_before_its_child_stays_remembered)
{
    SET_OPTION(promotion_age, 3);
    void **holder = roots[0] = new_object(2);
    refgc_collect_minor(heap);
    refgc_collect_minor(heap);
    store(holder, 0, new_object(2));
    refgc_collect_major(heap);
    cr_assert(barrier_is("none") || (refgc_is_old(heap, holder) && !refgc_is_old(heap, holder[0])));
    assert_survives_minors(holder[0]);
}

Test(generations, copies_moves_and_fills_have_barriers)
{
    void **holder = new_old_object(0, LARGE_SLOTS), *children[] = {new_object(2), new_object(2)};
    refgc_copy(heap, holder, holder + 63, children, 2);
    assert_survives_minors(children[1]);
    cr_assert(is_alive(children[0]));

    store(holder, 0, new_object(2));
    refgc_copy(heap, holder, holder + 1000, holder, 2000);
    store(holder, 0, NULL);
    cr_assert_eq(holder[1063], children[0]);
    assert_survives_minors(holder[1000]);

    refgc_fill(heap, holder, holder + 4000, new_object(2), 1000);
    assert_survives_minors(holder[4999]);
}

Test(generations, a_foreign_holder_keeps_its_young_child)
{
    SET_OPTION(promotion_age, 2);
    struct foreign *holder = roots[0] = refgc_alloc_typed(heap, define_foreign_type());
    *holder = (struct foreign){calloc(2, sizeof(void *)), 2};
    assert_survives_minors(holder);
    holder->slots[0] = new_object(2);
    refgc_barrier_foreign(heap, holder, holder->slots[0]);
    assert_survives_minors(holder->slots[0]);
    refgc_fill(heap, holder, holder->slots + 1, new_object(2), 1);
    assert_survives_minors(holder->slots[1]);
    free(holder->slots);
}

Test(generations, one_store_into_a_huge_array_is_cheap_and_then_forgotten)
{
    require_barrier();
    SET_OPTION(promotion_age, 1);
    void **array = new_old_object(0, 1000000);
    store(array, 777777, new_object(2));
    for (int minors = 0; minors < 2; minors++) {
        refgc_collect_minor(heap);
        cr_assert(is_alive(array[777777]));
        cr_assert_eq(stats().remembered_slots, barrier_is("card") ? 64 : 1);
    }
}

Test(generations, a_minor_marks_no_old_object)
{
    require_barrier();
    SET_OPTION(promotion_age, 1);
    new_list(0, 10000);
    refgc_collect_minor(heap);
    new_list(1, 10);
    refgc_collect_minor(heap);
    cr_assert_eq(stats().marked_objects, 10010);
}

Test(generations, a_dead_holder_is_not_remembered_past_a_major)
{
    void **holder = new_old_object(0, 2), *child = new_object(2);
    store(holder, 0, child);
    roots[0] = NULL;
    refgc_collect_major(heap);
    refgc_collect_minor(heap);
    cr_assert(!is_alive(holder) && !is_alive(child));
    cr_assert_eq(stats().remembered_slots, 0);
}

Test(generations, an_unprotected_object_needs_no_barrier_and_stays_young)
{
    void **holder = new_old_object(0, 2), **unprotected = new_unprotected();
    store(holder, 0, unprotected);
    assert_survives_minors(unprotected);
    unprotected[0] = new_object(2);
    assert_survives_minors(unprotected[0]);
    cr_assert(refgc_is_unprotected(heap, unprotected) && !refgc_is_old(heap, unprotected));
    cr_assert_eq(stats().unprotected_objects, 1);
    cr_assert_eq(stats().remembered_unprotected_objects, !barrier_is("none"));
    store(holder, 0, NULL);
    refgc_collect_major(heap);
    cr_assert(stats().unprotected_objects == 0 && stats().remembered_unprotected_objects == 0);
}

Test(generations, a_minor_frees_an_unprotected_object_that_no_old_one_reaches)
{
    void *object = roots[0] = new_unprotected();
    assert_survives_minors(object);
    roots[0] = NULL;
    refgc_collect_minor(heap);
    cr_assert_not(is_alive(object));
}

Test(generations, an_old_object_can_be_unprotected)
{
    void **holder = new_old_object(0, 2), **object = new_old_object(1, 2);
    store(holder, 0, object);
    store(object, 1, new_object(2));
    roots[1] = NULL;
    cr_assert(refgc_unprotect(heap, object) && !refgc_is_old(heap, object));
    assert_survives_minors(object[1]);
    object[0] = new_object(2);
    assert_survives_minors(object[0]);
}

Test(generations, many_remembered_unprotected_objects_bring_a_major)
{
    require_barrier();
    void **holder = new_old_object(0, 2);
    SET_OPTION(automatic, true);
    make_garbage(4 * MIB);
    cr_assert_eq(stats().majors, 0);
    for (int i = 0; i < 2000; i++) {
        store(holder, 0, new_unprotected());
        refgc_collect_minor(heap);
    }
    make_garbage(2 * MIB);
    cr_assert(stats().majors == 1 && stats().unprotected_objects == 1);
}

static void unprotect_a_weak_reference(void)
{
    refgc_unprotect(heap, refgc_weak_new(heap, NULL));
}

Test(generations, unprotecting_a_weak_reference_is_named)
{
    assert_misuse(unprotect_a_weak_reference, "is a weak reference");
}
