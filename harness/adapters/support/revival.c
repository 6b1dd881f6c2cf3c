/* Finalizers, and the roots in which they revive their objects. */
#include "internal.h"

#include <pthread.h>

enum { SMALLEST_CAPACITY = 8, LARGEST_CAPACITY = 1 << 20 };

/* It never moves, as a collector may read its roots steps after it has queued them. Only the first
 * `capacity` words are roots, and the rest cost no memory. */
static void *revived[LARGEST_CAPACITY];
static size_t count, capacity = SMALLEST_CAPACITY;

/* Finalizers may run on several threads at once. They run outside collections, which thus never
 * wait for this. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Each doubling is a range of its own, so no word stops being a root even for a moment. */
static void grow(void)
{
    if (capacity == LARGEST_CAPACITY)
        sc_fatal("at most %d revived objects can wait to be taken", LARGEST_CAPACITY);
    sc_embedding.add_roots(revived + capacity, capacity);
    capacity *= 2;
}

static void shrink(void)
{
    capacity /= 2;
    sc_embedding.remove_roots(revived + capacity, capacity);
}

/* Complemented, since a collector may keep the data where it looks for pointers. */
void *sc_finalizer_data(sc_id id, bool revive)
{
    return (void *)~((uintptr_t)id << 1 | revive);
}

void sc_finalize_cell(void *cell, void *data)
{
    sc_finalized((sc_id)(~(uintptr_t)data >> 1));
    if (!(~(uintptr_t)data & 1))
        return;
    pthread_mutex_lock(&lock);
    if (count == capacity)
        grow();
    revived[count++] = cell;
    pthread_mutex_unlock(&lock);
}

static sc_id take_revived(void *context, unsigned to)
{
    (void)context;
    if (count == 0)
        return 0;
    sc_registers[to] = revived[--count];
    revived[count] = NULL;
    while (count == 0 && capacity > SMALLEST_CAPACITY)
        shrink();
    return sc_registers[to] ? sc_id_in(sc_registers[to]) : UINT32_MAX;
}

void sc_offer_revival(struct sc_adapter *adapter)
{
    sc_embedding.add_roots(revived, capacity);
    adapter->take_revived = take_revived;
}
