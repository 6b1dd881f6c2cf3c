/* What drives a port. Each workload here takes the same course as its namesake in programs/, but
 * leaves the heap to the port's steps. */
#pragma once

#include "workloads/workload.h"

/* One run of a workload. A warm-up checks its answers, but measures and waits for nothing. */
struct sc_lap {
    const char *program;
    uint32_t size;
    bool is_timed;
};

struct sc_step {
    const char *program, *name;
    void *handle; /* NULL if the port lacks it */
};

struct sc_step sc_find_step(const struct sc_lap *lap, const char *name);
/* Ends the run, with no figure, unless the step returns `answer`. */
void sc_take_found_step(const struct sc_step *step, uint32_t first, uint32_t second,
                        uint32_t answer);
void sc_take_step(const struct sc_lap *lap, const char *name, uint32_t first, uint32_t second,
                  uint32_t answer);

/* In a timed lap, these are sc_work_starts(), sc_checkpoint() and sc_work_done(). */
void sc_lap_starts(const struct sc_lap *lap);
void sc_lap_checkpoint(const struct sc_lap *lap, uint64_t live_bytes);
void sc_lap_done(const struct sc_lap *lap);

/* Adds a number to a digest, which starts at 0. Any language can do this in 32 bits. */
static inline uint32_t sc_digest(uint32_t digest, uint32_t number)
{
    return digest * 31 + number;
}

/* A port's pointer-free objects are so many words of 8 bytes, each of which holds one number.
 * Reading one gives this, or 0 if its words differ. */
static inline uint32_t sc_words(uint32_t bytes)
{
    return bytes / 8;
}

static inline uint32_t sc_reading(uint32_t bytes, uint32_t number)
{
    return sc_digest(number, sc_words(bytes));
}

typedef void sc_driver_fn(const struct sc_lap *lap);
sc_driver_fn sc_drive_gcbench, sc_drive_binary_trees, sc_drive_churn, sc_drive_lru_cache,
    sc_drive_fragmentation, sc_drive_spike, sc_drive_threads_private, sc_drive_threads_shared,
    sc_drive_young_to_young, sc_drive_old_to_young, sc_drive_old_to_old, sc_drive_same_slot,
    sc_drive_scattered, sc_drive_copy;
