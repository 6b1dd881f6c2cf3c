/* The verdicts that depend on history: weak slots, finalizers and stale words. */
#include "model/judge.h"

#include <criterion/criterion.h>

enum { NODE, WEAK, EPHEMERON, KEY = 0, VALUE = 1 };

static struct sc_offer offer = {
    .majors_to_settle = 1,
    .shapes[WEAK].element.strength = SC_WEAK,
    .shapes[EPHEMERON] = {.named_count = 2,
                          .named = {{.strength = SC_EPHEMERON_KEY},
                                    {.strength = SC_EPHEMERON_VALUE}}},
};
static struct sc_model model;

static void start(unsigned abilities)
{
    offer.abilities = abilities | SC_RECLAMATION;
    sc_model_reset(&model, &offer);
}

static void finish(void)
{
    sc_model_free(&model);
}

TestSuite(model_verdicts, .timeout = 60, .fini = finish);

static sc_object make(unsigned reg, unsigned shape)
{
    model.now++;
    sc_object object = sc_model_new(&model, shape, shape == EPHEMERON ? 0 : 1);
    sc_model_set_register(&model, reg, object);
    return object;
}

static void put(sc_object holder, uint32_t index, sc_object target)
{
    model.now++;
    sc_model_set_slot(&model, holder, index, target);
}

static void drop(unsigned reg)
{
    model.now++;
    sc_model_set_register(&model, reg, 0);
}

static bool load(unsigned to, sc_object holder, uint32_t index, sc_object found)
{
    model.now++;
    return sc_judge_load(&model, holder, index, found, to);
}

static bool reclaim(sc_object object)
{
    return sc_judge_reclaimed(&model, &(sc_objects){&object, 1, 1});
}

static bool finalize(sc_object object)
{
    model.now++;
    return sc_judge_finalized(&model, &(sc_objects){&object, 1, 1});
}

static bool major(void)
{
    sc_model_look(&model);
    return sc_judge_major(&model);
}

static void assert_broke(bool was_accepted, const char *rule)
{
    cr_assert_not(was_accepted);
    cr_assert_str_eq(model.fault.rule, rule);
}

/* #1 is a weak holder in r0, and #2 its target in r1. */
enum { HOLDER = 1, TARGET = 2 };
static void start_with_weak_slot(void)
{
    start(0);
    make(0, WEAK);
    put(HOLDER, 0, make(1, NODE));
}

Test(model_verdicts, a_weak_slot_keeps_a_reachable_target, .init = start_with_weak_slot)
{
    assert_broke(load(2, HOLDER, 0, 0), "weak.kept");
    drop(1);
    cr_assert(load(2, HOLDER, 0, 0));
}

Test(model_verdicts, a_weak_load_revives_its_target, .init = start_with_weak_slot)
{
    drop(1);
    cr_assert(load(1, HOLDER, 0, TARGET));
    cr_assert(major());
    cr_assert_not(reclaim(TARGET));
    cr_assert_eq(model.fault.kind, SC_PREMATURE_SWEEP);
}

Test(model_verdicts, a_weak_slot_must_not_dangle, .init = start_with_weak_slot)
{
    drop(1);
    cr_assert(reclaim(TARGET));
    assert_broke(load(1, HOLDER, 0, TARGET), "weak.cleared");
}

Test(model_verdicts, an_ephemeron_whose_key_came_back_may_keep_or_lose_its_value)
{
    start(SC_RESURRECTION);
    sc_object ephemeron = make(0, EPHEMERON);
    sc_object key = make(1, NODE);
    sc_object value = make(2, NODE);
    put(ephemeron, KEY, key);
    put(ephemeron, VALUE, value);
    drop(2);
    assert_broke(load(2, ephemeron, VALUE, 0), "weak.ephemeron");
    sc_model_add_finalizer(&model, key, true);
    drop(1);
    cr_assert(finalize(key));
    cr_assert(major() && major());
    cr_assert(load(2, ephemeron, VALUE, 0));
    cr_assert(reclaim(value));
    cr_assert_not(reclaim(key));
}

Test(model_verdicts, a_finalizer_runs_once_neither_early_nor_late)
{
    start(SC_RESURRECTION);
    sc_object object = make(0, NODE);
    sc_model_add_finalizer(&model, object, false);
    assert_broke(finalize(object), "finalizer.not-early");
    drop(0);
    assert_broke(major(), "finalizer.runs");
    cr_assert(finalize(object));
    assert_broke(finalize(object), "finalizer.once");
}

Test(model_verdicts, ordered_finalizers_wait_for_their_holders)
{
    start(SC_RESURRECTION | SC_HOLDERS_FIRST);
    sc_object holder = make(0, NODE);
    sc_object child = make(1, NODE);
    put(holder, 0, child);
    sc_model_add_finalizer(&model, holder, false);
    sc_model_add_finalizer(&model, child, false);
    drop(0);
    drop(1);
    assert_broke(finalize(child), "finalizer.order");
    cr_assert(finalize(holder) && finalize(child));
}

static void leak_lists(unsigned lists)
{
    for (; lists > 0; lists--) {
        sc_object tail = make(0, NODE);
        sc_object head = tail;
        for (unsigned length = 1; length < 50; length++) {
            sc_object node = make(0, NODE);
            put(node, 0, head);
            head = node;
        }
        if (lists % 2)
            put(tail, 0, head);
    }
    drop(0);
}

Test(model_verdicts, stale_words_excuse_a_fixed_number_of_subgraphs)
{
    start(SC_CONSERVATIVE);
    leak_lists(SC_STALE_WORDS_ALLOWED);
    cr_assert(major() && major() && major());
    leak_lists(1);
    cr_assert(major());
    assert_broke(major(), "sweep.garbage");
    cr_assert_eq(model.fault.subgraphs, SC_STALE_WORDS_ALLOWED + 1);
}
