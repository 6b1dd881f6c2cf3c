/* The doctor's programs about store paths and barriers. */
#include "supervisor/doctor/programs.h"

#include <sys/param.h>

enum { HOLDER, VALUE, SOURCE, LOADED };

/* A size that leaves the path room to grow or shrink its holder. */
static uint32_t size_for(const struct sc_offer_shape *shape, enum sc_effect effect)
{
    if (effect == SC_REMOVE || effect == SC_RESIZE)
        return MAX(3, shape->min_elements + 1);
    if (effect == SC_APPEND || effect == SC_INSERT)
        return MIN(3, shape->max_elements - 1);
    return MIN(3, effect == SC_CONCAT ? shape->max_elements / 2 : shape->max_elements);
}

/* Each element gets a child of its own, so that one in the wrong place shows. */
static void fill(struct probe *probe, unsigned reg, unsigned shape, uint32_t size)
{
    struct sc_path_query query = {SC_SET, .mask = ~(SC_NEEDS_VALUE | SC_ONCE)};
    int setter = sc_find_path(probe->offer, shape, 0, query);
    for (uint32_t element = 0; setter >= 0 && element < MIN(size, 4); element++) {
        probe_new_child(probe, VALUE, shape, 0);
        probe_store(probe, reg, (int32_t)element, VALUE, setter);
    }
}

/* Chooses operands that differ from each other and from 0, as far as the path allows. */
static struct sc_op store_by(const struct probe *probe, uint32_t size)
{
    const struct sc_offer_path *path = &probe->offer->paths[probe->subject];
    struct sc_op op = {.kind = (uint8_t)path->effect,
                       .reg = HOLDER,
                       .value = VALUE,
                       .source = path->flags & SC_WITHIN ? HOLDER : SOURCE,
                       .name = (uint8_t)probe->subject};
    if (sc_op_has(&op, 'n'))
        op.count = op.kind == SC_OP_RESIZE ? size - 1 : MAX(size - 1, 1);
    uint32_t last = MAX(sc_store_positions(&op, size), 1) - 1;
    op.slot = last > 0;
    op.slot = sc_fit_slot(probe->offer, &op, size);
    op.amount = op.kind == SC_OP_COPY && op.slot == 0 ? last : 0;
    return op;
}

/* An audit reads strong slots only. */
static void read_back(struct probe *probe, unsigned shape, const struct sc_op *store)
{
    const struct sc_offer_shape *holder = &probe->offer->shapes[shape];
    uint32_t index = (uint32_t)sc_slot_index(holder, store->slot);
    for (uint32_t last = index + (store->kind == SC_OP_PAIR); index <= last; index++)
        sc_push(&probe->ops, (struct sc_op){.kind = SC_OP_LOAD,
                                            .reg = HOLDER,
                                            .value = LOADED,
                                            .slot = sc_slot_label(holder, index)});
    probe_add(probe, "drop r%d; audit", LOADED);
}

static struct sc_op use_path(struct probe *probe, unsigned shape, bool is_old)
{
    const struct sc_offer_shape *holder = &probe->offer->shapes[shape];
    const struct sc_offer_path *path = &probe->offer->paths[probe->subject];
    uint32_t size = probe_new(probe, HOLDER, shape, size_for(holder, path->effect));
    struct sc_op store = store_by(probe, size);
    if (store.kind != SC_OP_STORE && store.kind != SC_OP_PAIR)
        fill(probe, HOLDER, shape, size);
    if (is_old)
        probe_add(probe, "make-old r%d", HOLDER);
    if (store.kind >= SC_OP_COPY && store.kind <= SC_OP_REPLACE && store.source != HOLDER)
        fill(probe, SOURCE, shape, probe_new(probe, SOURCE, shape, size));
    int32_t label = path->label;
    if (store.kind == SC_OP_PAIR) {
        probe_new_child(probe, SOURCE, shape, label);
        label = sc_slot_label(holder, (uint32_t)sc_slot_index(holder, label) + 1);
    }
    (is_old ? probe_new_child_of_old : probe_new_child)(probe, VALUE, shape, label);
    sc_push(&probe->ops, store);
    return store;
}

/* Fills the slot first, if a plain store can. */
static void use_load_path(struct probe *probe, unsigned shape)
{
    int32_t label = probe->offer->paths[probe->subject].label;
    struct sc_path_query query = {SC_SET, .mask = SC_NO_BARRIER | SC_AT_BACK};
    int setter = sc_find_path(probe->offer, shape, label, query);
    probe_new(probe, HOLDER, shape, 3);
    probe_new_child(probe, VALUE, shape, label);
    if (setter >= 0)
        probe_store(probe, HOLDER, label, VALUE, setter);
    sc_push(&probe->ops, (struct sc_op){SC_OP_GET, HOLDER, LOADED, .name = (uint8_t)probe->subject,
                                        .slot = label});
    probe_add(probe, "audit");
}

static void use_block(struct probe *probe, unsigned shape)
{
    const struct sc_offer_path *block = &probe->offer->paths[probe->subject];
    const char *name = sc_offer_name(probe->offer, SC_PATH_NAMES, probe->subject);
    uint32_t size = probe_new(probe, HOLDER, shape, block->least_elements);
    probe_new(probe, VALUE, 0, 0);
    probe_add(probe, "block r%d r%d via %s %u", HOLDER, VALUE, name, block->allocates ? size : 0);
    for (unsigned step = 0; step < block->step_count; step++) {
        if (block->steps[step] == SC_GAP) {
            probe_new(probe, SOURCE, 0, 0);
            probe_add(probe, "proceed r%d via %s", SOURCE, name);
        }
    }
    probe_add(probe, "audit");
}

void write_path(struct probe *probe)
{
    const struct sc_offer_path *path = &probe->offer->paths[probe->subject];
    for (unsigned shape = 0; shape < SC_MAX_SHAPES; shape++) {
        if (!(path->shapes >> shape & 1))
            continue;
        if (!sc_is_store_path(path)) {
            (path->effect == SC_OP_GET ? use_load_path : use_block)(probe, shape);
            continue;
        }
        struct sc_op store = use_path(probe, shape, false);
        if (store.kind != SC_OP_STORE && store.kind != SC_OP_PAIR) {
            probe_add(probe, "audit");
            continue;
        }
        read_back(probe, shape, &store);
        if (store.kind == SC_OP_STORE && !(path->flags & (SC_NEEDS_VALUE | SC_ONCE))) {
            probe_store(probe, HOLDER, store.slot, SC_NIL, store.name);
            read_back(probe, shape, &store);
        }
    }
}

void write_tiered_path(struct probe *probe)
{
    if (probe->offer->paths[probe->subject].is_tiered)
        write_path(probe);
}

/* Where a loss is seen only once memory is reused, a nursery of two halves needs both turns. */
static const char *revealing_minors(const struct probe *probe)
{
    return probe_has(probe, SC_RECLAMATION) && !probe->offer->reports_only_at_majors ? "minor"
                                                                                     : "minor 2";
}

void write_path_into_old(struct probe *probe)
{
    const struct sc_offer_path *path = &probe->offer->paths[probe->subject];
    for (unsigned shape = 0; shape < SC_MAX_SHAPES && !(path->flags & SC_NO_BARRIER); shape++) {
        if (sc_is_store_path(path) && path->shapes >> shape & 1) {
            use_path(probe, shape, true);
            probe_add(probe, "drop r%d; drop r%d; %s; audit; reset", VALUE, SOURCE,
                      revealing_minors(probe));
        }
    }
}

void write_tracing(struct probe *probe)
{
    const struct sc_offer_shape *shape = &probe->offer->shapes[probe->subject];
    for (uint32_t index = 0; index < shape->named_count + (shape->max_elements > 0); index++) {
        int32_t label = sc_slot_label(shape, index);
        struct sc_path_query query = {SC_SET, .mask = SC_NO_BARRIER | SC_AT_BACK};
        int path = sc_find_path(probe->offer, probe->subject, label, query);
        if (path < 0 || sc_slot_at(shape, index)->strength != SC_STRONG)
            continue;
        probe_new(probe, HOLDER, probe->subject, 1);
        probe_new_child(probe, VALUE, probe->subject, label);
        probe_store(probe, HOLDER, label, VALUE, path);
        probe_add(probe, "drop r%d; major 2; audit; reset",
                  VALUE); /* out of a semispace and back */
    }
}

/* Stores a young child in an old holder, after the operations in `before`. Returns the slot. */
static const char *store_in_old(struct probe *probe, unsigned shape, int path, const char *before)
{
    int32_t label = probe->offer->paths[path].label;
    probe_new(probe, HOLDER, shape, 1);
    probe_add(probe, "make-old r%d%s%s", HOLDER, probe_has(probe, SC_GENERATIONS) ? "; minor" : "",
              before);
    probe_new_child_of_old(probe, VALUE, shape, label);
    probe_store(probe, HOLDER, label, VALUE, path);
    return probe_slot(probe, label);
}

static void leave_child_to_barrier(struct probe *probe)
{
    probe_add(probe, "drop r%d; %s; audit; reset", VALUE,
              probe_has(probe, SC_GENERATIONS) ? revealing_minors(probe) : "major");
}

static int raw_path(const struct probe *probe, unsigned shape, uint32_t traits)
{
    return probe_is(probe, shape, traits) ? probe_path(probe, shape, SC_STRONG, SC_NO_BARRIER) : -1;
}

/* The first protected shape that has a raw path, or -1. */
static int raw_shape(const struct probe *probe)
{
    for (unsigned shape = 0; shape < sc_offer_count(probe->offer, SC_SHAPE_NAMES); shape++)
        if (raw_path(probe, shape, SC_PROTECTED) >= 0)
            return (int)shape;
    return -1;
}

void write_raw_stores(struct probe *probe)
{
    enum { TRIES = 3 };
    for (unsigned shape = 0; shape < sc_offer_count(probe->offer, SC_SHAPE_NAMES); shape++) {
        int path = raw_path(probe, shape, SC_PROTECTED);
        for (int attempt = 0; path >= 0 && attempt < TRIES; attempt++) {
            store_in_old(probe, shape, path, "");
            leave_child_to_barrier(probe);
        }
    }
}

void write_harmless_raw_store(struct probe *probe)
{
    int path =
        raw_path(probe, probe->subject, probe_has(probe, SC_NEEDS_BARRIER) ? SC_UNPROTECTED : 0);
    if (path >= 0) {
        store_in_old(probe, probe->subject, path, "");
        leave_child_to_barrier(probe);
    }
}

void write_announcement(struct probe *probe)
{
    int path = raw_path(probe, probe->subject, SC_PROTECTED);
    if (path >= 0) {
        const char *slot = store_in_old(probe, probe->subject, path, "");
        probe_add(probe, "announce r%d %s r%d", HOLDER, slot, VALUE);
        leave_child_to_barrier(probe);
    }
}

void write_unprotection(struct probe *probe)
{
    int path = raw_path(probe, probe->subject, SC_UNPROTECTABLE);
    if (path >= 0) {
        store_in_old(probe, probe->subject, path, "; unprotect r0");
        leave_child_to_barrier(probe);
    }
}

void write_verification(struct probe *probe)
{
    probe_add(probe, "verifying on");
    store_in_old(probe, 0, probe_path(probe, 0, SC_STRONG, 0), "");
    probe_add(probe, "verify; reset");
}

void write_unannounced_edge(struct probe *probe)
{
    int shape = raw_shape(probe);
    bool sees_young_holders = probe_has(probe, SC_VERIFIES_EVERY_EDGE);
    if (shape < 0 || !(sees_young_holders || probe_has(probe, SC_GENERATIONS)))
        return;
    int path = raw_path(probe, (unsigned)shape, 0);
    int32_t label = probe->offer->paths[path].label;
    probe_add(probe, "verifying on");
    if (sees_young_holders) {
        probe_new(probe, HOLDER, (unsigned)shape, 1);
        probe_new_child(probe, VALUE, (unsigned)shape, label);
        probe_add(probe, "verify");
        probe_store(probe, HOLDER, label, VALUE, path);
    } else {
        store_in_old(probe, (unsigned)shape, path, "");
    }
    probe_add(probe, "verify; reset");
}
