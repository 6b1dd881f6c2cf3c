/* A store of immutable files in memory. An upload arrives in chunks, which are then joined. An
 * append makes a longer copy, and a download sends copies of the chunks. The size is the number of
 * requests. */
#include "workloads/programs/app.h"

#include <sys/param.h>

enum { UPLOAD, APPEND, DOWNLOAD, KINDS_OF_REQUEST };
enum { REQUESTS_PER_FILE = 26, LEAST_BYTES = 16 << 10, SIZE_BITS = 8, CHUNK_BYTES = 64 << 10 };
enum { MOST_BYTES = LEAST_BYTES << SIZE_BITS };

struct record {
    uint32_t bytes; /* 0 before the first upload */
    uint64_t checksum;
};

struct store {
    struct sc_form form;
    sc_ref files;
    struct record *records;
    uint64_t random, live_bytes;
};

/* A whole number of words, from `least` to just under `least << bits`. */
static uint32_t random_bytes(uint64_t *random, uint32_t least, uint32_t bits)
{
    uint32_t words = (least / sizeof(uint64_t)) << sc_random_below(random, bits);
    return (words + sc_random_below(random, words)) * sizeof(uint64_t);
}

static sc_ref receive(sc_heap heap, struct store *store, struct record *record, uint32_t bytes)
{
    sc_ref chunk = sc_heap_new_buffer(heap, bytes);
    char *content = sc_heap_buffer_bytes(heap, chunk);
    uint64_t word = sc_random(&store->random), step = sc_random(&store->random), sum = 0;
    for (uint32_t at = 0; at < bytes; at += sizeof word, word += step) {
        memcpy(content + at, &word, sizeof word);
        sum += word;
    }
    record->checksum += sum;
    record->bytes += bytes;
    store->live_bytes += bytes;
    return chunk;
}

/* Releases the part. */
static void paste(sc_heap heap, sc_ref file, uint32_t at, sc_ref part, uint32_t bytes)
{
    memcpy((char *)sc_heap_buffer_bytes(heap, file) + at, sc_heap_buffer_bytes(heap, part), bytes);
    sc_heap_release(heap, part);
}

static void upload(sc_heap heap, struct store *store, uint32_t name)
{
    struct record *record = &store->records[name];
    uint32_t bytes = random_bytes(&store->random, LEAST_BYTES, SIZE_BITS), replaced = record->bytes;
    struct sc_form form = array_of(howmany(bytes, CHUNK_BYTES));
    sc_ref chunks = sc_heap_new(heap, form, 0);
    *record = (struct record){0};
    for (uint32_t at = 0; at < bytes; at += CHUNK_BYTES)
        sc_heap_put(heap, chunks, form, at / CHUNK_BYTES,
                    receive(heap, store, record, MIN(CHUNK_BYTES, bytes - at)));
    sc_ref file = sc_heap_new_buffer(heap, bytes);
    sc_checkpoint(store->live_bytes + bytes);
    for (uint32_t at = 0; at < bytes; at += CHUNK_BYTES)
        paste(heap, file, at, fetch(heap, chunks, form, at / CHUNK_BYTES),
              MIN(CHUNK_BYTES, bytes - at));
    sc_heap_release(heap, chunks);
    sc_heap_put(heap, store->files, store->form, name, file);
    store->live_bytes -= replaced;
}

static void append(sc_heap heap, struct store *store, uint32_t name)
{
    struct record *record = &store->records[name];
    uint32_t before = record->bytes, more = random_bytes(&store->random, LEAST_BYTES, 2);
    sc_ref chunk = receive(heap, store, record, more);
    sc_ref file = sc_heap_new_buffer(heap, before + more);
    sc_checkpoint(store->live_bytes + before + more);
    paste(heap, file, 0, fetch(heap, store->files, store->form, name), before);
    paste(heap, file, before, chunk, more);
    sc_heap_put(heap, store->files, store->form, name, file);
}

/* Returns what it adds to the checksum. Releases the chunk. */
static uint64_t send_chunk(sc_heap heap, sc_ref chunk, uint32_t bytes)
{
    const char *content = sc_heap_buffer_bytes(heap, chunk);
    uint64_t sum = 0, word;
    for (uint32_t at = 0; at < bytes; at += sizeof word) {
        memcpy(&word, content + at, sizeof word);
        sum += word;
    }
    sc_heap_release(heap, chunk);
    return sum;
}

static void download(sc_heap heap, const struct store *store, uint32_t name)
{
    const struct record *record = &store->records[name];
    sc_ref file = sc_heap_get(heap, store->files, store->form, name);
    sc_verify_answer((file == SC_NO_REF) == (record->bytes == 0), "a file is missing");
    uint64_t sum = 0;
    for (uint32_t at = 0; at < record->bytes; at += CHUNK_BYTES) {
        uint32_t bytes = MIN(CHUNK_BYTES, record->bytes - at);
        sc_ref chunk = sc_heap_new_buffer(heap, bytes);
        memcpy(sc_heap_buffer_bytes(heap, chunk), (char *)sc_heap_buffer_bytes(heap, file) + at,
               bytes);
        sum += send_chunk(heap, chunk, bytes);
    }
    sc_heap_release(heap, file);
    sc_verify_answer(sum == record->checksum, "a file has changed");
}

SC_WORKLOAD(app_file_store)
{
    sc_heap_require_buffers();
    struct store store = {.form = array_of(size / REQUESTS_PER_FILE + 1), .random = 1};
    store.files = sc_heap_new(heap, store.form, 0);
    store.records = calloc(store.form.slots, sizeof *store.records);
    if (!store.records)
        sc_out_of_memory();
    for (uint32_t request = 0; request < size; request++) {
        uint32_t name = sc_random_below(&store.random, store.form.slots);
        uint32_t kind = sc_random_below(&store.random, KINDS_OF_REQUEST);
        if (kind == UPLOAD || store.records[name].bytes == 0)
            upload(heap, &store, name);
        else if (kind == APPEND && store.records[name].bytes < MOST_BYTES)
            append(heap, &store, name);
        else
            download(heap, &store, name);
    }
    sc_work_done();
    for (uint32_t name = 0; name < store.form.slots; name++)
        download(heap, &store, name);
    free(store.records);
}
