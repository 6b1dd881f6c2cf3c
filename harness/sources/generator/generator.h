/* The generator of random programs. They keep the embedder's obligations. */
#pragma once

#include "base/random.h"
#include "engine/engine.h"

/* The generator's choices come from a seed, or from a libFuzzer input. */
struct sc_choices {
    uint64_t random_state;
    const uint8_t *next_byte, *end; /* NULL for a seed */
};

struct sc_deck {
    uint8_t moves[1024]; /* each as often as its weight */
    uint32_t count;
};

/* A holder whose elements a theme can count on. */
struct sc_table {
    uint8_t shape, setter;
    uint32_t elements;
};

struct sc_crowd {
    struct sc_table row;
    uint64_t kinds;
    struct sc_deck deck;
    uint32_t size, rounds_left;
    bool is_built;
    uint32_t member, move, motif_moves, motif_registers;
    uint64_t motif_seed, motif_state;
};

struct sc_flood {
    uint8_t shape;
    bool is_buffers;
    uint32_t bytes; /* of each object */
};

struct sc_shape_paths {
    uint32_t count, named; /* those that write a named slot come first */
    uint8_t paths[SC_MAX_PATHS];
};

struct sc_generator {
    struct sc_engine *engine;
    const struct sc_offer *offer; /* the engine's */
    const struct sc_model *model; /* likewise */
    struct sc_shape_paths paths_by_shape[SC_MAX_SHAPES];
    struct sc_choices choices;

    /* Each program has a mix of its own, with whole features left out: a bug that needs a few
     * things many times over is drowned in a program that has everything. */
    uint32_t registers;
    uint32_t shape_count;
    uint8_t shapes[SC_MAX_SHAPES];
    uint32_t most_elements, most_steps, most_garbage;
    uint32_t path_salt;   /* not 0: leaves out about half of the paths */
    bool reports_devices; /* buffers stand for far more memory than they take */
    uint64_t barred_kinds;
    const struct sc_move *favourite; /* far more frequent than usual; may be NULL */
    struct sc_deck deck;
    uint32_t moves_left;
    bool is_in_program;

    /* Called whenever the moves run out. It may ask for more, and returns false when it is over. */
    bool (*theme)(struct sc_generator *g);
    struct sc_crowd crowd;
    struct sc_flood flood;
    uint32_t raw_stores_left;
};

/* ---- generator.c: one random program at a time ---- */

enum sc_theme { SC_SMALL_PROGRAM, SC_LARGE_CROWD, SC_FLOOD, SC_RAW_STORES };
/* The caller frees it. */
struct sc_generator *sc_generator_new(struct sc_engine *engine);
void sc_generator_start(struct sc_generator *g, struct sc_choices choices, enum sc_theme theme);
/* Adds a little to the journal. With the program's end, it clears `is_in_program`. */
void sc_generate(struct sc_generator *g);
void sc_generator_cut_short(struct sc_generator *g);

/* ---- What its parts share ---- */

/* Moves draw their registers from the first. The last hold the work of one move, or of a theme. */
enum {
    SC_TEMPORARY = SC_PROGRAM_REGISTERS - 1,
    SC_NEW_KEY = SC_TEMPORARY - 1,
    SC_LIST = SC_NEW_KEY - 1,
    SC_TABLE = SC_LIST - 1,
};

static inline void sc_add(struct sc_generator *g, struct sc_op op)
{
    sc_emit(g->engine, op);
}

#define SC_ADD(g, name, ...) sc_add(g, (struct sc_op){.kind = SC_OP_##name, __VA_ARGS__})

static inline uint32_t sc_draw(struct sc_generator *g, uint32_t bound)
{
    struct sc_choices *choices = &g->choices;
    if (!choices->end)
        return sc_random_below(&choices->random_state, bound);
    uint64_t drawn = 0;
    for (uint64_t range = 1; range < bound && choices->next_byte < choices->end; range <<= 8)
        drawn = drawn << 8 | *choices->next_byte++;
    return bound ? (uint32_t)(drawn % bound) : 0;
}

/* Mostly small, and sometimes up to `most`: uniform in the logarithm. */
static inline uint32_t sc_draw_size(struct sc_generator *g, uint32_t most)
{
    uint32_t bound = 2U << sc_draw(g, 32 - (uint32_t)__builtin_clz(most | 1));
    return sc_draw(g, bound <= most ? bound : most + 1);
}

/* From `least` to just under `least << doublings`, uniform in the logarithm. */
static inline uint32_t sc_draw_scale(struct sc_generator *g, uint32_t least, uint32_t doublings)
{
    uint32_t scale = least << sc_draw(g, doublings);
    return scale + sc_draw(g, scale);
}

static inline uint8_t sc_draw_register(struct sc_generator *g)
{
    return (uint8_t)sc_draw(g, g->registers);
}

/* moves.c. Each adds a few operations that are likely to apply; the worker passes over the rest. */
struct sc_move {
    void (*add)(struct sc_generator *g, uint8_t kind);
    uint8_t kind;   /* the operation that it is about, whose needs are the move's */
    uint8_t weight; /* at most */
    uint8_t rarity; /* it is in one program of this many */
};
extern const struct sc_move sc_moves[];
extern const size_t sc_move_count;
void sc_add_allocation(struct sc_generator *g, uint8_t reg, uint64_t accepted_shapes);

void sc_deal(struct sc_generator *g, struct sc_deck *deck, uint64_t kinds);
void sc_play(struct sc_generator *g, const struct sc_deck *deck);

/* pins.c */
void sc_toggle_pin(struct sc_generator *g, uint8_t kind);

/* tables.c */
/* -1 if no shape has these traits. */
int sc_draw_shape_with(struct sc_generator *g, uint32_t traits);
/* As wide as is wanted, if a shape can be; else as wide as can be. */
struct sc_table sc_draw_table(struct sc_generator *g, uint32_t elements);
void sc_add_table(struct sc_generator *g, const struct sc_table *table, uint8_t to);
void sc_add_table_store(struct sc_generator *g, const struct sc_table *table, uint8_t holder,
                        uint32_t slot, uint8_t value);
/* Into SC_LIST, linked through element 0. */
void sc_add_list(struct sc_generator *g, const struct sc_table *table, uint32_t length);

/* Themes. Each adjusts the mix before the moves are dealt, unless the collector offers too little.
 */
void sc_begin_crowd(struct sc_generator *g, bool is_large);
void sc_begin_flood(struct sc_generator *g);
void sc_begin_raw_stores(struct sc_generator *g);
