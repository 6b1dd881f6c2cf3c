/* What adapters would otherwise each write for themselves. */
#include "worker/worker.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void sc_watch(sc_id id, uintptr_t token)
{
    sc_add_watch(sc_process_engine(), (struct sc_watch){id, ~token});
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

/* The last eight bytes of a payload, on a little-endian machine. */
static uint64_t last_word(uint64_t word, uint32_t bytes)
{
    unsigned shift = bytes % sizeof word * 8;
    return word >> shift | word << (-shift & 63);
}

/* Up to this size a loop over words beats calls to the C library, which would take more of a
 * benchmark's time than its allocations do. */
enum { SHORT_PAYLOAD_BYTES = 256 };

void sc_payload_fill(void *payload, uint32_t bytes, sc_id id)
{
    enum { STAYS_IN_CACHE = 8192 };
    uint64_t word = payload_word(id);
    size_t done = 0;
    for (; done + sizeof word <= MIN(bytes, SHORT_PAYLOAD_BYTES); done += sizeof word)
        memcpy((char *)payload + done, &word, sizeof word);
    if (done == 0) {
        if (bytes)
            memcpy(payload, &word, bytes);
    } else if (bytes <= SHORT_PAYLOAD_BYTES) {
        word = last_word(word, bytes);
        memcpy((char *)payload + bytes - sizeof word, &word, sizeof word);
    } else {
        for (; done < bytes; done += MIN(done, STAYS_IN_CACHE))
            memcpy((char *)payload + done, payload, MIN(MIN(done, STAYS_IN_CACHE), bytes - done));
    }
}

bool sc_payload_matches(const void *payload, uint32_t bytes, sc_id id)
{
    uint64_t word = payload_word(id), found;
    if (bytes <= sizeof word)
        return bytes == 0 || memcmp(payload, &word, bytes) == 0;
    if (bytes > SHORT_PAYLOAD_BYTES)
        return memcmp(payload, &word, sizeof word) == 0 &&
               memcmp(payload, (const char *)payload + sizeof word, bytes - sizeof word) == 0;
    memcpy(&found, (const char *)payload + bytes - sizeof found, sizeof found);
    uint64_t differences = found ^ last_word(word, bytes);
    for (size_t done = 0; done + sizeof word < bytes; done += sizeof word) {
        memcpy(&found, (const char *)payload + done, sizeof found);
        differences |= found ^ word;
    }
    return differences == 0;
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
