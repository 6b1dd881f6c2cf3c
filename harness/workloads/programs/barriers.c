/* Loops that do little but store. Each round times its stores, and then the same stores again with
 * no barrier, which is safe because they change nothing. It also times the loop with no store,
 * which is what reaching the holders costs, and is more where references are handles. A minor ends
 * the round, and so rearms whatever filter the barrier has. The size is the number of rounds. */
#include "workloads/plans/barriers.h"
#include "base/clock.h"
#include "base/random.h"
#include "workloads/heap.h"

struct loop {
    enum pattern pattern;
    bool has_young_holders, has_old_values;
    sc_heap heap;
    sc_ref target, value, source;
    uint32_t round;
};

enum store { WITH_BARRIER, RAW, NO_STORE };

static inline uint32_t slot_at(enum pattern pattern, uint32_t round, uint32_t turn)
{
    if (pattern == SCATTERED)
        return sc_mix((uint64_t)round * STORES + turn) % HUGE_SLOTS;
    return pattern == SAME_SLOT ? 0 : turn;
}

__attribute__((always_inline)) static inline void store_all(struct loop loop, enum pattern pattern,
                                                            enum store store)
{
    struct sc_form form = pattern == SCATTERED ? huge_form : holder_form;
    for (uint32_t turn = 0; turn < STORES; turn++) {
        bool is_listed = pattern == EACH_HOLDER;
        sc_ref holder =
            is_listed ? sc_heap_get(loop.heap, loop.target, table_form, turn) : loop.target;
        uint32_t slot = is_listed ? 0 : slot_at(pattern, loop.round, turn);
        if (store == NO_STORE)
            __asm__ volatile("" ::"g"(holder), "g"(slot));
        else if (store == RAW)
            sc_heap_set_raw(loop.heap, holder, form, slot, loop.value);
        else
            sc_heap_set(loop.heap, holder, form, slot, loop.value);
        if (is_listed)
            sc_heap_release(loop.heap, holder);
        __asm__ volatile("" ::: "memory"); /* or the compiler would merge the stores */
    }
}

__attribute__((always_inline)) static inline void run_loop(const struct loop *loop,
                                                           enum store store)
{
    if (loop->pattern == EACH_HOLDER)
        store_all(*loop, EACH_HOLDER, store);
    else if (loop->pattern == SAME_SLOT)
        store_all(*loop, SAME_SLOT, store);
    else if (loop->pattern == SCATTERED)
        store_all(*loop, SCATTERED, store);
    else
        for (uint32_t first = 0; first < STORES; first += SLOTS_PER_COPY)
            sc_heap_copy(loop->heap, loop->target, table_form, loop->source, first, SLOTS_PER_COPY);
}

/* callgrind is told to count within these two, by name. */
__attribute__((noinline)) static void sc_loop_with_barrier(const struct loop *loop)
{
    run_loop(loop, WITH_BARRIER);
}

__attribute__((noinline)) static void sc_loop_without_barrier(const struct loop *loop)
{
    __asm__ volatile("/* raw */"); /* even with no barrier, the two must not be merged */
    run_loop(loop, RAW);
}

__attribute__((noinline)) static void loop_without_stores(const struct loop *loop)
{
    run_loop(loop, NO_STORE);
}

static double nanoseconds_per_store(void (*run)(const struct loop *), const struct loop *loop)
{
    double start = sc_now();
    run(loop);
    return (sc_now() - start) * 1e9 / STORES;
}

/* How many of the round's slots hold the object with this number. */
static uint32_t count_holding(const struct loop *loop, uint32_t number)
{
    uint32_t count = 0;
    for (uint32_t turn = 0; turn < STORES; turn++) {
        sc_ref found = sc_heap_get(loop->heap, loop->target, form_of_target(loop->pattern),
                                   slot_at(loop->pattern, loop->round, turn));
        if (loop->pattern == EACH_HOLDER && found != SC_NO_REF)
            found = sc_heap_follow(loop->heap, found, holder_form, 0);
        count += sc_heap_take_number(loop->heap, found, value_form) == number;
    }
    return count;
}

static sc_ref new_target(sc_heap heap, enum pattern pattern)
{
    sc_ref target = sc_heap_new(heap, form_of_target(pattern), 0);
    for (uint32_t slot = 0; pattern == EACH_HOLDER && slot < STORES; slot++)
        sc_heap_put(heap, target, table_form, slot, sc_heap_new(heap, holder_form, 0));
    return target;
}

/* Returns the value's number. Old values take turns, so that each store changes its slot. */
static uint32_t prepare_round(struct loop *loop, sc_ref old_values)
{
    sc_heap heap = loop->heap;
    if (loop->has_young_holders) {
        sc_heap_release(heap, loop->target);
        loop->target = new_target(heap, loop->pattern);
    }
    loop->value = loop->has_old_values ? sc_heap_get(heap, old_values, holder_form, loop->round % 2)
                                       : sc_heap_new(heap, value_form, loop->round + 1);
    loop->source = loop->pattern == COPY ? sc_heap_new(heap, table_form, 0) : SC_NO_REF;
    for (uint32_t slot = 0; loop->pattern == COPY && slot < STORES; slot++)
        sc_heap_set(heap, loop->source, table_form, slot, loop->value);
    return sc_heap_number(heap, loop->value, value_form);
}

static void run_rounds(struct loop *loop, sc_ref old_values, uint32_t rounds)
{
    static struct round_times times;
    struct sc_form written = loop->pattern == SCATTERED ? huge_form : holder_form;
    bool has_raw = loop->pattern != COPY && sc_heap_offers(loop->heap, written, SC_HEAP_RAW_STORES);
    for (loop->round = 0; loop->round < rounds; loop->round++) {
        uint32_t number = prepare_round(loop, old_values);
        /* This also warms the cache, which the second loop would otherwise have to itself. */
        sc_verify_answer(count_holding(loop, number) == 0, "a slot changed before its store");
        sc_push(&times.stores, nanoseconds_per_store(sc_loop_with_barrier, loop));
        if (has_raw)
            sc_push(&times.raw_stores, nanoseconds_per_store(sc_loop_without_barrier, loop));
        if (loop->pattern != COPY)
            sc_push(&times.empty_loops, nanoseconds_per_store(loop_without_stores, loop));
        sc_heap_release(loop->heap, loop->value);
        sc_heap_release(loop->heap, loop->source);
        sc_push(&times.minors, sc_timed_minor());
        sc_verify_answer(count_holding(loop, number) == STORES, "a stored object has gone");
    }
    measure_rounds(&times);
}

static void measure_barrier(sc_heap heap, uint32_t rounds, struct loop loop)
{
    loop.heap = heap;
    struct sc_form form = form_of_target(loop.pattern);
    if (loop.pattern == SCATTERED && !sc_heap_offers(heap, form, SC_HEAP_ONE_OBJECT))
        sc_skip_workload("needs an array of a million slots");
    if (loop.pattern == COPY && !sc_heap_offers(heap, form, SC_HEAP_COPIES))
        sc_skip_workload("needs a bulk copy between arrays");

    sc_suspend_automatic_collection(); /* which would promote the young */
    loop.target = new_target(heap, loop.pattern);
    sc_ref old_values = sc_heap_new(heap, holder_form, 0);
    for (uint32_t slot = 0; slot < 2; slot++)
        sc_heap_put(heap, old_values, holder_form, slot, sc_heap_new(heap, value_form, slot + 1));
    sc_age_everything();
    run_rounds(&loop, old_values, rounds);
    sc_checkpoint(target_bytes(loop.pattern));
    sc_work_done();
}

SC_WORKLOAD(barrier_young_to_young)
{
    measure_barrier(heap, size, (struct loop){EACH_HOLDER, .has_young_holders = true});
}

SC_WORKLOAD(barrier_old_to_young)
{
    measure_barrier(heap, size, (struct loop){.pattern = EACH_HOLDER});
}

SC_WORKLOAD(barrier_old_to_old)
{
    measure_barrier(heap, size, (struct loop){EACH_HOLDER, .has_old_values = true});
}

SC_WORKLOAD(barrier_same_slot)
{
    measure_barrier(heap, size, (struct loop){.pattern = SAME_SLOT});
}

SC_WORKLOAD(barrier_scattered)
{
    measure_barrier(heap, size, (struct loop){.pattern = SCATTERED});
}

SC_WORKLOAD(barrier_copy)
{
    measure_barrier(heap, size, (struct loop){.pattern = COPY});
}
