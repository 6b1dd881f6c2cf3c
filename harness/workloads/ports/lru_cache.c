#include "workloads/plans/lru_cache.h"

#include "workloads/ports/driver.h"

#include <stdlib.h>

/* The same cache as numbers, by key. 0 is the ring's own node, and an absent key is its own older.
 */
struct ring {
    uint32_t *newer, *older;
    uint32_t room;
    uint64_t live_bytes;
};

struct forecast {
    struct {
        uint32_t end, hits;
        uint64_t live_bytes;
    } parts[CHECKPOINTS];
    uint32_t order;
};

static void join(struct ring *ring, uint32_t newer, uint32_t older)
{
    ring->older[newer] = older;
    ring->newer[older] = newer;
}

static void take_out(struct ring *ring, uint32_t key)
{
    join(ring, ring->newer[key], ring->older[key]);
    ring->older[key] = key;
    ring->live_bytes -= sc_form_bytes(entry_form) + value_bytes(key);
    ring->room++;
}

/* Returns what a hit reads, or 0. */
static uint32_t look_up(struct ring *ring, uint32_t key)
{
    bool is_hit = ring->older[key] != key;
    if (is_hit || ring->room == 0)
        take_out(ring, is_hit ? key : ring->newer[0]);
    join(ring, key, ring->older[0]);
    join(ring, 0, key);
    ring->live_bytes += sc_form_bytes(entry_form) + value_bytes(key);
    ring->room--;
    return is_hit ? sc_reading(value_bytes(key), key) : 0;
}

static struct forecast foresee(uint32_t lookups, uint32_t entries, uint32_t keys)
{
    struct forecast forecast = {0};
    struct ring ring = {sc_new_numbers(keys + 1), sc_new_numbers(keys + 1), entries,
                        sc_form_bytes((struct sc_form){.slots = keys + 1})};
    for (uint32_t key = 1; key <= keys; key++)
        ring.older[key] = key;
    uint32_t lookup = 0;
    for (uint64_t part = 0; part < CHECKPOINTS; part++) {
        while (lookup < lookups * (part + 1) / CHECKPOINTS)
            forecast.parts[part].hits += look_up(&ring, key_at(keys, lookup++));
        forecast.parts[part].end = lookup;
        forecast.parts[part].live_bytes = ring.live_bytes;
    }
    for (uint32_t key = ring.older[0]; key; key = ring.older[key])
        forecast.order = sc_digest(forecast.order, key);
    free(ring.newer);
    free(ring.older);
    return forecast;
}

void sc_drive_lru_cache(const struct sc_lap *lap)
{
    uint32_t entries = lap->size / LOOKUPS_PER_ENTRY, keys = entries * KEYS_PER_ENTRY;
    struct forecast forecast = foresee(lap->size, entries, keys);
    sc_lap_starts(lap);
    sc_take_step(lap, "start", entries, keys, 0);
    for (uint32_t part = 0, first = 0; part < CHECKPOINTS; first = forecast.parts[part++].end) {
        sc_take_step(lap, "lookUp", first, forecast.parts[part].end, forecast.parts[part].hits);
        sc_lap_checkpoint(lap, forecast.parts[part].live_bytes);
    }
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0, forecast.order);
}
