/* A collector with a snapshot at the beginning, whose options break it or its adapter. */
#include "snapshot.h"

static bool has_barrier;

static bool store_or_skip_barrier(void *heap, const struct sc_store *request)
{
    struct toy_object **slot = &registers[request->holder]->slots[request->slot];
    if (has_barrier && request->path == 0)
        shade(heap, slot);
    *slot = registers[request->value];
    return true;
}

void sc_adapter_main(void)
{
    static const char *const yes_or_no[] = {"yes", "no", NULL};
    has_barrier = sc_option("barrier", yes_or_no) == 0;
    drop_runs_barrier = sc_option("plain-drop", yes_or_no) == 1;
    const struct sc_path paths[] = {
        {.name = "store"},
        {.name = sc_option("raw", yes_or_no) ? NULL : "raw", .flags = SC_NO_BARRIER},
        {0}};
    struct toy_heap heap = {.roots = registers, .root_count = SC_REGISTERS, .on_free = on_free};
    const struct sc_adapter adapter = {.name = "snapshot",
                                       .declares = SC_STEPS | SC_NEEDS_BARRIER | SC_RECLAMATION,
                                       .paths = paths,
                                       .allocate = allocate_black,
                                       .store = store_or_skip_barrier,
                                       .load = load,
                                       .drop = drop_and_perhaps_shade,
                                       .collect = collect_in_steps};
    sc_serve(&adapter, &heap);
}
