/* Conditional edges: an ephemeron's value lives if its key does, and a stack's objects if its
 * owner does. Marking one value may mark another's key, so marking must go on to a *fixpoint*,
 * where nothing more can be marked.
 *
 * Going over them all until nothing changes is quadratic on a chain. So each *waits* in a hash
 * table under its key, and scanning an object wakes those that wait for it. */
#include "internal.h"

#include <stdlib.h>

static void wake_waiters_for(struct heap *heap, const void *key);
static struct waiter **bucket_for(const struct waiter_table *table, const void *key);
static void insert(struct waiter_table *table, struct waiter *waiter);
static void grow(struct waiter_table *table);

/* While any waits, objects are scanned one at a time, since each may be a key. */
void refgc_mark_to_fixpoint(struct heap *heap)
{
    struct work_list *grey = &heap->marker.grey;
    for (refgc_weak_await_keys(heap); !work_list_is_empty(grey); refgc_weak_await_keys(heap)) {
        void *next = grey->top[-1];
        refgc_scan_grey(heap, heap->waiters.count > 0 ? 1 : SIZE_MAX);
        wake_waiters_for(heap, next);
    }
}

static struct refgc_ephemeron *ephemeron_of(struct waiter *waiter)
{
    return (struct refgc_ephemeron *)((char *)waiter - offsetof(struct refgc_ephemeron, waiter));
}

static void wake_waiters_for(struct heap *heap, const void *key)
{
    for (struct waiter **link = bucket_for(&heap->waiters, key), *waiter; (waiter = *link);) {
        if (waiter->key != key) {
            link = &waiter->next;
            continue;
        }
        *link = waiter->next;
        heap->waiters.count--;
        if (is_reference(heap, waiter)) /* ephemerons are in the heap, stack handles are not */
            refgc_mark(heap, ephemeron_of(waiter)->value);
        else
            refgc_stack_scan(heap, (struct refgc_stack *)waiter);
    }
}

void refgc_wait_for_key(struct heap *heap, struct waiter *waiter)
{
    REQUIRE(heap, "weak.order", is_unmarked_reference(heap, waiter->key));
    struct waiter_table *table = &heap->waiters;
    if (++table->count == 2 * table->bucket_count)
        grow(table);
    insert(table, waiter);
}

/* ---- The table ------------------------------------------------------------------------------ */

static struct waiter **bucket_for(const struct waiter_table *table, const void *key)
{
    uint64_t hash = (uintptr_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 32;
    return &table->buckets[hash & (table->bucket_count - 1)];
}

static void insert(struct waiter_table *table, struct waiter *waiter)
{
    struct waiter **bucket = bucket_for(table, waiter->key);
    waiter->next = *bucket;
    *bucket = waiter;
}

static void free_buckets(struct waiter_table *table, struct waiter **buckets)
{
    if (buckets != &table->only_bucket)
        free(buckets);
}

/* If malloc fails the chains just get longer. */
static void grow(struct waiter_table *table)
{
    struct waiter **before = table->buckets;
    size_t count_before = table->bucket_count;
    struct waiter **buckets = calloc(8 * count_before, sizeof *buckets);
    if (!buckets)
        return;
    table->buckets = buckets;
    table->bucket_count = 8 * count_before;
    for (size_t i = 0; i < count_before; i++) {
        for (struct waiter *waiter = before[i], *next; waiter; waiter = next) {
            next = waiter->next;
            insert(table, waiter);
        }
    }
    free_buckets(table, before);
}

void refgc_waiters_clear(struct heap *heap)
{
    struct waiter_table *table = &heap->waiters;
    free_buckets(table, table->buckets);
    *table = (struct waiter_table){.buckets = &table->only_bucket, .bucket_count = 1};
}
