/* The program's side of a non-moving collector with a C interface: root registers, the layout of
 * objects, growable slots, buffers and coroutines. An adapter adds the collector's own calls. */
#pragma once

#include "coroutines.h"
#include "sweepcheck/adapter.h"

enum { SC_CELL_MAX_ELEMENTS = 1 << 24 };

/* What an object owns outside the heap. It is freed after the collection that found the object
 * dead, and not by a finalizer, which would put off that death. */
struct sc_annex {
    struct sc_cell *cell;
    void **slots;
    size_t capacity;
    void *buffer;
    size_t reported_bytes;
    struct sc_coroutine *coroutine;
    struct sc_annex *next_dead;
};

/* An object. The two outer bits keep its first word from passing for a pointer. */
struct sc_cell {
    uint64_t low_bit : 1, shape : 6, id : 30, size : 26, high_bit : 1;
    void *words[];
};

enum sc_layout {
    SC_BARE,     /* the words are the slots */
    SC_DECOYED,  /* the first holds another object's address, which the collector must ignore */
    SC_ANNEXED,  /* the one word is an annex, which has the slots */
    SC_WRAPPING, /* each word refers to a weak object of the collector's, which has no id */
};

struct sc_kind {
    struct sc_shape shape;
    enum sc_layout layout;
    /* Returns that many zeroed bytes (or undefined ones, for a shape without slots), or NULL. */
    void *(*allocate)(size_t bytes);
    /* For SC_WRAPPING: fills a word, or returns false; and reads a slot through the words. */
    bool (*wrap)(struct sc_cell *cell, void **word);
    void *(*unwrap)(struct sc_cell *cell, int32_t slot);
};

/* What is left of a store once the holder has its new size, and its other elements have moved. */
struct sc_write {
    struct sc_cell *holder;
    void **slots; /* for a named slot, the first word */
    size_t count;
    void *value;
    void *key;   /* of SC_PAIR */
    void **from; /* of the effects that copy */
};

struct sc_way {
    struct sc_path path;
    bool (*write)(const struct sc_write *write); /* NULL if the effect stores no reference */
};

struct sc_embedding {
    const struct sc_kind *kinds; /* each list ends with a NULL name */
    const struct sc_way *ways;
    void *(*allocate_coroutine)(size_t bytes); /* the object that stands for one */
    const struct sc_stack_calls *stacks;
    void (*add_roots)(void **slots, size_t count);
    void (*remove_roots)(void **slots, size_t count);
    void (*announce)(const struct sc_write *write);
    void (*report_external)(ptrdiff_t bytes);
    /* Only for a collector that queues a stack in one step, and reads it in a later one. */
    bool (*is_marking)(void);
    enum sc_collection (*collect)(enum sc_request request);
    /* Whether a cell that no minor will free is at this address, which may be of free memory. */
    bool (*has_old_cell)(const void *address);
};

/* Completes the adapter, whose declarations and settings are the collector's own, and serves. */
__attribute__((noreturn)) void sc_embed(const struct sc_embedding *embedding,
                                        struct sc_adapter *adapter);

enum sc_fate {
    SC_SURVIVES,
    SC_DIES,
    SC_IS_GONE, /* dead, and its memory must not be touched */
};

/* Call this when marking has ended, before any dead object's memory can be reused. */
void sc_find_dead_cells(enum sc_collection collection, enum sc_fate (*fate_of)(const void *cell));

/* A finalizer, whose data is what sc_finalizer_data() gave. */
void sc_finalize_cell(void *cell, void *data);
void *sc_finalizer_data(sc_id id, bool revive);

/* Writes or copies, without any barrier. */
bool sc_write_raw(const struct sc_write *write);
/* The same, with the embedding's announce() before it or after it. */
bool sc_announce_then_write(const struct sc_write *write);
bool sc_write_then_announce(const struct sc_write *write);

extern struct sc_cell *sc_registers[SC_REGISTERS];

/* NULL until the object is complete, and again once it is dead. */
static inline struct sc_annex *sc_annex_of(const struct sc_cell *cell)
{
    return cell->words[0];
}

const struct sc_kind *sc_kind_of(const struct sc_cell *cell);
