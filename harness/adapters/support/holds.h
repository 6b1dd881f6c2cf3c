/* Holds on the C stack, for any collector that scans it conservatively. Compile holds.c into the
 * worker, offer one of the two lists of places, and call sc_hold_on_stack() from hold(). */
#pragma once

#include "sweepcheck/adapter.h"

/* "frame", one place for each callee-saved register, and in the first list "interior". */
extern const struct sc_place sc_stack_places[], sc_stack_places_without_interior[];

/* How to get at the adapter's root registers. */
struct sc_register_access {
    void *(*take)(void *context, unsigned reg); /* empties the register */
    void (*put)(void *context, unsigned reg, void *object);
    /* How far into the object an interior pointer goes. NULL means one word. */
    size_t (*interior_offset)(void *context, unsigned reg);
    /* Suspends the running coroutine from inside a hold. NULL without coroutines. */
    void (*yield)(void *context);
};

void sc_hold_on_stack(const struct sc_hold *hold, const struct sc_register_access *access,
                      void *context);

/* Calls `function` with the running stack's latest hold back in its callee-saved register and in
 * no frame, although the harness's own calls have spilled it since. An adapter that collects this
 * way tests the collector's saving of registers; it must then switch stacks this way too. */
void sc_call_unspilled(void (*function)(void *), void *argument);
