/* Each kind of object that refgc can allocate. */
#include "adapter.h"

enum {
    TYPED_SLOTS = 4,
    LARGE_SLOTS = REFGC_MAX_TYPED_BYTES / sizeof(void *), /* too many for a shared block */
    ANY = SC_CELL_MAX_ELEMENTS,
    HOLDER = SC_FINALIZABLE | SC_UNPROTECTABLE,
};

static struct refgc_type *typed_type, *foreign_type;

static void trace_annex(struct refgc_tracer *tracer, void *object)
{
    struct sc_cell *cell = object;
    for (size_t i = 0; sc_annex_of(cell) && i < cell->size; i++)
        refgc_trace_slot(tracer, &sc_annex_of(cell)->slots[i]);
}

void sc_refgc_define_types(void)
{
    static const struct refgc_layout typed = {.bytes = (2 + TYPED_SLOTS) * sizeof(void *),
                                              .first_slot = 2,
                                              .slot_count = TYPED_SLOTS},
                                     foreign = {.bytes = 2 * sizeof(void *), .trace = trace_annex};
    typed_type = refgc_define_type(sc_refgc_heap, &typed);
    foreign_type = refgc_define_type(sc_refgc_heap, &foreign);
    if (!typed_type || !foreign_type)
        sc_fatal("refgc cannot define a type");
}

static void *allocate_slots(size_t bytes)
{
    return refgc_alloc(sc_refgc_heap, bytes);
}

void *sc_refgc_allocate_bytes(size_t bytes)
{
    return refgc_alloc_bytes(sc_refgc_heap, bytes);
}

static void *allocate_typed(size_t bytes)
{
    (void)bytes;
    return refgc_alloc_typed(sc_refgc_heap, typed_type);
}

static void *allocate_foreign(size_t bytes)
{
    (void)bytes;
    return refgc_alloc_typed(sc_refgc_heap, foreign_type);
}

static void *allocate_unprotected(size_t bytes)
{
    void *object = allocate_slots(bytes);
    return object && refgc_unprotect(sc_refgc_heap, object) ? object : NULL;
}

static bool wrap_weak(struct sc_cell *cell, void **word)
{
    refgc_store(sc_refgc_heap, cell, word, refgc_weak_new(sc_refgc_heap, NULL));
    return *word != NULL;
}

static void *unwrap_weak(struct sc_cell *cell, int32_t slot)
{
    return refgc_weak_get(cell->words[slot]);
}

static bool wrap_ephemeron(struct sc_cell *cell, void **word)
{
    refgc_store(sc_refgc_heap, cell, word, refgc_ephemeron_new(sc_refgc_heap, NULL, NULL));
    return *word != NULL;
}

static void *unwrap_ephemeron(struct sc_cell *cell, int32_t slot)
{
    return slot == SC_NAMED_SLOT(0) ? refgc_ephemeron_key(cell->words[0])
                                    : refgc_ephemeron_value(cell->words[0]);
}

const struct sc_kind sc_refgc_kinds[] = {
    {.shape = {"plain", .max_elements = ANY, .flags = HOLDER}, .allocate = allocate_slots},
    {.shape = {"large", ANY, LARGE_SLOTS, .flags = HOLDER}, .allocate = allocate_slots},
    {.shape = {"typed", TYPED_SLOTS, .flags = HOLDER},
     .layout = SC_DECOYED,
     .allocate = allocate_typed},
    {.shape = {"owner", .flags = SC_OWNS_BUFFER | SC_FINALIZABLE},
     .layout = SC_ANNEXED,
     .allocate = sc_refgc_allocate_bytes},
    {.shape = {"foreign", ANY, .flags = HOLDER | SC_OWNS_BUFFER},
     .layout = SC_ANNEXED,
     .allocate = allocate_foreign},
    {.shape = {"unprotected", ANY, .flags = SC_UNPROTECTED | SC_FINALIZABLE},
     .allocate = allocate_unprotected},
    {.shape = {"bytes", .flags = SC_PAYLOAD | SC_FINALIZABLE},
     .layout = SC_DECOYED,
     .allocate = sc_refgc_allocate_bytes},
    {.shape = {"weak", ANY, .strength = SC_WEAK, .flags = SC_FINALIZABLE},
     .layout = SC_WRAPPING,
     .allocate = allocate_slots,
     .wrap = wrap_weak,
     .unwrap = unwrap_weak},
    {.shape = {"ephemeron", .flags = SC_FINALIZABLE,
               .named = {{"key", .strength = SC_EPHEMERON_KEY},
                         {"value", .strength = SC_EPHEMERON_VALUE}}},
     .layout = SC_WRAPPING,
     .allocate = allocate_slots,
     .wrap = wrap_ephemeron,
     .unwrap = unwrap_ephemeron},
    {.shape = {0}},
};
