/* A small seeded generator (SplitMix64), the same on every machine. */
#pragma once

#include <stdint.h>

static inline uint64_t sc_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

static inline uint64_t sc_random(uint64_t *state)
{
    return sc_mix(*state += 0x9e3779b97f4a7c15U);
}

static inline uint32_t sc_random_below(uint64_t *state, uint32_t bound)
{
    return (uint32_t)(((sc_random(state) >> 32) * bound) >> 32);
}
