/* Stops the calling thread after a given number of its own instructions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct sc_stepping {
    uint32_t limit, taken;
    /* Called from a signal handler, with the address of the next instruction. */
    void (*stopped)(void *context, void *address);
    void *context;
};

/* Why this build or machine cannot step, or NULL. */
const char *sc_stepping_problem(void);

/* Calls `run(stepping->context)`, and counts its instructions up to the limit, or to its first
 * system call. One thread at a time may do this. */
void sc_call_in_steps(struct sc_stepping *stepping, void (*run)(void *context));
