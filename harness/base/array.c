#include "base/array.h"

#include <err.h>
#include <stdlib.h>

void *sc_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes)
{
    size_t doubled = *capacity < 8 ? 16 : *capacity * 2;
    *capacity = wanted > doubled ? wanted : doubled;
    void *grown = reallocarray(items, *capacity, item_bytes);
    if (!grown)
        err(2, "cannot grow an array to %zu items", *capacity);
    return grown;
}
