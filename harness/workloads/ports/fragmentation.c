#include "workloads/plans/fragmentation.h"

#include "workloads/ports/driver.h"

static uint32_t digest_of_survivors(uint32_t size)
{
    uint32_t digest = 0;
    for (uint32_t bytes = FIRST_BYTES; bytes < FIRST_BYTES << PHASES; bytes *= 2)
        for (uint32_t slot = 0; slot < phase_objects(size, bytes); slot += KEPT_ONE_IN)
            digest = sc_digest(digest, sc_reading(bytes, slot + 1));
    return digest;
}

void sc_drive_fragmentation(const struct sc_lap *lap)
{
    uint64_t live_bytes = 0;
    sc_lap_starts(lap);
    for (uint32_t bytes = FIRST_BYTES; bytes < FIRST_BYTES << PHASES; bytes *= 2) {
        uint32_t slots = phase_objects(lap->size, bytes), stride = slots / CHECKPOINTS;
        sc_take_step(lap, "startPhase", slots, sc_words(bytes), 0);
        live_bytes += sc_form_bytes((struct sc_form){.slots = slots});
        for (uint32_t end = stride; end <= slots; end += stride) {
            sc_take_step(lap, "fill", end - stride, end, 0);
            sc_lap_checkpoint(lap, live_bytes + (uint64_t)end * bytes);
        }
        sc_take_step(lap, "thin", KEPT_ONE_IN, 0, 0);
        live_bytes += (uint64_t)slots / KEPT_ONE_IN * bytes;
        sc_lap_checkpoint(lap, live_bytes);
    }
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0, digest_of_survivors(lap->size));
}
