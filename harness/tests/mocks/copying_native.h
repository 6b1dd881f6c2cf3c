/* The benchmarks' view of the copying collector, whose objects have headers. It never collects by
 * itself, so plain pointers will do. Each store checks its slot against the header. */
#include "copying.h"

#include <stdlib.h>
#include <string.h>

#define SC_NATIVE_HEADER_WORDS (sizeof(struct object) / sizeof(void *))

typedef void *sc_heap;

static inline sc_heap sc_heap_of(void *context)
{
    return context;
}

static inline void *sc_native_allocate(sc_heap heap, size_t bytes)
{
    (void)heap;
    return copying_new(ARRAY, (uint32_t)(bytes / sizeof(void *)), 0);
}

static inline void *sc_native_allocate_bytes(sc_heap heap, size_t bytes)
{
    (void)heap;
    return copying_new(BYTES, 0, (uint32_t)bytes);
}

static inline void sc_native_copy(sc_heap heap, void *holder, void **slots, void **from,
                                  size_t count)
{
    (void)heap;
    struct object *object = holder;
    if (object->forward || object->hash || object->shape != ARRAY ||
        slots < (void **)object->slots || slots + count > (void **)object->slots + object->elements)
        abort();
    memmove(slots, from, count * sizeof *slots);
}

static inline void sc_native_store(sc_heap heap, void *holder, void **slot, void *value)
{
    sc_native_copy(heap, holder, slot, &value, 1);
}

#define sc_native_init sc_native_store

#include "workloads/pointers.h"
