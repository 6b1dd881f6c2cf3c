#include "workloads/plans/threads_private.h"

#include "workloads/ports/driver.h"

#include <stdlib.h>

void sc_drive_threads_private(const struct sc_lap *lap)
{
    uint32_t threads = sc_workload_threads(), sessions = sessions_per_thread(lap->size, threads);
    uint32_t *kept = sc_new_numbers((size_t)threads * sessions), nodes_read = 0, digest = 0;
    for (uint32_t thread = 0, number = 1; thread < threads; thread++) {
        for (; number <= (uint64_t)lap->size * (thread + 1) / threads; number++) {
            uint32_t *session = &kept[thread * sessions + session_of(number, sessions)];
            nodes_read += nodes_of(number) + (is_kept(number) ? nodes_of(*session) : 0);
            if (is_kept(number))
                *session = number;
        }
    }
    for (uint32_t session = 0; session < threads * sessions; session++)
        digest = sc_digest(sc_digest(digest, kept[session]), nodes_of(kept[session]));
    uint64_t live_bytes = sessions_bytes(kept, (uint64_t)threads * sessions);
    free(kept);

    sc_lap_starts(lap);
    sc_take_step(lap, "start", threads, sessions, 0);
    sc_take_step(lap, "serve", threads, lap->size, nodes_read);
    sc_lap_checkpoint(lap, live_bytes);
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0, digest);
}
