/* How long garbage floats, in bytes allocated. Most objects die at once, and one in 16 after a stay
 * in a ring. During the first half of the run, watched probes are dropped among them: some new, and
 * some that are old by then. The size is the MiB allocated. */
#include "workloads/benchmark.h"
#include "workloads/heap.h"

#include <math.h>

enum { PROBES = 500, RING_SLOTS = 16384, KEPT_ONE_IN = 16 };
enum age { YOUNG, OLD, AGES };

static const struct sc_form item_form = {.slots = 7, .is_numbered = true};
static const struct sc_form ring_form = {.slots = RING_SLOTS}, probes_form = {.slots = PROBES};

static double allocated, died_at[AGES * PROBES], floated[AGES * PROBES];
static bool is_premature;

static uint32_t probe_number(enum age age, uint32_t probe)
{
    return 1 + age * PROBES + probe;
}

static void note_reclaimed(sc_id id)
{
    if (id >= 1 && id <= AGES * PROBES) {
        is_premature |= died_at[id - 1] == 0;
        floated[id - 1] = allocated - died_at[id - 1];
    }
}

static void drop_probes(sc_heap heap, sc_ref old_probes, uint32_t probe)
{
    sc_heap_release(heap, sc_heap_new(heap, item_form, probe_number(YOUNG, probe)));
    sc_heap_set(heap, old_probes, probes_form, probe, SC_NO_REF);
    for (enum age age = YOUNG; age < AGES; age++)
        died_at[probe_number(age, probe) - 1] = allocated;
}

static void measure(double *waits, const char *median, const char *longest, const char *unreclaimed)
{
    unsigned waiting = 0;
    for (uint32_t probe = 0; probe < PROBES; probe++)
        waiting += isinf(waits[probe]) != 0;
    sc_measure(unreclaimed, (double)waiting / PROBES);
    if (waiting <= PROBES / 2)
        sc_measure(median, sc_percentile(waits, PROBES, 0.5));
    if (waiting == 0)
        sc_measure(longest, sc_percentile(waits, PROBES, 1));
}

SC_WORKLOAD(floating_garbage)
{
    if (!sc_benchmark_has(SC_RECLAMATION) || sc_benchmark.offer->shapes[0].traits & SC_UNWATCHED)
        sc_skip_workload("the adapter does not report reclamation");
    for (size_t probe = 0; probe < SC_COUNT(floated); probe++)
        floated[probe] = INFINITY;
    sc_benchmark.on_reclaimed = note_reclaimed;
    sc_ref ring = sc_heap_new(heap, ring_form, 0), old_probes = sc_heap_new(heap, probes_form, 0);
    for (uint32_t probe = 0; probe < PROBES; probe++)
        sc_heap_put(heap, old_probes, probes_form, probe,
                    sc_heap_new(heap, item_form, probe_number(OLD, probe)));
    sc_age_everything();

    uint64_t item_bytes = sc_form_bytes(item_form), items = ((uint64_t)size << 20) / item_bytes;
    for (uint64_t step = 0, made = 0; step < 2 * PROBES; step++) {
        for (; made < items * (step + 1) / (2 * PROBES); made++) {
            sc_ref item = sc_heap_new(heap, item_form, 0);
            allocated += (double)item_bytes;
            if (made % KEPT_ONE_IN == 0)
                sc_heap_set(heap, ring, ring_form, made / KEPT_ONE_IN % RING_SLOTS, item);
            sc_heap_release(heap, item);
        }
        if (step < PROBES)
            drop_probes(heap, old_probes, (uint32_t)step);
        uint64_t kept = made / KEPT_ONE_IN < RING_SLOTS ? made / KEPT_ONE_IN : RING_SLOTS;
        sc_checkpoint(sc_form_bytes(ring_form) + kept * item_bytes);
    }
    sc_work_done();
    sc_verify_answer(!is_premature, "a probe was reclaimed while it was held");
    measure(floated, "young_float_p50_bytes", "young_float_max_bytes", "young_unreclaimed");
    measure(floated + PROBES, "old_float_p50_bytes", "old_float_max_bytes", "old_unreclaimed");
}
