#include "workloads/plans/threads_shared.h"

#include "workloads/ports/driver.h"

#include <stdlib.h>

void sc_drive_threads_shared(const struct sc_lap *lap)
{
    uint32_t keys = lap->size / REQUESTS_PER_KEY, buckets = keys / KEYS_PER_BUCKET, digest = 0;
    uint32_t *updates = count_updates(keys, lap->size);
    uint64_t live_bytes = sc_form_bytes((struct sc_form){.slots = buckets});
    for (uint32_t key = 1; key <= keys; key++) {
        digest = sc_digest(digest, sc_reading(content_bytes(key), key + 1 + updates[key]));
        live_bytes += key_bytes(key);
    }
    free(updates);

    sc_lap_starts(lap);
    sc_take_step(lap, "start", keys, buckets, 0);
    sc_lap_checkpoint(lap, live_bytes);
    sc_take_step(lap, "serve", sc_workload_threads(), lap->size, lap->size);
    sc_lap_checkpoint(lap, live_bytes);
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0, digest);
}
