/* A hash table that all threads use, with a lock for each stripe of its buckets. Three requests in
 * four read a key's record and make a reply. The fourth replaces the key's entry with one for the
 * next version, so old buckets and entries get young children from every thread. The size is the
 * number of requests, which are divided among the threads. */
#include "workloads/plans/threads_shared.h"
#include "workloads/programs/threads.h"

#include <stdlib.h>

enum { NEXT_ENTRY, ITS_RECORD };
enum { CONTENT };

struct shared_table {
    uint32_t keys; /* they count from 1, as versions do */
    struct sc_form form;
    sc_ref buckets;
    struct {
        _Alignas(CACHE_LINE_BYTES) pthread_mutex_t lock;
    } stripes[STRIPES];
};

/* ---- Entries and records. A record never changes, so reading one needs no lock. ---- */

static sc_ref make_entry(sc_heap heap, uint32_t key, uint32_t version, sc_ref next)
{
    sc_ref content = sc_heap_new_bytes(heap, content_bytes(key), key + version);
    sc_ref record = sc_heap_new(heap, record_form, version);
    sc_heap_init(heap, record, record_form, CONTENT, content);
    sc_ref entry = sc_heap_new(heap, entry_form, key);
    sc_heap_init(heap, entry, entry_form, ITS_RECORD, record);
    sc_heap_init(heap, entry, entry_form, NEXT_ENTRY, next);
    sc_heap_release(heap, content);
    sc_heap_release(heap, record);
    sc_heap_release(heap, next);
    return entry;
}

/* Releases the record, and returns its version. */
static uint32_t read_record(sc_heap heap, sc_ref record, uint32_t key)
{
    uint32_t version = sc_heap_number(heap, record, record_form);
    sc_ref content = sc_heap_follow(heap, record, record_form, CONTENT);
    sc_verify_answer(content != SC_NO_REF &&
                         sc_heap_bytes_intact(heap, content, content_bytes(key), key + version),
                     "a record has changed");
    sc_heap_release(heap, content);
    return version;
}

/* ---- The table ---- */

static uint32_t bucket_of(const struct shared_table *table, uint32_t key)
{
    return (uint32_t)((sc_mix(key) >> 32) * table->form.slots >> 32);
}

static void wait_for_lock(void *lock)
{
    pthread_mutex_lock(lock);
}

/* The lock's holder may be collecting, or stopped for a collection. */
static pthread_mutex_t *lock_key(sc_heap heap, struct shared_table *table, uint32_t key)
{
    pthread_mutex_t *lock = &table->stripes[bucket_of(table, key) % STRIPES].lock;
    if (pthread_mutex_trylock(lock) != 0)
        sc_heap_block(heap, wait_for_lock, lock);
    return lock;
}

struct position {
    sc_ref previous, entry; /* the first of a bucket has none before it */
};

static struct position find_key(sc_heap heap, const struct shared_table *table, uint32_t key)
{
    struct position at = {SC_NO_REF,
                          sc_heap_get(heap, table->buckets, table->form, bucket_of(table, key))};
    for (uint32_t passed = 0;; passed++) {
        sc_verify_answer(at.entry != SC_NO_REF && passed < table->keys, "a key is missing");
        if (sc_heap_number(heap, at.entry, entry_form) == key)
            return at;
        sc_heap_release(heap, at.previous);
        at = (struct position){at.entry, sc_heap_get(heap, at.entry, entry_form, NEXT_ENTRY)};
    }
}

static sc_ref get_record(sc_heap heap, struct shared_table *table, uint32_t key)
{
    pthread_mutex_t *lock = lock_key(heap, table, key);
    struct position at = find_key(heap, table, key);
    sc_ref record = sc_heap_follow(heap, at.entry, entry_form, ITS_RECORD);
    pthread_mutex_unlock(lock);
    sc_heap_release(heap, at.previous);
    return record;
}

static void update_key(sc_heap heap, struct shared_table *table, uint32_t key)
{
    pthread_mutex_t *lock = lock_key(heap, table, key);
    struct position at = find_key(heap, table, key);
    uint32_t version = read_record(heap, sc_heap_get(heap, at.entry, entry_form, ITS_RECORD), key);
    sc_ref entry =
        make_entry(heap, key, version + 1, sc_heap_follow(heap, at.entry, entry_form, NEXT_ENTRY));
    if (at.previous == SC_NO_REF)
        sc_heap_put(heap, table->buckets, table->form, bucket_of(table, key), entry);
    else
        sc_heap_put(heap, at.previous, entry_form, NEXT_ENTRY, entry);
    pthread_mutex_unlock(lock);
    sc_heap_release(heap, at.previous);
}

/* ---- The program ---- */

static void reply_with(sc_heap heap, sc_ref record, uint32_t key)
{
    sc_ref reply = sc_heap_new(heap, reply_form, key);
    sc_heap_init(heap, reply, reply_form, CONTENT, record);
    sc_heap_release(heap, record);
    read_record(heap, sc_heap_follow(heap, reply, reply_form, CONTENT), key);
}

static void serve_requests(sc_heap heap, struct sc_share share, void *job)
{
    struct shared_table *table = job;
    for (uint32_t request = share.first; request < share.end; request++) {
        uint32_t key = key_of(table->keys, request);
        if (is_update(request))
            update_key(heap, table, key);
        else
            reply_with(heap, get_record(heap, table, key), key);
        sc_heap_poll(heap);
    }
}

/* Returns the table's bytes, which updates do not change. */
static uint64_t fill_table(sc_heap heap, struct shared_table *table)
{
    uint64_t bytes = sc_form_bytes(table->form);
    table->buckets = sc_heap_new(heap, table->form, 0);
    for (uint32_t key = 1; key <= table->keys; key++) {
        uint32_t bucket = bucket_of(table, key);
        sc_ref next = sc_heap_get(heap, table->buckets, table->form, bucket);
        sc_heap_put(heap, table->buckets, table->form, bucket, make_entry(heap, key, 1, next));
        bytes += key_bytes(key);
    }
    for (uint32_t stripe = 0; stripe < STRIPES; stripe++)
        pthread_mutex_init(&table->stripes[stripe].lock, NULL);
    return bytes;
}

/* In whatever order the threads ran, each key must have had all of its updates. */
static void check_versions(sc_heap heap, struct shared_table *table, uint32_t requests)
{
    uint32_t *updates = count_updates(table->keys, requests);
    for (uint32_t key = 1; key <= table->keys; key++)
        sc_verify_answer(read_record(heap, get_record(heap, table, key), key) == 1 + updates[key],
                         "an update was lost");
    free(updates);
}

SC_WORKLOAD(threads_shared)
{
    sc_heap_allow_threads(heap);
    struct shared_table table = {.keys = size / REQUESTS_PER_KEY};
    table.form.slots = table.keys / KEYS_PER_BUCKET;
    uint64_t live_bytes = fill_table(heap, &table);
    sc_checkpoint(live_bytes);
    sc_share_out(heap, size, serve_requests, &table);
    sc_checkpoint(live_bytes);
    sc_work_done();
    check_versions(heap, &table, size);
}
