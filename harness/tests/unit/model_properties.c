/* Seeded random programs, with the model checked against a naive search of a plain copy. */
#include "base/random.h"
#include "model/judge.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

enum { SEEDS = 1500, STEPS = 120, REGISTERS = 4, MOST = STEPS + 1, WIDEST = 6 };
enum { ARRAY, WEAK, EPHEMERON };

static struct sc_offer offer;
static struct sc_model model;
static uint64_t state;
static unsigned weak_rarity = 4;

static struct naive {
    struct {
        unsigned shape, size, slots[2 * WIDEST];
        bool has_finalizer, is_reclaimed;
    } objects[MOST];
    unsigned count, registers[REGISTERS], holds[STEPS], hold_count;
} naive;

static void free_model(void)
{
    sc_model_free(&model);
}

TestSuite(model_properties, .timeout = 120, .fini = free_model);

static unsigned below(unsigned bound)
{
    return sc_random_below(&state, bound);
}

static void start(uint64_t seed, unsigned abilities)
{
    offer = (struct sc_offer){.abilities = abilities, .majors_to_settle = 1};
    offer.shapes[WEAK].element.strength = SC_WEAK;
    offer.shapes[EPHEMERON] = (struct sc_offer_shape){
        .named_count = 2,
        .named = {{.strength = SC_EPHEMERON_KEY}, {.strength = SC_EPHEMERON_VALUE}}};
    for (unsigned effect = 0; effect <= SC_PAIR; effect++)
        offer.paths[effect].effect = effect;
    sc_model_reset(&model, &offer);
    memset(&naive, 0, sizeof naive);
    state = seed;
}

static bool reach(bool *reached, unsigned object)
{
    bool is_new = object && !reached[object];
    reached[object] |= is_new;
    return is_new;
}

static void close_over(bool *reached, bool with_ephemerons)
{
    for (bool grew = true; grew;) {
        grew = false;
        for (unsigned object = 1; object <= naive.count; object++) {
            const unsigned *slots = naive.objects[object].slots;
            if (reached[object] && naive.objects[object].shape == ARRAY)
                for (unsigned slot = 0; slot < naive.objects[object].size; slot++)
                    grew |= reach(reached, slots[slot]);
            if (reached[object] && naive.objects[object].shape == EPHEMERON && with_ephemerons &&
                reached[slots[0]])
                grew |= reach(reached, slots[1]);
        }
    }
}

struct reachability {
    bool rooted[MOST], must_live[MOST], may_live[MOST];
};

static struct reachability search_naively(void)
{
    struct reachability found = {0};
    for (unsigned reg = 0; reg < REGISTERS; reg++)
        reach(found.rooted, naive.registers[reg]);
    for (unsigned hold = 0; hold < naive.hold_count; hold++)
        reach(found.rooted, naive.holds[hold]);
    close_over(found.rooted, true);
    for (unsigned object = 1; object <= naive.count; object++)
        found.must_live[object] = found.may_live[object] =
            found.rooted[object] || naive.objects[object].has_finalizer;
    close_over(found.must_live, false);
    close_over(found.may_live, true);
    return found;
}

static void set_register(unsigned reg, unsigned object)
{
    naive.registers[reg] = object;
    sc_model_set_register(&model, reg, object);
}

static void allocate(unsigned reg)
{
    unsigned shape = below(weak_rarity) ? ARRAY : WEAK + below(2);
    unsigned size = shape == EPHEMERON ? 0 : 1 + below(3);
    naive.objects[++naive.count].shape = shape;
    naive.objects[naive.count].size = size;
    set_register(reg, sc_model_new(&model, shape, size));
}

/* Every effect is "take out some elements and put in others". */
static void splice_in(unsigned holder, unsigned at, unsigned removed, const unsigned *added,
                      unsigned count)
{
    unsigned *slots = naive.objects[holder].slots;
    unsigned copy[2 * WIDEST];
    memcpy(copy, added, count * sizeof *copy);
    memmove(slots + at + count, slots + at + removed,
            (naive.objects[holder].size - at - removed) * sizeof *slots);
    memcpy(slots + at, copy, count * sizeof *slots);
    naive.objects[holder].size += count - removed;
}

static void store_into_array(struct sc_store store, unsigned holder, unsigned source)
{
    static const unsigned empty[WIDEST];
    unsigned size = store.size, at = below(size), source_size = naive.objects[source].size;
    unsigned value = naive.registers[store.value];
    unsigned values[WIDEST] = {value, value, value, value, value, value};
    const unsigned *from = naive.objects[source].slots;
    bool has_source = source && naive.objects[source].shape == ARRAY;
    store.path = below(2) ? SC_SET : below(SC_PAIR);
    store.count = store.path == SC_RESIZE ? 1 + below(WIDEST) : 1 + below(size - at);
    if (store.path == SC_APPEND || store.path == SC_CONCAT)
        at = size;

    if (store.path == SC_SET)
        splice_in(holder, at, 1, values, 1);
    else if ((store.path == SC_APPEND || store.path == SC_INSERT) && size < WIDEST)
        splice_in(holder, at, 0, values, 1);
    else if (store.path == SC_REMOVE && size > 1)
        splice_in(holder, at, 1, values, 0);
    else if (store.path == SC_FILL)
        splice_in(holder, at, store.count, values, store.count);
    else if (store.path == SC_COPY && has_source && store.count <= source_size)
        splice_in(holder, at, store.count,
                  from + (store.from = below(source_size - store.count + 1)), store.count);
    else if (store.path == SC_CONCAT && has_source && source != holder &&
             size + source_size <= WIDEST)
        splice_in(holder, at, 0, from, store.count = source_size);
    else if (store.path == SC_REPLACE && has_source && source != holder)
        splice_in(holder, at = 0, size, from, store.count = source_size);
    else if (store.path == SC_RESIZE && store.count < size)
        splice_in(holder, store.count, size - store.count, empty, 0);
    else if (store.path == SC_RESIZE)
        splice_in(holder, size, 0, empty, store.count - size);
    else
        return;
    store.slot = (int32_t)at;
    sc_model_store(&model, &store);
}

static void store_into(unsigned reg)
{
    unsigned holder = naive.registers[reg];
    struct sc_store store = {.holder = reg, .size = naive.objects[holder].size};
    store.value = below(REGISTERS);
    store.source = below(REGISTERS);
    unsigned source = naive.registers[store.source];
    unsigned *slots = naive.objects[holder].slots;
    if (naive.objects[holder].shape == ARRAY) {
        store_into_array(store, holder, source);
    } else if (naive.objects[holder].shape == WEAK) {
        slots[0] = naive.registers[store.value];
        sc_model_store(&model, &store);
    } else if (source) {
        slots[0] = source;
        slots[1] = naive.registers[store.value];
        store.path = SC_PAIR;
        store.slot = SC_NAMED_SLOT(0);
        sc_model_store(&model, &store);
    }
}

static void mutate(void)
{
    unsigned reg = below(REGISTERS), object = naive.registers[reg], action = below(20);
    model.now++;
    if (!object || action < 4) {
        allocate(reg);
    } else if (action < 13) {
        store_into(reg);
    } else if (action < 16 && naive.objects[object].shape == ARRAY) {
        unsigned loaded = naive.objects[object].slots[below(naive.objects[object].size)];
        set_register(below(REGISTERS), loaded);
    } else if (action == 16) {
        naive.holds[naive.hold_count++] = object;
        naive.registers[reg] = 0;
        sc_model_hold(&model, model.registers[reg], 0, false);
        sc_model_set_register(&model, reg, 0);
    } else if (action == 17 && naive.hold_count) {
        sc_object released = sc_model_release(&model).edge.target;
        naive.hold_count--;
        cr_assert_eq(released, naive.holds[naive.hold_count]);
        set_register(reg, released);
    } else if (action == 18 && offer.abilities & SC_RESURRECTION &&
               !naive.objects[object].has_finalizer) {
        naive.objects[object].has_finalizer = true;
        sc_model_add_finalizer(&model, object, false);
    } else {
        set_register(reg, 0);
    }
}

/* Reclaims each piece of garbage with a chance of one in `rarity`, and `victim` too. */
static bool sweep(unsigned rarity, unsigned victim)
{
    struct reachability found = search_naively();
    sc_objects batch = {0};
    for (unsigned object = 1; object <= naive.count; object++) {
        if (!naive.objects[object].is_reclaimed &&
            (object == victim || (!found.may_live[object] && below(rarity) == 0))) {
            naive.objects[object].is_reclaimed = true;
            sc_push(&batch, object);
        }
    }
    bool is_accepted = sc_judge_reclaimed(&model, &batch);
    free(batch.items);
    return is_accepted;
}

static void run_correctly(uint64_t seed, unsigned abilities)
{
    start(seed, abilities);
    for (unsigned step = 0; step <= seed % STEPS; step++) {
        mutate();
        if (below(8) == 0)
            cr_assert(sweep(2, 0), "seed %lu: a false alarm on #%u", seed, model.fault.object);
    }
}

Test(model_properties, states_and_edges_match_a_naive_search)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        run_correctly(seed, SC_RECLAMATION | SC_RESURRECTION);
        struct reachability found = search_naively();
        sc_model_look(&model);
        bool agrees = true;
        for (unsigned object = 1; object <= naive.count; object++) {
            const struct sc_model_object *shadow = sc_model_at(&model, object);
            agrees &= (shadow->state == SC_ROOTED) == found.rooted[object];
            agrees &= (shadow->state == SC_GARBAGE) == !found.may_live[object];
            agrees &= shadow->size == naive.objects[object].size;
            for (unsigned slot = 0; agrees && slot < sc_model_slot_count(&model, object); slot++)
                agrees = sc_model_edge(&model, object, slot)->target ==
                         naive.objects[object].slots[slot];
        }
        cr_assert(agrees, "seed %lu", seed);
    }
}

Test(model_properties, a_loss_is_reported_exactly_when_the_object_must_live)
{
    unsigned reported = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        run_correctly(seed, SC_RECLAMATION | (seed % 2 ? SC_RESURRECTION : 0));
        unsigned victim = 1 + below(naive.count);
        struct reachability found = search_naively();
        if (found.must_live[victim]) {
            cr_assert_not(sweep(3, victim), "seed %lu: a false pass", seed);
            cr_assert(model.fault.kind == SC_PREMATURE_SWEEP && model.fault.object == victim,
                      "seed %lu", seed);
            reported++;
        } else if (!found.may_live[victim]) {
            cr_assert(sweep(3, victim), "seed %lu: a false alarm", seed);
        }
    }
    cr_assert(reported > SEEDS / 10 && reported < SEEDS * 9 / 10);
}

Test(model_properties, a_leak_is_reported_exactly_when_garbage_outlives_a_major)
{
    unsigned leaks = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        run_correctly(seed, SC_RECLAMATION);
        sc_model_look(&model);
        cr_assert(sweep(1 + seed % 2, 0));
        struct reachability found = search_naively();
        unsigned kept = 0;
        for (unsigned object = 1; object <= naive.count; object++)
            kept += !found.may_live[object] && !naive.objects[object].is_reclaimed;
        cr_assert_eq(sc_judge_major(&model), kept == 0, "seed %lu", seed);
        cr_assert(kept == 0 || (model.fault.kind == SC_MISSED_SWEEP && model.fault.count == kept));
        leaks += kept > 0;
    }
    cr_assert(leaks > SEEDS / 10);
}

/* Reads a weak holder's first slot, or an ephemeron's value, from a collector that never clears. */
static void load_weakly(unsigned holder)
{
    unsigned index = naive.objects[holder].shape == EPHEMERON, reg = below(REGISTERS);
    naive.registers[reg] = naive.objects[holder].slots[index];
    cr_assert(sc_judge_load(&model, holder, index, naive.registers[reg], reg));
}

/* An eager model makes a full look around each event, which leaves nothing for nearby.c to do. */
static void look_if(bool is_eager)
{
    model.is_stale |= is_eager;
    if (is_eager)
        sc_model_look(&model);
}

/* Counts a major, and adds all that later verdicts would rest on. */
static uint64_t add_states(uint64_t digest)
{
    sc_model_look(&model);
    model.majors++;
    for (unsigned object = 1; object <= naive.count; object++) {
        const struct sc_model_object *shadow = sc_model_at(&model, object);
        digest = sc_mix(digest + shadow->state + (uint64_t)shadow->since * 8);
        const struct sc_edge *weak = sc_model_edge(&model, object, 0);
        if (naive.objects[object].shape != ARRAY && weak->target)
            digest = sc_mix(digest + sc_model_has_lapsed(&model, object, *weak));
    }
    return digest;
}

static uint64_t digest_of_verdicts(uint64_t seed, bool is_eager)
{
    uint64_t digest = 0;
    start(seed, SC_RECLAMATION | (seed % 2 ? SC_RESURRECTION : 0));
    weak_rarity = 2;
    offer.majors_to_settle = STEPS;
    model.majors = 0;
    for (unsigned step = 0; step < STEPS; step++) {
        mutate();
        unsigned holder = naive.registers[below(REGISTERS)], object = 1 + below(naive.count);
        model.now++;
        look_if(is_eager);
        if (holder && naive.objects[holder].shape != ARRAY) {
            load_weakly(holder);
        } else if (naive.objects[object].has_finalizer) {
            bool is_accepted = sc_judge_finalized(&model, &(sc_objects){&object, 1, 1});
            naive.objects[object].has_finalizer = !is_accepted;
            digest = sc_mix(digest + is_accepted);
        }
        look_if(is_eager);
        if (below(8) == 0)
            digest = add_states(digest);
    }
    return add_states(digest);
}

Test(model_properties, looking_nearby_gives_what_full_looks_give)
{
    for (uint64_t seed = 0; seed < 10 * (uint64_t)SEEDS; seed++)
        cr_assert_eq(digest_of_verdicts(seed, false), digest_of_verdicts(seed, true), "seed %lu",
                     seed);
}

Test(model_properties, a_proof_outlasts_the_growth_of_its_list)
{
    start(0, SC_RECLAMATION);
    for (size_t length = 1; length < 100; length++) {
        sc_object node = sc_model_new(&model, ARRAY, 1);
        sc_model_set_slot(&model, node, 0, model.registers[0]);
        sc_model_set_register(&model, 0, node);
        cr_assert(length == 1 || model.proven.count == length);
        cr_assert(sc_model_is_surely_rooted(&model, 1));
    }
    sc_model_set_register(&model, 0, 0);
    cr_assert_not(sc_model_is_surely_rooted(&model, 1));
}

Test(model_properties, weak_loads_beside_a_large_heap_do_not_search_it)
{
    enum { LENGTH = 1000 };
    size_t visits = 0;
    start(0, SC_RECLAMATION);
    sc_object weak = sc_model_new(&model, WEAK, LENGTH);
    sc_model_set_register(&model, 0, weak);
    for (uint32_t index = 0; index < LENGTH; index++) {
        sc_object node = sc_model_new(&model, ARRAY, 1);
        sc_model_set_slot(&model, node, 0, model.registers[1]);
        sc_model_set_slot(&model, weak, index, node);
        sc_model_set_register(&model, index % 2 ? 1 : 2, node); /* every other one dies */
    }
    sc_model_set_register(&model, 2, 0);
    for (uint32_t index = 0; index < LENGTH; index++) {
        sc_object target = sc_model_edge(&model, weak, index)->target;
        model.now++;
        cr_assert(sc_judge_load(&model, weak, index, target, 3));
        cr_assert_eq(sc_model_at(&model, target)->unrooted_at == 0, index % 2);
        visits += model.search.visits.count;
    }
    cr_assert_leq(visits, 3 * (size_t)LENGTH);
}
