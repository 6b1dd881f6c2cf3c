#include "workloads/plans/spike.h"

#include "workloads/ports/driver.h"

#include <sys/param.h>

static uint32_t row_reading(uint32_t number)
{
    return sc_digest(sc_reading(OBJECT_BYTES, number), PER_ROW);
}

void sc_drive_spike(const struct sc_lap *lap)
{
    uint32_t rows = spike_rows(lap->size), stride = rows / IDLE_TICKS + 1, digest = 0;
    for (uint32_t row = 0; row < rows; row++)
        digest = sc_digest(digest, row_reading(row + 1));
    sc_lap_starts(lap);
    sc_take_step(lap, "start", rows, 0, 0);
    for (uint32_t first = 0; first < rows; first += stride) {
        uint32_t end = MIN(first + stride, rows);
        sc_take_step(lap, "fill", first, end, 0);
        sc_lap_checkpoint(lap, (uint64_t)end * ROW_BYTES);
    }
    sc_take_step(lap, "drop", 0, 0, digest);

    for (uint32_t tick = 1, made = 0; tick <= IDLE_TICKS; tick++) {
        uint32_t count = rows * IDLE_TURNOVERS * tick / IDLE_TICKS - made;
        sc_take_step(lap, "idle", count, tick, count * row_reading(tick));
        made += count;
        if (lap->is_timed)
            end_idle_tick();
    }
    if (lap->is_timed)
        measure_memory_returned();
    sc_lap_done(lap);
}
