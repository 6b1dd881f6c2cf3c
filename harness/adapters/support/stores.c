/* Stores: the part of each effect that is the same for every collector. */
#include "internal.h"

#include <string.h>

bool sc_write_raw(const struct sc_write *write)
{
    if (write->from && write->count)
        memmove(write->slots, write->from, write->count * sizeof(void *));
    for (size_t i = 0; !write->from && i < write->count; i++)
        write->slots[i] = write->value;
    return true;
}

bool sc_announce_then_write(const struct sc_write *write)
{
    sc_embedding.announce(write);
    return sc_write_raw(write);
}

bool sc_write_then_announce(const struct sc_write *write)
{
    sc_write_raw(write);
    sc_embedding.announce(write);
    return true;
}

static void resize(struct sc_cell *holder, size_t size)
{
    struct sc_annex *annex = sc_annex_of(holder);
    if (size > annex->capacity || size < annex->capacity / 4) {
        annex->capacity = size + size / 2;
        annex->slots = sc_reallocate(annex->slots, annex->capacity, sizeof(void *));
    }
    for (size_t i = holder->size; i < size; i++)
        annex->slots[i] = NULL;
    struct sc_cell head = *holder;
    head.size = size;
    __atomic_store(holder, &head, __ATOMIC_RELAXED); /* another thread may be reading its id */
}

/* Moves the elements from `from` on. That needs no barrier: an annex is always scanned whole. */
static void shift(struct sc_cell *holder, size_t to, size_t from, size_t size)
{
    void **slots = sc_annex_of(holder)->slots;
    memmove(slots + to, slots + from, (size - from) * sizeof(void *));
}

static void change_size(void *argument)
{
    const struct sc_store *store = argument;
    struct sc_cell *holder = sc_registers[store->holder];
    enum sc_effect effect = sc_embedding.ways[store->path].path.effect;
    size_t slot = (size_t)store->slot;
    if (effect == SC_APPEND || effect == SC_INSERT) {
        resize(holder, store->size + 1);
        shift(holder, slot + 1, slot, store->size);
    } else if (effect == SC_REMOVE) {
        shift(holder, slot, slot + 1, store->size);
        resize(holder, store->size - 1);
    } else if (effect == SC_CONCAT) {
        resize(holder, store->size + store->count);
    } else if (effect == SC_REPLACE || effect == SC_RESIZE) {
        resize(holder, store->count);
    }
}

static bool keeps_size(enum sc_effect effect)
{
    return effect == SC_SET || effect == SC_FILL || effect == SC_COPY || effect == SC_PAIR;
}

static void **slots_from(struct sc_cell *cell, size_t first)
{
    return first ? sc_slots_of(cell) + first : sc_slots_of(cell); /* which is NULL for none */
}

static struct sc_write describe(enum sc_effect effect, const struct sc_store *store)
{
    bool copies = effect == SC_COPY || effect == SC_CONCAT || effect == SC_REPLACE;
    struct sc_cell *holder = sc_registers[store->holder];
    struct sc_write write = {
        .holder = holder,
        .slots = slots_from(holder, store->slot < 0 || effect == SC_REPLACE ? 0 : store->slot),
        .count = copies || effect == SC_FILL ? store->count : 1,
    };
    if (copies)
        write.from = slots_from(sc_registers[store->source], effect == SC_COPY ? store->from : 0);
    else
        write.value = sc_registers[store->value];
    if (effect == SC_PAIR)
        write.key = sc_registers[store->source];
    return write;
}

static bool store(void *context, const struct sc_store *store)
{
    (void)context;
    const struct sc_way *way = &sc_embedding.ways[store->path];
    if (sc_embedding.call_without_marking && !keeps_size(way->path.effect))
        sc_embedding.call_without_marking(change_size, (void *)store);
    else
        change_size((void *)store);
    if (!way->write)
        return true;
    struct sc_write write = describe(way->path.effect, store);
    bool is_done = way->write(&write);
    sc_free_dead_annexes();
    return is_done;
}

static void announce(void *context, const struct sc_store *store)
{
    (void)context;
    struct sc_write write = describe(SC_SET, store);
    sc_embedding.announce(&write);
}

void sc_offer_stores(struct sc_adapter *adapter)
{
    static struct sc_path paths[SC_MAX_PATHS + 1];
    for (size_t i = 0; sc_embedding.ways[i].path.name; i++)
        paths[i] = sc_embedding.ways[i].path;
    adapter->paths = paths;
    adapter->store = store;
    adapter->announce = announce;
}
