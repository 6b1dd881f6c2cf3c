/* What a list of pauses comes to. */
#pragma once

#include <stddef.h>

struct sc_pause {
    double start, end;
};

/* The least share of any window of that length, within [0, duration], that was not paused.
 * The pauses are in order and do not overlap, and the window is no longer than the duration. */
double sc_minimum_utilisation(const struct sc_pause *pauses, size_t count, double duration,
                              double window);
