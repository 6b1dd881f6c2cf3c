#include "trace/paths.h"

#include <sys/param.h>

int sc_find_path(const struct sc_offer *offer, unsigned shape, int32_t label,
                 struct sc_path_query query)
{
    for (uint32_t index = query.first; index < sc_offer_count(offer, SC_PATH_NAMES); index++) {
        const struct sc_offer_path *path = &offer->paths[index];
        if (path->effect == query.effect && sc_path_reaches(path, shape, label) &&
            (path->flags & query.mask) == query.flags)
            return (int)index;
    }
    return -1;
}

int sc_find_setter(const struct sc_offer *offer, unsigned shape, int32_t label)
{
    return sc_find_path(offer, shape, label, (struct sc_path_query){SC_SET, .mask = UINT32_MAX});
}

int sc_find_raw_setter(const struct sc_offer *offer, unsigned shape, int32_t label)
{
    struct sc_path_query query = {SC_SET, .mask = UINT32_MAX, .flags = SC_NO_BARRIER};
    return sc_find_path(offer, shape, label, query);
}

int sc_find_raw_path(const struct sc_offer *offer, unsigned shape, int32_t label)
{
    struct sc_path_query query = {SC_SET, .mask = SC_NO_BARRIER, .flags = SC_NO_BARRIER};
    return sc_find_path(offer, shape, label, query);
}

int sc_find_raw_getter(const struct sc_offer *offer, unsigned shape, int32_t label)
{
    struct sc_path_query query = {SC_GET, .mask = SC_NO_BARRIER, .flags = SC_NO_BARRIER};
    return sc_find_path(offer, shape, label, query);
}

uint32_t sc_store_positions(const struct sc_op *store, uint32_t size)
{
    uint32_t covered = store->kind == SC_OP_INSERT ? 0 : sc_op_has(store, 'n') ? store->count : 1;
    return covered > size ? 0 : size - covered + 1;
}

int32_t sc_fit_slot(const struct sc_offer *offer, const struct sc_op *store, uint32_t size)
{
    const struct sc_offer_path *path = &offer->paths[store->name];
    if (path->label)
        return path->label;
    if (!sc_op_has(store, '@') || path->flags & SC_AT_FRONT)
        return 0;
    return path->flags & SC_AT_BACK ? (int32_t)MAX(sc_store_positions(store, size), 1) - 1
                                    : store->slot;
}
