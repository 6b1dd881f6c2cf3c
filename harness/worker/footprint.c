/* Measures what the collector costs in RSS. It runs as a benchmark does, through the registers:
 * the collector has its stock settings, and there is no model to take memory of its own. */
#include "base/rss.h"
#include "worker/worker.h"
#include "workloads/benchmark.h"
#include "workloads/heap.h"

#include <sys/param.h>
#include <sys/prctl.h>

enum { GARBAGE_SLOTS = 64, GARBAGE_OBJECT_BYTES = GARBAGE_SLOTS * 8, MIB = 1 << 20 };
/* Some collectors shrink a little at each major, or only once memory has stayed unused. */
enum { SHRINKING_ROUNDS = 4 };

void sc_prepare_footprint(void)
{
    static const struct sc_workload footprint = {.name = "footprint", .summary = ""};
    sc_benchmark.chosen.workload = &footprint;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* or RSS moves by 2 MiB at a time */
}

/* A tree rather than a list, of which one stale word could keep all. */
static sc_ref new_tree(sc_heap heap, uint32_t objects)
{
    const struct sc_form pair = {.slots = 2};
    sc_ref node = sc_heap_new(heap, pair, 0);
    uint32_t below[] = {objects / 2, (objects - 1) / 2};
    for (uint32_t slot = 0; slot < 2; slot++)
        if (below[slot])
            sc_heap_put(heap, node, pair, slot, new_tree(heap, below[slot]));
    return node;
}

static uint64_t collected_rss(void)
{
    sc_collect_everything();
    return sc_present_rss();
}

static uint64_t peak_under_garbage(sc_heap heap)
{
    uint64_t peak = 0;
    for (uint32_t made = 0; made < SC_FOOTPRINT_GARBAGE_BYTES; made += MIB) {
        for (uint32_t i = 0; i < MIB / GARBAGE_OBJECT_BYTES; i++)
            sc_heap_release(heap, sc_heap_new(heap, (struct sc_form){.slots = GARBAGE_SLOTS}, 0));
        uint64_t rss = sc_present_rss();
        peak = MAX(peak, rss);
    }
    return peak;
}

/* Its frame has gone when the last collections run. */
__attribute__((noinline)) static void fill_and_drop(sc_heap heap, struct sc_footprint *footprint)
{
    sc_ref first = new_tree(heap, SC_FOOTPRINT_OBJECTS / 2);
    footprint->half_bytes = collected_rss();
    sc_ref second = new_tree(heap, SC_FOOTPRINT_OBJECTS / 2);
    footprint->full_bytes = collected_rss();
    if (sc_benchmark.adapter->set_automatic)
        footprint->peak_bytes = peak_under_garbage(heap);
    sc_heap_release(heap, first);
    sc_heap_release(heap, second);
}

void sc_measure_footprint(struct sc_engine *engine)
{
    struct sc_footprint *footprint = &engine->channel->progress.footprint;
    sc_benchmark.adapter = &engine->adapter;
    sc_benchmark.context = engine->context;
    sc_benchmark.offer = &engine->offer;
    if (engine->adapter.set_automatic)
        engine->adapter.set_automatic(engine->context, true);
    footprint->empty_bytes = collected_rss();
    fill_and_drop(engine->context, footprint);
    for (int round = 0; round < SHRINKING_ROUNDS; round++)
        footprint->emptied_bytes = collected_rss();
}
