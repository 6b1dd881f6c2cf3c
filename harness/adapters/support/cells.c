/* Allocating, reading and watching objects. */
#include "internal.h"

#include <stdlib.h>

static struct sc_kind kinds[SC_MAX_SHAPES];
static struct sc_shape shapes[SC_MAX_SHAPES + 1];

static struct sc_cell *unfinished; /* a root, while its weak objects are allocated */
static uintptr_t hidden_decoy;
static struct sc_annex *dead_annexes;
static enum sc_fate (*fate_of_cell)(const void *cell);

const struct sc_kind *sc_kind_of(const struct sc_cell *cell)
{
    return &kinds[cell->shape];
}

void **sc_slots_of(struct sc_cell *cell)
{
    enum sc_layout layout = sc_kind_of(cell)->layout;
    return layout == SC_ANNEXED ? sc_annex_of(cell)->slots : cell->words + (layout == SC_DECOYED);
}

static size_t words_of(const struct sc_kind *kind, size_t elements)
{
    if (kind->layout == SC_ANNEXED)
        return 1;
    return elements + (kind->layout == SC_DECOYED || kind->shape.named[0].name);
}

static struct sc_annex *new_annex(struct sc_cell *cell)
{
    size_t elements = cell->size;
    struct sc_annex *annex = sc_reallocate(NULL, 1, sizeof *annex);
    *annex = (struct sc_annex){.cell = cell, .capacity = elements};
    if (elements)
        annex->slots = sc_reallocate(NULL, elements, sizeof(void *));
    for (size_t i = 0; i < elements; i++)
        annex->slots[i] = NULL;
    return annex;
}

static bool wrap_words(const struct sc_kind *kind, struct sc_cell *cell, size_t words)
{
    size_t done = 0;
    unfinished = cell;
    for (; done < words; done++) {
        sc_may_collect();
        if (!kind->wrap(cell, &cell->words[done]))
            break;
    }
    unfinished = NULL;
    return done == words;
}

static struct sc_cell *new_cell(const struct sc_allocation *allocation)
{
    const struct sc_kind *kind = &kinds[allocation->shape];
    size_t words = words_of(kind, allocation->elements);
    sc_may_collect();
    struct sc_cell *cell =
        kind->allocate(sizeof *cell + words * sizeof(void *) + allocation->payload_bytes);
    if (!cell)
        return NULL;
    *cell = (struct sc_cell){1, allocation->shape, allocation->id, allocation->elements, 1};
    if (kind->layout == SC_DECOYED)
        cell->words[0] = (void *)~hidden_decoy;
    else if (kind->layout == SC_ANNEXED)
        cell->words[0] = new_annex(cell);
    else if (kind->layout == SC_WRAPPING && !wrap_words(kind, cell, words))
        return NULL;
    if (allocation->payload_bytes)
        sc_payload_fill(cell->words + words, allocation->payload_bytes, allocation->id);
    return cell;
}

/* An annex has to be found without reading its dead object, so it is watched in its place. */
static uintptr_t token_for(const struct sc_cell *cell)
{
    bool has_annex = sc_kind_of(cell)->layout == SC_ANNEXED;
    return has_annex ? (uintptr_t)sc_annex_of(cell) + 1 : (uintptr_t)cell;
}

static bool allocate(void *context, const struct sc_allocation *allocation)
{
    (void)context;
    struct sc_cell *cell = new_cell(allocation);
    if (cell) {
        sc_registers[allocation->to] = cell;
        hidden_decoy = ~(uintptr_t)cell;
        if (sc_is_watching() || kinds[allocation->shape].layout == SC_ANNEXED)
            sc_watch(allocation->id, token_for(cell));
    }
    sc_free_dead_annexes();
    return cell != NULL;
}

/* The first word of a freed cell is zero or a link, and neither may read as "empty". */
sc_id sc_id_in(const struct sc_cell *cell)
{
    return cell->low_bit && cell->high_bit && cell->id ? cell->id : UINT32_MAX;
}

static sc_id load(void *context, const struct sc_load *load)
{
    (void)context;
    struct sc_cell *cell = sc_registers[load->holder];
    const struct sc_kind *kind = &kinds[load->shape];
    if (load->slot != SC_SELF)
        cell = kind->unwrap ? kind->unwrap(cell, load->slot) : sc_slots_of(cell)[load->slot];
    sc_registers[load->to] = cell;
    return cell ? sc_id_in(cell) : 0;
}

static bool payload_intact(void *context, unsigned reg, sc_id id, uint32_t bytes)
{
    (void)context;
    const struct sc_cell *cell = sc_registers[reg];
    return sc_payload_matches(cell->words + words_of(sc_kind_of(cell), cell->size), bytes, id);
}

static void attach(void *context, unsigned reg, size_t bytes, size_t reported)
{
    (void)context;
    struct sc_annex *annex = sc_annex_of(sc_registers[reg]);
    ptrdiff_t change = (ptrdiff_t)reported - (ptrdiff_t)annex->reported_bytes;
    free(annex->buffer);
    annex->buffer = bytes ? sc_buffer_new(bytes) : NULL;
    annex->reported_bytes = reported;
    sc_embedding.report_external(change);
    sc_free_dead_annexes();
}

static struct sc_annex *annex_in(uintptr_t token)
{
    return token % 2 ? (struct sc_annex *)(token - 1) : NULL;
}

static bool is_old(void *context, uintptr_t token, sc_id id)
{
    (void)context;
    const struct sc_cell *cell = annex_in(token) ? annex_in(token)->cell : (void *)token;
    return sc_embedding.has_old_cell(cell) && sc_id_in(cell) == id;
}

static uintptr_t locate(void *context, uintptr_t token)
{
    (void)context;
    struct sc_annex *annex = annex_in(token);
    enum sc_fate fate = fate_of_cell(annex ? annex->cell : (void *)token);
    if (annex && fate != SC_SURVIVES) {
        annex->next_dead = dead_annexes;
        dead_annexes = annex;
    }
    if (annex && fate == SC_DIES) /* a stale word may yet have it traced */
        annex->cell->words[0] = NULL;
    return fate == SC_SURVIVES ? token : 0;
}

void sc_find_dead_cells(enum sc_collection collection, enum sc_fate (*fate_of)(const void *cell))
{
    fate_of_cell = fate_of;
    sc_poll_after(collection, &(struct sc_poller){locate, is_old, NULL});
}

void sc_free_dead_annexes(void)
{
    for (struct sc_annex *annex; (annex = dead_annexes);) {
        dead_annexes = annex->next_dead;
        if (annex->reported_bytes)
            sc_embedding.report_external(-(ptrdiff_t)annex->reported_bytes);
        if (annex->coroutine)
            sc_free_coroutine(annex->coroutine);
        free(annex->buffer);
        free(annex->slots);
        free(annex);
    }
}

void sc_offer_cells(struct sc_adapter *adapter)
{
    unsigned count = 0;
    for (; sc_embedding.kinds[count].shape.name; count++)
        kinds[count] = sc_embedding.kinds[count];
    sc_offer_coroutines(adapter, kinds, count);
    for (unsigned kind = 0; kind < SC_MAX_SHAPES; kind++)
        shapes[kind] = kinds[kind].shape;
    sc_embedding.add_roots((void **)sc_registers, SC_REGISTERS);
    sc_embedding.add_roots((void **)&unfinished, 1);
    adapter->shapes = shapes;
    adapter->allocate = allocate;
    adapter->load = load;
    adapter->payload_intact = payload_intact;
    adapter->attach = attach;
}
