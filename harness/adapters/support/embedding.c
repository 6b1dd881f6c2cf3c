/* Registers, holds and collections, and the frame that the program runs under. */
#include "holds.h"
#include "internal.h"

#include <unistd.h>

static void drop(void *context, unsigned reg)
{
    (void)context;
    sc_registers[reg] = NULL;
}

static uint64_t identity(void *context, unsigned reg)
{
    (void)context;
    return ~(uintptr_t)sc_registers[reg];
}

static void *take(void *context, unsigned reg)
{
    void *cell = sc_registers[reg];
    drop(context, reg);
    return cell;
}

static void put(void *context, unsigned reg, void *cell)
{
    (void)context;
    sc_registers[reg] = cell;
}

/* The last byte of the slots, which in a large object is blocks away from the first. */
static size_t interior_offset(void *context, unsigned reg)
{
    (void)context;
    const struct sc_cell *cell = sc_registers[reg];
    size_t words = sc_kind_of(cell)->layout == SC_ANNEXED ? 1 : cell->size;
    return sizeof *cell + words * sizeof(void *) - 1;
}

static void hold(void *context, const struct sc_hold *hold)
{
    static const struct sc_register_access access = {take, put, interior_offset,
                                                     sc_yield_coroutine};
    sc_hold_on_stack(hold, &access, context);
}

/* Not local, so that the function below needs no register of its own across its call. */
static _Thread_local enum sc_collection collection;

static void collect_as_asked(void *request)
{
    collection = sc_embedding.collect(*(enum sc_request *)request);
}

static enum sc_collection collect(void *context, enum sc_request request)
{
    (void)context;
    sc_call_unspilled(collect_as_asked, &request);
    sc_free_dead_annexes();
    return collection;
}

void sc_embed(const struct sc_embedding *embedding, struct sc_adapter *adapter)
{
    sc_embedding = *embedding;
    sc_offer_cells(adapter);
    sc_offer_stores(adapter);
    sc_offer_revival(adapter);
    if (embedding->threads)
        sc_offer_threads(adapter);
    adapter->declares |= SC_CONSERVATIVE | SC_RECLAMATION | SC_RESURRECTION | SC_COLLECTS_INSIDE;
    adapter->places = sc_stack_places;
    adapter->drop = drop;
    adapter->identity = identity;
    adapter->hold = hold;
    adapter->collect = collect;

    char frame[SC_CARVED_BYTES + getpagesize()]; /* any more would be scanned at each collection */
    sc_carve_stacks(frame);
    sc_serve(adapter, NULL);
}
