/* The shadow heap: the harness's own picture of what the program has built, and the verdicts that
 * follow from it, which judge.h declares. It does no I/O and knows no collector.
 *
 * Reachability is worked out lazily. It only ever grows by a weak load or a resurrection, and the
 * model looks at all that those can affect, just before and just after. So an object whose state is
 * garbage still is, and "has been unreachable" never misses a moment. */
#pragma once

#include "trace/paths.h"
#include "trace/violation.h"

/* Objects count from 1. As a target 0 is "empty", and as a stack it is the main one. */
typedef uint32_t sc_object;
typedef SC_ARRAY(sc_object) sc_objects;

/* How many independent subgraphs of garbage a conservative collector may keep. */
enum { SC_STALE_WORDS_ALLOWED = 8 };

enum sc_state {
    SC_ROOTED,  /* reachable from the roots */
    SC_PERHAPS, /* reachable, unless an ephemeron was cleared while its key was away */
    SC_WAITING, /* reachable from an object whose finalizer is pending */
    SC_DUE,     /* kept by nothing but its own pending finalizer */
    SC_GARBAGE,
};

enum sc_object_flag {
    SC_IS_RECLAIMED = 1 << 0,
    SC_IS_STILLBORN = 1 << 1, /* its allocation failed */
    SC_IS_UNPROTECTED = 1 << 2,
    SC_HAS_FINALIZER = 1 << 3,
    SC_WILL_REVIVE = 1 << 4,
    SC_WAS_DUE = 1 << 5,
    SC_IS_REVIVED = 1 << 6, /* waits in the adapter's queue */
    SC_IS_DOOMED = 1 << 7,  /* is listed in `doomed` */
    SC_IS_STARTED = 1 << 8,
    SC_IS_RUNNING = 1 << 9,
    SC_IS_FINISHED = 1 << 10,
    SC_HAS_IDENTITY = 1 << 11,
    SC_IS_FINALIZABLE_LISTED = 1 << 12, /* is listed in `finalizable` */
    SC_WAS_KEY = 1 << 13,               /* of an ephemeron */
    SC_IS_PROVEN = 1 << 14,             /* is listed in `proven` */
    SC_ENDS_PROOF = 1 << 15,            /* by being in a register, where the rest have a keeper */
};

/* Times ("_at") count operations from 1. */
struct sc_edge {
    sc_object target;
    uint32_t made_at;
};

struct sc_model_object {
    uint32_t edges, size, capacity; /* its range of the edge pool; sizes count elements */
    uint32_t referrers;             /* roots and unreclaimed objects that may keep it */
    uint32_t stamp, waiters;        /* the search's */
    uint32_t born_at, unrooted_at, finalizer_at;
    uint32_t since; /* majors completed when it entered its state */
    uint32_t top_hold;
    sc_object keeper; /* some holder with a strong slot to it, or 0 */
    uint32_t payload_bytes, buffer_bytes, reported_bytes;
    uint8_t shape;
    uint8_t state : 4, born_on : 4; /* the thread that had the turn */
    uint16_t flags;
    uint64_t identity;
};

struct sc_model_hold {
    struct sc_edge edge;
    uint32_t below;
    uint8_t place, thread;
    bool is_hidden;
    /* A block holds its holder in the same way. Its `place` is its path. */
    bool is_block;
    uint8_t next_step, to; /* `to` is the register that gets the holder in the end */
};

struct sc_model_pin {
    struct sc_edge edge; /* empty while the pin is free */
    uint64_t location;   /* hashed, so that no scan takes it for a pointer */
};

/* How a search got to an object. */
enum sc_route { SC_BY_REGISTER, SC_BY_SLOT, SC_BY_HOLD, SC_BY_PIN, SC_BY_ANCHOR, SC_BY_FINALIZER };
struct sc_visit {
    sc_object object;
    uint32_t parent;                /* the position of the holder's visit, or SC_NO_PARENT */
    uint32_t route : 3, index : 29; /* a register, a slot's index, a hold or a pin */
};
#define SC_NO_PARENT UINT32_MAX
typedef SC_ARRAY(struct sc_visit) sc_visits;

struct sc_waiter {
    sc_object key, value;
    uint32_t holder_position, index; /* of the value's slot */
    uint32_t next;                   /* another on the same key, counting from 1 */
};

enum sc_following {
    SC_FOLLOW_SLOTS, /* strong slots only: what loads can reach */
    SC_FOLLOW_SURE,  /* also holds, and ephemerons that cannot have been cleared */
    SC_FOLLOW_ALL,   /* and those that may have been */
};

struct sc_search {
    uint32_t stamp;
    enum sc_following following;
    sc_visits visits; /* breadth first */
    size_t scanned;
    SC_ARRAY(struct sc_waiter) waiters, doubtful; /* ephemerons: key unseen; perhaps cleared */
};

/* A disagreement between the collector and the model. */
struct sc_fault {
    enum sc_violation kind;
    const char *rule;  /* NULL for a loss, whose rule depends on how the object was held */
    char what[256];    /* completes a sentence that starts with the object, if it has one */
    char reading[64];  /* what a load gave in its place; or empty */
    bool has_object;   /* which is 0 for an empty slot or register */
    bool is_excusable; /* by a mistake of the program's */
    sc_object object;
    sc_object holder; /* with `index`, the slot that was being read; else 0 */
    uint32_t index;
    uint32_t count, subgraphs; /* of all that is overdue */
};

/* A store without its barrier. */
struct sc_raw_store {
    sc_object holder, child;
    uint32_t index, made_at;
};

/* The latest cycle that ran in steps. */
struct sc_cycle {
    bool is_on;
    uint32_t steps, ended_at;
    uint32_t stopped_at[SC_MAX_PHASES]; /* after each of its first steps */
};

/* Since automatic collection was turned on. */
struct sc_memory_window {
    bool is_open;
    sc_object first_object;
    uint64_t start_rss, peak_rss;
    uint64_t made_bytes, buffer_bytes, unreported_bytes, made_at_last_sample, peak_live_bytes;
    uint64_t made_at_last_search, live_at_last_search, searched_objects;
};

/* Memory at one check-growth. Work is counted in objects and collections. */
struct sc_level {
    uint64_t work, malloc_bytes, rss;
    size_t live_objects;
};

enum { SC_LEAKING_ROUNDS = 7 };

/* Since the first check-growth. */
struct sc_growth {
    struct sc_level first, last;
    /* Of the latest rounds, as multiples of the least growth that counts. */
    double rates[SC_LEAKING_ROUNDS];
    uint64_t last_round;     /* the work between the last two checks */
    uint32_t rounds;         /* in a row, in which memory grew */
    uint32_t most_unsettled; /* objects made between two counted majors */
    uint32_t objects_at_major;
    bool has_levelled_off;
};

/* What is known of the program apart from its heap. Each reset clears it. */
struct sc_program {
    uint32_t declares; /* the abilities, as the present mode has them */
    uint32_t mode, heap_limit;
    bool is_verifying, is_failure_injected, is_ending;
    uint32_t allocated[SC_MAX_SHAPES];
    /* The collector chose an outcome, such as an empty weak slot, that later operations may not
     * expect. Those that no longer apply are then passed over. */
    bool has_diverged;
    char doubt[128]; /* why it is inconclusive; or empty */
    /* Each has a bit for each enum sc_control. A mistake is a control that could harm the heap. */
    uint32_t mistakes, controls_run, controls_seen;
    enum sc_collection last_collection;
    uint32_t stored_at, collected_at, objects_at_collection;
    struct sc_raw_store unannounced; /* which a verifier must flag, until something could hide it */
    uint32_t open_blocks;
    struct sc_cycle cycle;
    struct sc_memory_window window;
    struct sc_growth growth;
};

/* What belongs to one mutator thread, rather than to the heap. */
struct sc_model_thread {
    sc_objects running;            /* coroutines, innermost last */
    enum sc_collection collection; /* the latest to run in its present operation */
    /* Its latest raw store, which a barrier may yet follow, and how things stood before that. */
    struct sc_raw_store amendable;
    uint32_t earlier_mistakes, earlier_controls;
};

/* A thread that does not have the turn. The one that has is `thread`, with its holds on object 0.
 */
struct sc_parked_thread {
    struct sc_model_thread state;
    uint32_t top_hold;
};

struct sc_model_threads {
    uint8_t current;
    uint8_t started, strangers; /* a bit for each but the first; strangers are not attached */
    uint32_t started_at[SC_MAX_THREADS];
    struct sc_parked_thread parked[SC_MAX_THREADS];
};

/* What the calls that overlap read and write; see claims.c. */
struct sc_claims {
    struct sc_claim *table;
    uint32_t epoch, count;
};

/* What outlasts a program. */
struct sc_history {
    sc_id id_base; /* an object's id, less its number in this program */
    bool has_reused_ids, has_run_major, has_minor_reclaimed;
    uint32_t barren_minors; /* in a row, that left new garbage and reclaimed nothing */
    int64_t reported_bytes; /* by earlier programs' objects that were never reclaimed */
    sc_objects leftovers;   /* the ids of earlier programs' garbage that stale words have kept */
};

struct sc_model {
    const struct sc_offer *offer;
    uint32_t now, majors;
    SC_ARRAY(struct sc_model_object) objects;
    SC_ARRAY(struct sc_edge) edges;
    SC_ARRAY(struct sc_model_hold) holds;
    uint32_t free_hold;
    SC_ARRAY(struct sc_model_pin) pins; /* up to the highest in use */
    sc_object registers[SC_REGISTERS];
    sc_objects anchored;    /* may be revived, or have a rooted stack */
    sc_objects finalizable; /* may have a pending finalizer */
    sc_objects active;      /* not garbage at the last look, or allocated since */
    sc_objects doomed;      /* may be garbage that is not yet reclaimed */
    sc_objects suspects;    /* stored or overwritten without the barrier that was needed */
    sc_objects lost;        /* reclaimed, yet bound to live at the last look */
    sc_objects proven;      /* rooted, by a chain of keepers that is still whole */
    bool is_lawless;        /* it ran on an unregistered stack, so any loss is its own fault */
    bool is_in_major;       /* which is then too late for garbage that arises */
    bool is_stale;          /* something was unlinked since the last look */
    sc_objects announced;   /* holders given a bare barrier since the last collection */
    SC_ARRAY(uint32_t) collection_times; /* of this program's finished collections */
    SC_ARRAY(struct sc_edge) deletions;  /* in the latest cycle, of edges older than it, and when */
    /* What the collector has reported during the present call. */
    sc_objects reclaimed, finalized;
    sc_id strange_id; /* which was never given out */

    struct sc_program program;
    struct sc_model_thread thread;
    struct sc_model_threads threads;
    struct sc_claims claims;
    struct sc_history history;
    struct sc_search search;
    struct sc_fault fault; /* of the last verdict that went against the collector */
};

static inline struct sc_model_object *sc_model_at(const struct sc_model *model, sc_object object)
{
    return &model->objects.items[object];
}

static inline bool sc_model_is(const struct sc_model *model, sc_object object, unsigned flags)
{
    return sc_model_at(model, object)->flags & flags;
}

static inline const struct sc_offer_shape *sc_model_shape(const struct sc_model *model,
                                                          sc_object object)
{
    return &model->offer->shapes[sc_model_at(model, object)->shape];
}

static inline struct sc_edge *sc_model_edge(const struct sc_model *model, sc_object holder,
                                            uint32_t index)
{
    return &model->edges.items[sc_model_at(model, holder)->edges + index];
}

static inline uint32_t sc_model_slot_count(const struct sc_model *model, sc_object holder)
{
    return sc_model_shape(model, holder)->named_count + sc_model_at(model, holder)->size;
}

static inline sc_object sc_model_stack(const struct sc_model *model)
{
    return model->thread.running.count
               ? model->thread.running.items[model->thread.running.count - 1]
               : 0;
}

/* The running stack's latest hold, or NULL. */
static inline const struct sc_model_hold *sc_model_top_hold(const struct sc_model *model)
{
    uint32_t top = sc_model_at(model, sc_model_stack(model))->top_hold;
    return top ? &model->holds.items[top] : NULL;
}

static inline sc_object sc_model_pinned(const struct sc_model *model, uint32_t pin)
{
    return pin < model->pins.count ? model->pins.items[pin].edge.target : 0;
}

static inline bool sc_model_roots_stack(const struct sc_model *model, sc_object object)
{
    unsigned life = sc_model_at(model, object)->flags & (SC_IS_STARTED | SC_IS_FINISHED);
    return life == SC_IS_STARTED && sc_model_shape(model, object)->traits & SC_ROOTED_STACK;
}

/* Whether it has all of them, in its present mode. */
static inline bool sc_model_declares(const struct sc_model *model, unsigned abilities)
{
    return (model->program.declares & abilities) == abilities;
}

/* Whether the adapter tells what that collection reclaimed. If not, the harness has to read back.
 */
static inline bool sc_model_hears_of(const struct sc_model *model, enum sc_collection collection)
{
    return sc_model_declares(model, SC_RECLAMATION) &&
           !(collection == SC_RAN_MINOR && model->offer->reports_only_at_majors);
}

static inline sc_id sc_model_id(const struct sc_model *model, sc_object object)
{
    return object ? model->history.id_base + object : 0;
}

/* A number that no object has, if the id is not one of this program's. */
static inline sc_object sc_model_object_of(const struct sc_model *model, sc_id id)
{
    sc_id base = model->history.id_base;
    if (id > base && id - base < model->objects.count)
        return id - base;
    return id ? UINT32_MAX : 0;
}

/* ---- heap.c: what the program does ---- */

/* Empties the model. It must be zeroed before its first reset. */
void sc_model_reset(struct sc_model *model, const struct sc_offer *offer);
/* The same between two programs, whose objects get different ids. */
void sc_model_next_program(struct sc_model *model);
void sc_model_free(struct sc_model *model);
uint64_t sc_model_malloc_bytes(const struct sc_model *model);
/* The external bytes reported for objects that are not yet reclaimed. */
int64_t sc_model_unreclaimed_reports(const struct sc_model *model);

sc_object sc_model_new(struct sc_model *model, unsigned shape, uint32_t elements);
void sc_model_set_register(struct sc_model *model, unsigned reg, sc_object object);
void sc_model_set_slot(struct sc_model *model, sc_object holder, uint32_t index, sc_object target);
/* The operation as the adapter is given it. */
struct sc_store sc_model_store_of(const struct sc_model *model, const struct sc_op *op);
void sc_model_store(struct sc_model *model, const struct sc_store *store);

struct sc_model_hold *sc_model_hold(struct sc_model *model, sc_object object, unsigned place,
                                    bool is_hidden);
struct sc_model_hold sc_model_release(struct sc_model *model);
void sc_model_resume(struct sc_model *model, sc_object coroutine);
void sc_model_suspend(struct sc_model *model, bool is_finished);

void sc_model_pin(struct sc_model *model, uint32_t pin, sc_object object, uint64_t location);
void sc_model_unpin(struct sc_model *model, uint32_t pin);

/* The program is over: the adapter lets go of unfinished coroutines with SC_ROOTED_STACK. */
void sc_model_unroot_stacks(struct sc_model *model);

void sc_model_add_finalizer(struct sc_model *model, sc_object object, bool revives);
void sc_model_end_finalizer(struct sc_model *model, sc_object object);
void sc_model_take_revived(struct sc_model *model, sc_object object);
/* Its edges stay, for the story of a loss, but no longer count as referrers. */
void sc_model_reclaim(struct sc_model *model, sc_object object);

/* ---- blocks.c ---- */

void sc_model_enter_block(struct sc_model *model, const struct sc_op *op, sc_object holder);
/* Runs the running stack's latest block on, with that register as the value. Returns whether it
 * has come to a gap, and not to its end. */
bool sc_model_run_block(struct sc_model *model, unsigned value);
bool sc_model_is_in_block(const struct sc_model *model, sc_object holder);

/* ---- threads.c ---- */

static inline bool sc_model_has_thread(const struct sc_model *model, unsigned thread)
{
    return (model->threads.started | 1) >> thread & 1;
}

static inline bool sc_model_is_stranger(const struct sc_model *model, unsigned thread)
{
    return model->threads.strangers >> thread & 1;
}

void sc_model_start_thread(struct sc_model *model, unsigned thread, bool is_stranger);
void sc_model_switch_thread(struct sc_model *model, unsigned thread);
/* The first thread gets the turn. */
void sc_model_end_thread(struct sc_model *model);

/* ---- claims.c ---- */

void sc_model_forget_claims(struct sc_model *model);
/* Whether the thread may run the operation at any moment among all that have been claimed for. */
bool sc_model_claim(struct sc_model *model, const struct sc_op *op, unsigned thread);

/* ---- search.c: breadth-first searches ---- */

void sc_search_begin(struct sc_model *model, enum sc_following following);
/* Visits the object, and goes no further. */
void sc_search_add(struct sc_model *model, sc_object object);
/* Each of these goes on until nothing more can be reached. */
void sc_search_from_registers(struct sc_model *model, unsigned count);
void sc_search_from_roots(struct sc_model *model);
void sc_search_from(struct sc_model *model, sc_object object);
void sc_search_from_children(struct sc_model *model, sc_object object);
void sc_search_follow_all(struct sc_model *model);

static inline bool sc_search_reached(const struct sc_model *model, sc_object object)
{
    return sc_model_at(model, object)->stamp == model->search.stamp;
}

/* Whether a weak edge, or the ephemeron with this key, may have been cleared. */
static inline bool sc_model_has_lapsed(const struct sc_model *model, sc_object holder,
                                       struct sc_edge edge)
{
    return sc_model_at(model, edge.target)->unrooted_at >= edge.made_at ||
           sc_model_at(model, holder)->unrooted_at >= edge.made_at;
}

/* ---- states.c: what must live and what must die ---- */

/* Brings every object's state, and `lost`, up to date. */
void sc_model_look(struct sc_model *model);
/* Leaves in `search` all that must live, with the route to each. */
void sc_search_must_live(struct sc_model *model);
void sc_model_enter_state(struct sc_model *model, sc_object object, enum sc_state state);

/* ---- nearby.c: the same for one object, mostly without a search of the heap ---- */

/* False says nothing. */
bool sc_model_is_surely_rooted(struct sc_model *model, sc_object object);
void sc_model_forget_proofs(struct sc_model *model);
/* A register has let go of an object that ends a proof. */
void sc_model_move_end_of_proof(struct sc_model *model, sc_object end);
/* Brings up to date the state of the object, and of all that its revival could affect. */
void sc_model_look_at(struct sc_model *model, sc_object object);
/* Puts into a register an object that has just been looked at, and is not rooted. */
void sc_model_revive(struct sc_model *model, sc_object object, unsigned reg);

/* ---- ages.c: the collections that have run ---- */

static inline bool sc_collection_is_finished(enum sc_collection collection)
{
    return collection == SC_RAN_MINOR || collection == SC_RAN_MAJOR ||
           collection == SC_RAN_CYCLE_END;
}

const char *sc_collection_name(enum sc_collection collection);
void sc_model_note_collection(struct sc_model *model, enum sc_collection collection);
/* The phase at which the latest cycle stood at that time; or NULL. */
const char *sc_model_phase_at(const struct sc_model *model, uint32_t time);
uint32_t sc_model_survivals(const struct sc_model *model, sc_object object, uint32_t before_time);
struct sc_phrase sc_model_tell_age(const struct sc_model *model, sc_object object, uint32_t time);

/* ---- validity.c ---- */

/* Why the operation cannot run now, or NULL. */
const char *sc_op_problem(const struct sc_model *model, const struct sc_op *op);
extern const char sc_empty_register[], sc_not_offered[]; /* two of those reasons */
