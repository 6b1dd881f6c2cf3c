#include "workloads/plans/churn.h"

#include "workloads/ports/driver.h"

#include <stdlib.h>

/* Of each cell's number, slot by slot. */
static uint32_t digest_of_lists(uint32_t slots, uint32_t last_step)
{
    uint32_t *steps = sc_new_numbers(slots), digest = 0;
    for (uint32_t step = 1; step <= last_step; step++)
        steps[slot_at(slots, step)] = step;
    for (uint32_t slot = 0; slot < slots; slot++)
        for (uint32_t length = length_at(steps[slot]); length > 0; length--)
            digest = sc_digest(digest, steps[slot]);
    free(steps);
    return digest;
}

void sc_drive_churn(const struct sc_lap *lap)
{
    uint32_t slots = churn_slots(lap->size), step = 0;
    sc_lap_starts(lap);
    sc_take_step(lap, "start", slots, root_shift(slots), 0);
    for (uint64_t part = 0; part <= CHECKPOINTS; part++) {
        uint32_t last = slots + lap->size * part / CHECKPOINTS;
        sc_take_step(lap, "replace", step + 1, last + 1, 0);
        step = last;
        sc_lap_checkpoint(lap, churn_live_bytes(slots));
    }
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0, digest_of_lists(slots, step));
}
