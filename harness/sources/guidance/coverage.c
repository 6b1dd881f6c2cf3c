/* Counts the edges between blocks of code that was compiled with -fsanitize-coverage=trace-pc. */
#include "sources/guidance/guidance.h"

#include <stdlib.h>

enum { EDGE_BITS = 16, EDGES = 1 << EDGE_BITS, MOST_EVENTS = 1 << 15 };

/* It is apart from the static data, all of which a conservative collector may scan. */
struct counts {
    uint32_t previous, written, read;
    uint32_t events[MOST_EVENTS]; /* an edge, below the logarithm of its count plus one */
    uint32_t of_edge[EDGES];
};

/* The compiler's call has no context. A collector's threads may race here and lose counts, but
 * every index stays in range. */
static struct counts *counts;
static bool was_called, is_counting;

/* Weak, since libFuzzer has one too. */
__attribute__((weak)) void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void)
{
    struct counts *to = counts;
    if (!is_counting) {
        was_called = true;
        return;
    }
    /* Only the place within a page is the same wherever the code is loaded. */
    uint32_t block = (uintptr_t)__builtin_return_address(0) & 0xfff;
    uint32_t edge = (to->previous << 12 | block) * 0x9e3779b1U >> (32 - EDGE_BITS);
    uint32_t count = ++to->of_edge[edge], written = to->written;
    to->previous = block;
    if (count & (count - 1) || written >= MOST_EVENTS)
        return;
    to->events[written] = (uint32_t)__builtin_ffs((int)count) << EDGE_BITS | edge;
    to->written = written + 1;
}

bool sc_coverage_restart(void)
{
    if (!counts && was_called && !(counts = calloc(1, sizeof *counts)))
        sc_fatal("out of memory");
    if (!counts)
        return false;
    if (counts->written == MOST_EVENTS)
        memset(counts->of_edge, 0, sizeof counts->of_edge);
    for (uint32_t index = 0; index < counts->written; index++)
        counts->of_edge[counts->events[index] % EDGES] = 0;
    counts->previous = counts->written = counts->read = 0;
    return is_counting = true;
}

void sc_coverage_stop(void)
{
    is_counting = false;
}

uint32_t sc_coverage_next(void)
{
    return counts && counts->read < counts->written ? counts->events[counts->read++] : 0;
}
