/* Fitting a store to a shape: which path can write a slot, and where in the holder it can. */
#pragma once

#include "trace/op.h"

/* A slot's `label` is as an operation spells it: an element's number, or a named slot's label. */
static inline bool sc_path_writes(const struct sc_offer_path *path, unsigned shape, int32_t label)
{
    return (path->shapes >> shape & 1) && path->label == (label < 0 ? label : 0);
}

/* Paths with that effect, whose flags are `flags` as far as `mask` goes. */
struct sc_path_query {
    enum sc_effect effect;
    unsigned mask, flags;
    unsigned first; /* the index to start from */
};
/* Each gives the first path that writes the slot, or -1. */
int sc_find_path(const struct sc_offer *offer, unsigned shape, int32_t label,
                 struct sc_path_query query);
/* One that sets and clears the slot, with a barrier and no restriction. */
int sc_find_setter(const struct sc_offer *offer, unsigned shape, int32_t label);
/* The same without its barrier. */
int sc_find_raw_setter(const struct sc_offer *offer, unsigned shape, int32_t label);
/* One without its barrier, whatever restrictions it has. */
int sc_find_raw_path(const struct sc_offer *offer, unsigned shape, int32_t label);

/* At how many elements the store, with its `count`, could start in a holder of that size. */
uint32_t sc_store_positions(const struct sc_op *store, uint32_t size);
/* The slot that the store's path allows: its own, unless the path has one fixed. */
int32_t sc_fit_slot(const struct sc_offer *offer, const struct sc_op *store, uint32_t size);
