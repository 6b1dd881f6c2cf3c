/* The programs that the doctor replays, each written for what one adapter offers. */
#pragma once

#include "trace/paths.h"

struct probe {
    const struct sc_offer *offer;
    unsigned subject; /* a shape, path, place or mode */
    const char *text; /* the check's */
    sc_ops ops;
};

/* Adds operations, spelled as in a trace and separated by semicolons. */
SC_PRINTF(2) void probe_add(struct probe *probe, const char *format, ...);
/* Allocates with the size nearest to `elements` that the shape can have, and returns that size. */
uint32_t probe_new(struct probe *probe, unsigned reg, unsigned shape, uint32_t elements);
/* Allocates something that the slot accepts. */
void probe_new_child(struct probe *probe, unsigned reg, unsigned shape, int32_t label);
void probe_new_child_of_old(struct probe *probe, unsigned reg, unsigned shape, int32_t label);
void probe_store(struct probe *probe, unsigned holder, int32_t label, unsigned value, int path);
/* A slot as an operation spells it, for element 0 or a named one. */
const char *probe_slot(const struct probe *probe, int32_t label);
/* The first SC_SET or SC_PAIR path into a slot of that strength, raw or not; else -1. */
int probe_path(const struct probe *probe, unsigned shape, enum sc_strength strength, unsigned raw);

static inline bool probe_has(const struct probe *probe, uint32_t abilities)
{
    return (probe->offer->abilities & abilities) == abilities;
}

static inline bool probe_is(const struct probe *probe, unsigned shape, uint32_t traits)
{
    return (probe->offer->shapes[shape].traits & traits) == traits;
}

/* A writer adds nothing if its subject gives it nothing to check. */
typedef void probe_writer(struct probe *probe);

/* stores.c */
probe_writer write_path, write_path_into_old, write_tracing, write_raw_stores, write_tiered_path,
    write_harmless_raw_store, write_announcement, write_unprotection, write_verification,
    write_unannounced_edge;

/* marking.c */
probe_writer write_raw_stores_while_marking, write_deletion_while_marking, write_drop_while_marking,
    write_garbage_in_steps;

/* lives.c */
probe_writer write_shape, write_plainest_store, write_drop, write_major, write_roots,
    write_overwritten_roots, write_dropped_roots, write_garbage, write_on_an_edge, write_mode,
    write_identity, write_pins, write_weak_slots, write_ephemerons, write_finalizers,
    write_finalizer_order, write_finalizer_chains, write_hold, write_coroutine;

/* memory.c */
probe_writer write_growth, write_buffer_total, write_buffer_pressure, write_automatic, write_spike,
    write_heap_limit, write_allocation_failure;
