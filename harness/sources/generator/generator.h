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
    const struct sc_role *role; /* what each member is there for; NULL for nothing special */
    uint8_t shape;              /* of the members, if they have a role */
    struct sc_table row;
    sc_kinds kinds;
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

/* Operations that are borrowed from this program's past, or from another program. */
struct sc_passage {
    const struct sc_op *ops;
    uint32_t length, position;
    uint32_t times; /* that it is yet to be played */
};

/* Work is an estimate of time, in plain operations: see work.c. */
struct sc_budget {
    uint64_t for_count;   /* what one large count may take */
    uint64_t most, spent; /* of the program; `most` is 0 until something could make it long */
    uint64_t refusals;    /* the tally's, as far as they are paid for */
};

struct sc_bursts {
    uint32_t left;
    enum { SC_BURST_IS_AWAITED, SC_BURST_IS_DUE, SC_PROBE_IS_DUE } stage;
    uint64_t work;      /* that they may take together, or a counted crowd */
    uint32_t probes;    /* holders that are written just after the present one */
    uint32_t moves_end; /* where in the journal the ordinary moves before it ended */
};

struct sc_mutation {
    const struct sc_guide *guide;
    const struct sc_op *next, *end; /* what is left of the parent */
    uint32_t edits_left;
    bool is_edit_due;
};

struct sc_threading {
    enum sc_thread_level level;
    uint32_t count, rounds_left;
};

struct sc_shape_paths {
    uint32_t count, named; /* those that write a named slot come first */
    uint8_t paths[SC_MAX_PATHS];
};

struct sc_path_list {
    uint32_t count;
    uint8_t paths[SC_MAX_PATHS];
};

struct sc_generator {
    struct sc_engine *engine;
    const struct sc_offer *offer; /* the engine's */
    const struct sc_model *model; /* likewise */
    struct sc_shape_paths paths_by_shape[SC_MAX_SHAPES];
    struct sc_path_list load_paths, blocks, tiered_setters; /* those that have their barriers */
    struct sc_choices choices;

    /* Each program has a mix of its own, with whole features left out: a bug that needs a few
     * things many times over is drowned in a program that has everything. */
    uint32_t registers;
    uint32_t shape_count;
    uint8_t shapes[SC_MAX_SHAPES];
    uint32_t most_elements, most_steps, most_garbage;
    uint32_t extra_elements; /* that a holder may grow to, for the sake of a large count */
    uint32_t path_salt;      /* not 0: leaves out about half of the paths */
    bool reports_devices;    /* buffers stand for far more memory than they take */
    sc_kinds barred_kinds;
    const struct sc_move *favourite; /* far more frequent than usual; may be NULL */
    struct sc_deck deck;
    uint32_t moves_left;
    bool is_in_program;
    struct sc_passage passage; /* which comes before any further move */
    struct sc_budget budget;
    struct sc_bursts bursts;

    /* Called whenever the moves run out. It may ask for more, and returns false when it is over. */
    bool (*theme)(struct sc_generator *g);
    struct sc_crowd crowd;
    struct sc_flood flood;
    struct sc_threading threading;
    struct sc_mutation mutation;
    uint32_t raw_stores_left;
};

/* ---- generator.c: one random program at a time ---- */

enum sc_theme {
    SC_SMALL_PROGRAM,
    SC_COUNTS,
    SC_LARGE_CROWD,
    SC_FLOOD,
    SC_RAW_STORES,
    SC_THREADED,
    SC_MUTATION
};
struct sc_plan {
    enum sc_theme theme;
    uint32_t work;                       /* for SC_COUNTS: what each count may take */
    const struct sc_guide *guide;        /* for SC_MUTATION: the parents */
    const struct sc_specimen *unchanged; /* likewise: one to run as it is; or NULL */
};
/* The caller frees it. */
struct sc_generator *sc_generator_new(struct sc_engine *engine);
void sc_generator_start(struct sc_generator *g, struct sc_choices choices, struct sc_plan plan);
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

/* work.c */
uint64_t sc_work_of(const struct sc_generator *g, const struct sc_op *op);
/* From here on, the program is cut short once it has done about so much work. */
void sc_bound_work(struct sc_generator *g, uint64_t work);
bool sc_is_over_budget(struct sc_generator *g);
/* A count beside a power of two, of things that each take `work`. It is at most `most`. */
uint32_t sc_draw_count(struct sc_generator *g, uint64_t work, uint32_t most);

static inline void sc_add(struct sc_generator *g, struct sc_op op)
{
    if (g->budget.most)
        g->budget.spent += sc_work_of(g, &op);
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
uint8_t sc_draw_occupied_register(struct sc_generator *g);
/* Each stores into the object in `holder`, by any lawful path. */
void sc_add_store(struct sc_generator *g, uint8_t holder, uint8_t value);
void sc_add_new_child(struct sc_generator *g, uint8_t holder);
/* Reads a slot of the object, if it has weak ones, and lets go of what was there. */
void sc_add_peek(struct sc_generator *g, uint8_t holder);
/* The first move that is about that kind of operation. */
void sc_add_move(struct sc_generator *g, uint8_t kind);
/* Two of the rules that moves keep. */
bool sc_lacks_barrier(const struct sc_generator *g, sc_object holder, unsigned path);
bool sc_grows_too_large(const struct sc_generator *g, const struct sc_op *op);

/* passages.c */
/* Has the operations played again, as often as the budget for a count allows. */
void sc_repeat(struct sc_generator *g, const struct sc_op *ops, uint32_t length);
/* Adds the passage's next operation, unless no move could have made it here. */
void sc_continue_passage(struct sc_generator *g);

/* counts.c */
/* Returns whether it added anything. */
bool sc_perhaps_add_burst(struct sc_generator *g);

void sc_deal(struct sc_generator *g, struct sc_deck *deck, sc_kinds kinds);
void sc_play(struct sc_generator *g, const struct sc_deck *deck);

/* compiled.c. These draw nothing for an adapter that has no load paths, tiers or blocks. */
void sc_list_compiled_paths(struct sc_generator *g);
struct sc_op sc_draw_load(struct sc_generator *g, uint8_t to, uint8_t holder, int32_t slot);
/* The plain `setter`, or a path in some tier that does the same to the object in `holder`. */
uint8_t sc_draw_tiered_setter(struct sc_generator *g, int setter, uint8_t holder);
/* Enters a block, or takes the latest on to its next gap. Returns whether it added anything. */
bool sc_perhaps_use_block(struct sc_generator *g);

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
void sc_begin_counts(struct sc_generator *g, uint32_t work);
void sc_begin_crowd(struct sc_generator *g, bool is_large);
/* One whose members have a role, and are as many as sc_draw_count() says. */
void sc_begin_counted_crowd(struct sc_generator *g);
void sc_begin_mutation(struct sc_generator *g, const struct sc_plan *plan);
void sc_begin_flood(struct sc_generator *g);
void sc_begin_raw_stores(struct sc_generator *g);
void sc_begin_threads(struct sc_generator *g, enum sc_thread_level level);
