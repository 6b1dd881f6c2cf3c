/* Hands out the numbers from 1 to SC_REGISTERS - 1, for a heap whose references are the indexes of
 * roots. The root numbered 0 stays empty. */
#pragma once

#include "sweepcheck/adapter.h"

typedef unsigned sc_ref;
#define SC_NO_REF 0U
#define SC_MAX_REFERENCES (SC_REGISTERS - 1)

extern uint64_t sc_free_handles;

static inline sc_ref sc_claim_handle(void)
{
    if (!sc_free_handles)
        sc_fatal("the workload holds more references than there are registers");
    sc_ref handle = (sc_ref)__builtin_ctzll(sc_free_handles);
    sc_free_handles &= sc_free_handles - 1;
    return handle;
}

static inline void sc_return_handle(sc_ref handle)
{
    sc_free_handles |= (uint64_t)(handle != SC_NO_REF) << handle;
}
