#pragma once

#include <time.h>

static inline double sc_read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Seconds, on a clock that all processes share. */
static inline double sc_now(void)
{
    return sc_read_clock(CLOCK_MONOTONIC);
}
