/* Coroutines take turns. In each turn one makes some garbage, and then yields with a new object
 * that only its own stack holds. The size is their number. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

enum { ROUNDS = 16, GARBAGE_PER_TURN = 32 };

static const struct sc_form item_form = {.slots = 2, .is_numbered = true};

static struct {
    uint32_t round, coroutine, coroutines;
    uint64_t checked;
    sc_ref entering_hold, restored;
} turn;

static uint32_t number_in(uint32_t round)
{
    return 1 + round * turn.coroutines + turn.coroutine;
}

static void check_restored(sc_heap heap)
{
    sc_verify_answer(sc_heap_take_number(heap, turn.restored, item_form) ==
                         number_in(turn.round - 1),
                     "an object on a suspended stack has changed");
    turn.checked++;
}

static int yield_holding(sc_heap heap)
{
    sc_heap_release(heap, turn.entering_hold);
    turn.entering_hold = SC_NO_REF;
    return SC_YIELD;
}

/* A hold on the C stack calls this again from within, both to yield and once it is resumed. */
static int carry_on(void)
{
    sc_heap heap = sc_heap_of(sc_benchmark.context);
    if (turn.entering_hold != SC_NO_REF)
        return yield_holding(heap);
    if (turn.round > 0) {
        turn.restored = sc_claim_handle();
        if (!sc_benchmark.adapter->release)
            return (int)turn.restored;
        sc_benchmark.adapter->release(heap, turn.restored);
        check_restored(heap);
    }
    while (turn.round < ROUNDS) {
        for (unsigned made = 0; made < GARBAGE_PER_TURN; made++)
            sc_heap_release(heap, sc_heap_new(heap, item_form, 0));
        turn.entering_hold = sc_heap_new(heap, item_form, number_in(turn.round));
        sc_benchmark.adapter->hold(heap, &(struct sc_hold){.from = turn.entering_hold});
        if (sc_benchmark.adapter->release)
            return yield_holding(heap);
        check_restored(heap);
    }
    return SC_FINISH;
}

SC_WORKLOAD(coroutines)
{
    int shape = sc_first_shape(SC_COROUTINE, SC_UNREGISTERED_STACK);
    if (shape < 0 || !sc_benchmark.adapter->hold)
        sc_skip_workload("needs coroutines and holds");
    uint32_t most = sc_benchmark.offer->shapes[shape].max_objects;
    if (most && size > most)
        sc_skip_workload("the adapter cannot make so many coroutines");

    struct sc_form table_form = {.slots = turn.coroutines = size};
    sc_ref table = sc_heap_new(heap, table_form, 0);
    for (uint32_t slot = 0; slot < size; slot++)
        sc_heap_put(heap, table, table_form, slot, sc_register_new_shaped((unsigned)shape, 0));
    sc_benchmark.on_continue = carry_on;
    for (turn.round = 0; turn.round <= ROUNDS; turn.round++) {
        for (turn.coroutine = 0; turn.coroutine < size; turn.coroutine++) {
            sc_ref coroutine = sc_heap_get(heap, table, table_form, turn.coroutine);
            sc_benchmark.adapter->resume(heap, coroutine);
            sc_heap_release(heap, coroutine);
        }
        sc_checkpoint(sc_form_bytes(table_form) + size * sc_form_bytes(item_form));
    }
    sc_work_done();
    sc_verify_answer(turn.checked == (uint64_t)size * ROUNDS, "a coroutine missed a turn");
}
