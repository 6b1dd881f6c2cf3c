/* Growable arrays. A zeroed one is empty. */
#pragma once

#include <stddef.h>

#define SC_COUNT(fixed) (sizeof(fixed) / sizeof *(fixed))

#define SC_ARRAY(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Exits if memory runs out. */
__attribute__((returns_nonnull)) void *sc_grow(void *items, size_t *capacity, size_t wanted,
                                               size_t item_bytes);

#define sc_reserve(array, wanted)                                                                  \
    ((void)((wanted) > (array)->capacity &&                                                        \
            ((array)->items = (__typeof__((array)->items))sc_grow(                                 \
                 (array)->items, &(array)->capacity, wanted, sizeof *(array)->items))))

#define sc_push(array, ...)                                                                        \
    (sc_reserve(array, (array)->count + 1),                                                        \
     (void)((array)->items[(array)->count++] = (__VA_ARGS__)))

#define SC_EACH(item, array)                                                                       \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (item) && (item) < (array)->items + (array)->count; (item)++)
