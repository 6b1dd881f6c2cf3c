/* Takes note of what the collector reports during a call, and has it judged afterwards. */
#include "worker/worker.h"
#include "workloads/benchmark.h"

#include <unistd.h>

static void note(sc_objects *batch, sc_id id)
{
    if (id == SC_FILLER_ID || (id != 0 && id <= sc_worker.id_base))
        return; /* not this program's */
    sc_object object = sc_object_of(id);
    if (object != 0 && object != UINT32_MAX)
        sc_push(batch, object);
    else if (!sc_worker.has_reused_ids)
        sc_worker.strange_id = id ? id : UINT32_MAX;
    sc_worker.has_events = true;
}

void sc_reclaimed(sc_id id)
{
    if (sc_is_benchmark()) {
        if (sc_benchmark.on_reclaimed)
            sc_benchmark.on_reclaimed(id);
        return;
    }
    if (id <= sc_worker.id_base)
        sc_forget_leftover(id);
    note(&sc_worker.reclaimed, id);
}

void sc_finalized(sc_id id)
{
    note(&sc_worker.finalized, id);
}

void sc_collected(enum sc_collection collection)
{
    if (sc_is_benchmark())
        sc_hear_of_collection(collection);
    else if (!sc_worker.is_collecting)
        sc_note_collection(collection);
}

void sc_judge_events(void)
{
    struct sc_fault fault;
    sc_worker.has_events = false;
    if (sc_worker.has_undefined_behaviour)
        _exit(1); /* a death, since the program's own mistake may be the cause */
    if (sc_worker.strange_id)
        sc_report(SC_CORRUPTION, "heap.intact",
                  "an object was reclaimed or finalized with id %u, which no object has",
                  sc_worker.strange_id == UINT32_MAX ? 0 : sc_worker.strange_id);
    if (sc_worker.channel->job.narrates) {
        sc_narrate_objects("finalized", &sc_worker.finalized);
        sc_narrate_objects("reclaimed", &sc_worker.reclaimed);
    }
    /* Finalizers come first: one call can finalize an object and go on to reclaim it. */
    bool is_right = (sc_worker.finalized.count == 0 ||
                     sc_judge_finalized(&sc_worker.model, &sc_worker.finalized, &fault)) &&
                    sc_judge_reclaimed(&sc_worker.model, &sc_worker.reclaimed, &fault);
    sc_worker.program.reclaimed += (uint32_t)sc_worker.reclaimed.count;
    sc_worker.finalized.count = sc_worker.reclaimed.count = 0;
    if (!is_right)
        sc_handle_fault(&fault);
}
