/* What a benchmark has used so far, apart from its own memory and the clocks. */
#pragma once

#include <stdint.h>

struct sc_times {
    double user_s, system_s;
};

/* Of all the worker's descendants. Pages that processes share count once for each. */
struct sc_children {
    struct sc_times times;                       /* of those that run and those that have ended */
    uint64_t rss_bytes, peak_rss_bytes;          /* summed over those that run */
    uint64_t ended_peak_rss_bytes, ended_faults; /* the largest of the rest; their page faults */
};

/* From then on a daemon that the collector starts stays among the worker's descendants. */
void sc_adopt_orphans(void);
struct sc_times sc_own_times(void);
struct sc_children sc_read_children(void);
