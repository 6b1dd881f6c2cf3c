/* What the files behind embedding.h share. */
#pragma once

#include "base/asan.h"
#include "embedding.h"

/* ---- state.c ---- */

extern struct sc_embedding sc_embedding;
/* realloc for an array, which never returns NULL. */
void *sc_reallocate(void *memory, size_t count, size_t bytes);

/* ---- cells.c ---- */

void sc_offer_cells(struct sc_adapter *adapter);
void **sc_slots_of(struct sc_cell *cell);
sc_id sc_id_in(const struct sc_cell *cell); /* if it is no object, an id that none has */
/* After any call that may have collected. */
void sc_free_dead_annexes(void);

/* ---- stores.c, revival.c, threads.c and coroutines.c ---- */

void sc_offer_stores(struct sc_adapter *adapter);
void sc_offer_revival(struct sc_adapter *adapter);
void sc_offer_threads(struct sc_adapter *adapter);
/* Adds their kinds after the `count` that are there. */
void sc_offer_coroutines(struct sc_adapter *adapter, struct sc_kind *kinds, unsigned count);
void sc_free_coroutine(struct sc_coroutine *coroutine);
void sc_yield_coroutine(void *context);

/* ---- stacks.c ---- */

enum {
    SC_STACK_BYTES = 128 << 10,
    SC_GUARDED_CARVINGS = 18,
    SC_UNGUARDED_CARVINGS = 6,
    SC_CARVED_BYTES = (SC_GUARDED_CARVINGS + SC_UNGUARDED_CARVINGS) * SC_STACK_BYTES,
};

/* `frame` is SC_CARVED_BYTES of the machine stack, and a page for alignment. */
void sc_carve_stacks(char *frame);
/* Gives memory to a stack whose other members are set. False if all the carvings are in use. */
bool sc_take_stack(struct sc_stack *stack);
void sc_return_stack(struct sc_stack *stack);

static inline struct sc_extent sc_usable_part(const struct sc_stack *stack)
{
    return (struct sc_extent){stack->floor, (size_t)(stack->top - stack->floor)};
}
