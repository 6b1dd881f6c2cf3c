/* Each kind of object that libgc can allocate.
 *
 * GC_MALLOC takes small objects from a thread's own free lists, which every collection marks. They
 * are thus born old, so only one shape uses it; GC_generic_malloc gives young ones. */
#include "adapter.h"

#include <gc/gc_inline.h>
#include <gc/gc_typed.h>
#include <string.h>

enum {
    TYPED_SLOTS = 4,
    LARGE_SLOTS = 2048, /* several blocks */
    ANY = SC_CELL_MAX_ELEMENTS,
};

static GC_descr typed_descriptor;
static int marked_kind;

static struct GC_ms_entry *mark_annex(GC_word *object, struct GC_ms_entry *top,
                                      struct GC_ms_entry *limit, GC_word environment)
{
    (void)environment;
    const struct sc_cell *cell = (struct sc_cell *)object;
    const struct sc_annex *annex = sc_annex_of(cell);
    for (size_t i = 0; annex && i < cell->size; i++)
        top = GC_MARK_AND_PUSH(annex->slots[i], top, limit, (void **)object);
    return top;
}

int sc_libgc_define_marked_kind(GC_mark_proc mark)
{
    return (int)GC_new_kind(GC_new_free_list(), GC_MAKE_PROC(GC_new_proc(mark), 0), false, true);
}

void sc_libgc_define_kinds(void)
{
    GC_word slots = ((1U << TYPED_SLOTS) - 1) << 2; /* after the header and the decoy */
    typed_descriptor = GC_make_descriptor(&slots, 2 + TYPED_SLOTS);
    marked_kind = sc_libgc_define_marked_kind(mark_annex);
}

static void *allocate_normal(size_t bytes)
{
    return GC_generic_malloc(bytes, GC_I_NORMAL);
}

static void *allocate_atomic(size_t bytes)
{
    return GC_generic_malloc(bytes, GC_I_PTRFREE);
}

static void *allocate_typed(size_t bytes)
{
    (void)bytes;
    return GC_malloc_explicitly_typed((2 + TYPED_SLOTS) * sizeof(void *), typed_descriptor);
}

static void *allocate_marked(size_t bytes)
{
    return GC_generic_malloc(bytes, marked_kind);
}

static void *allocate_links(size_t bytes)
{
    void *object = allocate_atomic(bytes);
    return object ? memset(object, 0, bytes) : NULL;
}

static void *read_word(void *word)
{
    return *(void **)word;
}

/* Links are cleared after the world has been restarted, so libgc has them read under its lock. */
static void *read_link(struct sc_cell *cell, int32_t slot)
{
    return GC_call_with_alloc_lock(read_word, &cell->words[slot]);
}

const struct sc_kind sc_libgc_kinds[] = {
    {.shape = {"plain", ANY, .flags = SC_FINALIZABLE}, .allocate = allocate_normal},
    {.shape = {"large", ANY, LARGE_SLOTS, .flags = SC_FINALIZABLE}, .allocate = GC_malloc},
    {.shape = {"thread-local", ANY, .flags = SC_FINALIZABLE}, .allocate = GC_malloc},
    {.shape = {"typed", TYPED_SLOTS, .flags = SC_FINALIZABLE},
     .layout = SC_DECOYED,
     .allocate = allocate_typed},
    {.shape = {"owner", .flags = SC_OWNS_BUFFER | SC_FINALIZABLE},
     .layout = SC_ANNEXED,
     .allocate = allocate_atomic},
    {.shape = {"mark-proc", ANY, .flags = SC_OWNS_BUFFER | SC_FINALIZABLE},
     .layout = SC_ANNEXED,
     .allocate = allocate_marked},
    {.shape = {"atomic", .flags = SC_PAYLOAD | SC_FINALIZABLE},
     .layout = SC_DECOYED,
     .allocate = allocate_atomic},
    {.shape = {"links", ANY, .strength = SC_WEAK, .flags = SC_FINALIZABLE},
     .allocate = allocate_links,
     .unwrap = read_link},
    {.shape = {"long-links", ANY, .strength = SC_WEAK, .flags = SC_FINALIZABLE},
     .allocate = allocate_links,
     .unwrap = read_link},
    {.shape = {0}},
};
