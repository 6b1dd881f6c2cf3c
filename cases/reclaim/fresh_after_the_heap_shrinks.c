#include "../patterns.h"

enum { USED_SLOTS = 1 << 19, WIDE = 16384, STRIDE = 127 };

/* Objects of that size which leave no page of their memory zero. */
static void soil_memory(struct sc_mutator *m, uint32_t elements)
{
    struct sc_root list = sc_new_node(m);
    for (uint32_t used = 0; used < USED_SLOTS; used += elements) {
        struct sc_root holder = pattern_table(m, elements);
        for (uint32_t slot = 0; slot < elements; slot += STRIDE)
            sc_store(m, holder, (int32_t)slot, list);
        sc_drop(m, list);
        list = holder;
    }
    if (sc_each_flag(m))
        pattern_collect_young(m, 1);
    sc_drop(m, list);
}

SC_CASE(fresh_after_the_heap_shrinks,
        .summary = "Objects of any size start empty in memory that others of any size have filled, "
                   "whether the heap has kept it or given it back",
        .rule = "heap.intact", .budget = 6)
{
    uint32_t earlier = sc_each_of(m, 200, WIDE),
             later = sc_each_of(m, 300, 5000, SC_LARGE_ELEMENTS);
    soil_memory(m, earlier);
    sc_collect_major(m, sc_each_of(m, 1, 6));
    struct sc_root kept = pattern_table(m, USED_SLOTS / later + 1);
    for (uint32_t i = 0; i < sc_size(m, kept); i++)
        pattern_give(m, kept, (int32_t)i, pattern_table(m, later));
}
