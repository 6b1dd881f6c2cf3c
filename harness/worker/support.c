/* What adapters would otherwise each write for themselves. */
#include "worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void sc_watch(sc_id id, uintptr_t token)
{
    sc_push(&sc_process_engine()->watches.all, (struct sc_watch){id, ~token});
}

void sc_poll(bool (*is_dead)(void *context, uintptr_t token), void *context)
{
    sc_poll_watches(sc_process_engine(), SC_RAN_MAJOR, &(struct sc_poller){.context = context},
                    is_dead);
}

void sc_poll_after(enum sc_collection collection, const struct sc_poller *poller)
{
    sc_poll_watches(sc_process_engine(), collection, poller, NULL);
}

/* Each byte has its top and bottom bits set, so no word of them is an address. */
static uint64_t payload_word(sc_id id)
{
    return (id * UINT64_C(0x9e3779b97f4a7c15)) | UINT64_C(0x8181818181818181);
}

void sc_payload_fill(void *payload, uint32_t bytes, sc_id id)
{
    enum { STAYS_IN_CACHE = 8192 };
    uint64_t word = payload_word(id);
    if (bytes)
        memcpy(payload, &word, MIN(bytes, sizeof word));
    /* Copying what is already filled takes the C library's widest stores. */
    for (size_t done = sizeof word; done < bytes; done += MIN(done, STAYS_IN_CACHE))
        memcpy((char *)payload + done, payload, MIN(MIN(done, STAYS_IN_CACHE), bytes - done));
}

bool sc_payload_matches(const void *payload, uint32_t bytes, sc_id id)
{
    uint64_t word = payload_word(id);
    if (bytes <= sizeof word)
        return bytes == 0 || memcmp(payload, &word, bytes) == 0;
    return memcmp(payload, &word, sizeof word) == 0 &&
           memcmp(payload, (const char *)payload + sizeof word, bytes - sizeof word) == 0;
}

void *sc_buffer_new(size_t bytes)
{
    enum { SMALLEST_PAGE = 4096 };
    volatile char *buffer = malloc(bytes ? bytes : 1);
    if (!buffer)
        sc_fatal("cannot allocate a buffer of %zu bytes", bytes);
    for (size_t offset = 0; offset < bytes; offset += SMALLEST_PAGE)
        buffer[offset] = 1;
    return (void *)buffer;
}

/* Copying slots leaves pointers in vector registers, which a signal or a lazily bound call then
 * saves on the stack, in the middle of a collection. Copying zeroes overwrites the same registers;
 * which ones depends on the size and the direction. */
static void scrub_vector_registers(char *zeroes)
{
    static void *(*volatile const move)(void *, const void *, size_t) = memmove;
    for (size_t bytes = 128; bytes <= 1024; bytes *= 2)
        move(zeroes + 64, zeroes, bytes);
    move(zeroes, zeroes + 64, 1024);
}

/* ASan would put unscrubbed red zones around the array. */
__attribute__((noinline, no_sanitize_address)) void sc_scrub_stack(void)
{
    char dead[SC_SCRUBBED_BYTES];
    if (!sc_is_watching())
        return;
    explicit_bzero(dead, sizeof dead);
    scrub_vector_registers(dead);
}
