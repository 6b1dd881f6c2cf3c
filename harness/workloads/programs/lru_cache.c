/* A cache whose entries form a ring in order of use. A hit rewires old objects, and a miss kills
 * the oldest, so few objects die young. The size is the number of look-ups. */
#include "workloads/plans/lru_cache.h"
#include "workloads/heap.h"

#include <stdlib.h>

enum { NEWER, OLDER, CONTENT };

struct cache {
    sc_heap heap;
    struct sc_form index_form; /* a slot for each key; keys count from 1 */
    sc_ref index, ring;        /* the ring's own node lies between the newest and the oldest */
    uint32_t room;
    uint64_t live_bytes;
};

static void join(sc_heap heap, sc_ref newer, sc_ref older)
{
    sc_heap_set(heap, newer, entry_form, OLDER, older);
    sc_heap_set(heap, older, entry_form, NEWER, newer);
}

static void take_out(sc_heap heap, sc_ref entry)
{
    sc_ref newer = sc_heap_get(heap, entry, entry_form, NEWER);
    sc_ref older = sc_heap_get(heap, entry, entry_form, OLDER);
    join(heap, newer, older);
    sc_heap_release(heap, newer);
    sc_heap_release(heap, older);
}

static void evict(struct cache *cache)
{
    sc_ref oldest = sc_heap_get(cache->heap, cache->ring, entry_form, NEWER);
    take_out(cache->heap, oldest);
    /* One stale word would otherwise keep every entry evicted after this one. */
    sc_heap_set(cache->heap, oldest, entry_form, NEWER, SC_NO_REF);
    uint32_t key = sc_heap_take_number(cache->heap, oldest, entry_form);
    sc_verify_answer(key < cache->index_form.slots, "an entry's key has changed");
    sc_heap_set(cache->heap, cache->index, cache->index_form, key, SC_NO_REF);
    cache->live_bytes -= sc_form_bytes(entry_form) + value_bytes(key);
    cache->room++;
}

static sc_ref admit(struct cache *cache, uint32_t key)
{
    if (cache->room == 0)
        evict(cache);
    sc_ref value = sc_heap_new_bytes(cache->heap, value_bytes(key), key);
    sc_ref entry = sc_heap_new(cache->heap, entry_form, key);
    sc_heap_init(cache->heap, entry, entry_form, CONTENT, value);
    sc_heap_release(cache->heap, value);
    sc_heap_set(cache->heap, cache->index, cache->index_form, key, entry);
    cache->live_bytes += sc_form_bytes(entry_form) + value_bytes(key);
    cache->room--;
    return entry;
}

static void look_up(struct cache *cache, uint32_t key)
{
    sc_heap heap = cache->heap;
    sc_ref entry = sc_heap_get(heap, cache->index, cache->index_form, key);
    if (entry == SC_NO_REF) {
        entry = admit(cache, key);
    } else {
        sc_ref value = sc_heap_get(heap, entry, entry_form, CONTENT);
        sc_verify_answer(sc_heap_bytes_intact(heap, value, value_bytes(key), key),
                         "a cached value has changed");
        sc_heap_release(heap, value);
        take_out(heap, entry);
    }
    sc_ref newest = sc_heap_get(heap, cache->ring, entry_form, OLDER);
    join(heap, entry, newest);
    join(heap, cache->ring, entry);
    sc_heap_release(heap, newest);
    sc_heap_release(heap, entry);
}

/* From the newest on, the ring must hold the keys in the order of their last look-ups. */
static void check_order(const struct cache *cache, uint32_t lookups, uint32_t entries)
{
    bool *is_seen = calloc(cache->index_form.slots, sizeof *is_seen);
    if (!is_seen)
        sc_out_of_memory();
    sc_ref entry = sc_heap_get(cache->heap, cache->ring, entry_form, OLDER);
    while (entries > 0 && lookups > 0) {
        uint32_t key = key_at(cache->index_form.slots - 1, --lookups);
        if (!is_seen[key]) {
            sc_verify_answer(sc_heap_number(cache->heap, entry, entry_form) == key,
                             "the cache is not in order of use");
            entry = sc_heap_follow(cache->heap, entry, entry_form, OLDER);
            entries--;
        }
        is_seen[key] = true;
    }
    free(is_seen);
}

SC_WORKLOAD(lru_cache)
{
    uint32_t entries = size / LOOKUPS_PER_ENTRY;
    struct cache cache = {
        .heap = heap, .index_form = {.slots = entries * KEYS_PER_ENTRY + 1}, .room = entries};
    cache.index = sc_heap_new(cache.heap, cache.index_form, 0);
    cache.ring = sc_heap_new(cache.heap, entry_form, cache.index_form.slots);
    cache.live_bytes = sc_form_bytes(cache.index_form);
    join(cache.heap, cache.ring, cache.ring);

    uint32_t lookup = 0;
    for (uint64_t part = 1; part <= CHECKPOINTS; part++) {
        while (lookup < size * part / CHECKPOINTS)
            look_up(&cache, key_at(cache.index_form.slots - 1, lookup++));
        sc_checkpoint(cache.live_bytes);
    }
    sc_work_done();
    check_order(&cache, size, entries);
}
