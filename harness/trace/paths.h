/* Fitting a store to a shape: which path can write a slot, and where in the holder it can. */
#pragma once

#include "trace/op.h"

/* A slot's `label` is as an operation spells it: an element's number, or a named slot's label. */
static inline bool sc_path_reaches(const struct sc_offer_path *path, unsigned shape, int32_t label)
{
    return (path->shapes >> shape & 1) && path->label == (label < 0 ? label : 0);
}

static inline bool sc_is_store_path(const struct sc_offer_path *path)
{
    return path->effect <= SC_PAIR;
}

static inline bool sc_path_writes(const struct sc_offer_path *path, unsigned shape, int32_t label)
{
    return sc_is_store_path(path) && sc_path_reaches(path, shape, label);
}

/* A block has just one. */
static inline unsigned sc_first_shape_of(const struct sc_offer_path *path)
{
    return path->shapes ? (unsigned)__builtin_ctzll(path->shapes) : 0;
}

/* The harness numbers each tier of a path apart, and the adapter does not. */
static inline struct sc_store sc_store_for_adapter(const struct sc_offer *offer,
                                                   struct sc_store store)
{
    store.tier = offer->paths[store.path].tier;
    store.path = offer->paths[store.path].own;
    return store;
}

/* Paths with that effect, whose flags are `flags` as far as `mask` goes. */
struct sc_path_query {
    enum sc_effect effect;
    unsigned mask, flags;
    unsigned first; /* the index to start from */
};
/* Each gives the first path to the slot, or -1. */
int sc_find_path(const struct sc_offer *offer, unsigned shape, int32_t label,
                 struct sc_path_query query);
/* One that sets and clears the slot, with a barrier and no restriction. */
int sc_find_setter(const struct sc_offer *offer, unsigned shape, int32_t label);
/* The same without its barrier. */
int sc_find_raw_setter(const struct sc_offer *offer, unsigned shape, int32_t label);
/* One without its barrier, whatever restrictions it has. */
int sc_find_raw_path(const struct sc_offer *offer, unsigned shape, int32_t label);

/* A load path without its barrier. */
int sc_find_raw_getter(const struct sc_offer *offer, unsigned shape, int32_t label);

/* At how many elements the store, with its `count`, could start in a holder of that size. */
uint32_t sc_store_positions(const struct sc_op *store, uint32_t size);
/* The slot that the store's path allows: its own, unless the path has one fixed. */
int32_t sc_fit_slot(const struct sc_offer *offer, const struct sc_op *store, uint32_t size);
