/* Changing a byte or a word that other threads may be changing too: a state, a card, log bits.
 *
 * None of these orders any other access. What they record is read only once the world has been
 * stopped, and stopping it orders everything. */
#ifndef REFGC_ATOMICS_H
#define REFGC_ATOMICS_H

#include <stdbool.h>
#include <stdint.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#else
enum { __libc_single_threaded = false }; /* glibc before 2.32 */
#endif

/* A process that has never started a thread is spared the cost of locked instructions. Only the
 * caller could start one, so the answer holds until it returns to the embedder's code. */
static inline bool is_only_thread(void)
{
    return __libc_single_threaded;
}

static inline uint8_t load_byte(const uint8_t *byte)
{
    return __atomic_load_n(byte, __ATOMIC_RELAXED);
}

/* From an aligned address. The first is the lowest, on both platforms. */
static inline uint64_t load_eight_bytes(const uint8_t *bytes)
{
    return __atomic_load_n((const uint64_t *)bytes, __ATOMIC_RELAXED);
}

/* `*seen` is what the caller last read. If the byte has changed since, this updates `*seen` instead
 * and returns false. */
static inline bool replace_byte(uint8_t *byte, uint8_t *seen, uint8_t value)
{
    if (!is_only_thread())
        return __atomic_compare_exchange_n(byte, seen, value, false, __ATOMIC_RELAXED,
                                           __ATOMIC_RELAXED);
    *byte = value;
    return true;
}

/* These two return what was there before, so exactly one thread learns that it set a bit. */
static inline uint8_t change_bits(uint8_t *byte, uint8_t to_set, uint8_t to_clear)
{
    uint8_t seen = load_byte(byte), value;
    do
        value = (seen | to_set) & ~to_clear;
    while (value != seen && !replace_byte(byte, &seen, value));
    return seen;
}

static inline uint64_t set_word_bit(uint64_t *word, uint64_t bit)
{
    uint64_t seen = __atomic_load_n(word, __ATOMIC_RELAXED);
    if (seen & bit)
        return seen;
    if (!is_only_thread())
        return __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
    *word = seen | bit;
    return seen;
}

#endif
