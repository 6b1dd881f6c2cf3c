/* What all the other files behind embedding.h build on. */
#include "internal.h"

#include <stdlib.h>

struct sc_embedding sc_embedding;
struct sc_cell *sc_registers[SC_REGISTERS];

void *sc_reallocate(void *memory, size_t count, size_t bytes)
{
    memory = reallocarray(memory, count ? count : 1, bytes);
    if (!memory)
        sc_fatal("cannot allocate %zu items of %zu bytes outside the heap", count, bytes);
    return memory;
}
