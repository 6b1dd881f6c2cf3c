/* The shadow heap: the harness's own picture of what the program has built, and the verdicts that
 * follow from it. It does no I/O and knows no collector.
 *
 * Reachability is worked out lazily. It only ever grows by a weak load or a resurrection, and the
 * model looks at all that those can affect, just before and just after. So an object whose state is
 * garbage still is, and "has been unreachable" never misses a moment. */
#ifndef SC_MODEL_H
#define SC_MODEL_H

#include "common/array.h"
#include "common/offer.h"
#include "common/violation.h"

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
    uint8_t shape, state;
    uint16_t flags;
    uint64_t identity;
};

struct sc_model_hold {
    struct sc_edge edge;
    uint32_t below;
    uint8_t place;
    bool is_hidden;
};

/* How a search got to an object. */
enum sc_route { SC_BY_REGISTER, SC_BY_SLOT, SC_BY_HOLD, SC_BY_ANCHOR, SC_BY_FINALIZER };
struct sc_visit {
    sc_object object;
    uint32_t parent;                /* the position of the holder's visit, or SC_NO_PARENT */
    uint32_t route : 3, index : 29; /* a register, a slot's index, or a hold */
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

struct sc_model {
    const struct sc_offer *offer;
    uint32_t now, majors;
    SC_ARRAY(struct sc_model_object) objects;
    SC_ARRAY(struct sc_edge) edges;
    SC_ARRAY(struct sc_model_hold) holds;
    uint32_t free_hold;
    sc_object registers[SC_REGISTERS];
    sc_objects running;     /* coroutines, innermost last */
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
    struct sc_search search;
};

/* A disagreement between the collector and the model. */
struct sc_fault {
    enum sc_violation kind;
    const char *rule;
    const char *what; /* completes a sentence that starts with the object */
    sc_object object;
    sc_object holder; /* with `index`, the slot that was being read; else 0 */
    uint32_t index;
    uint32_t count, subgraphs; /* of all that is overdue */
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
    return model->running.count ? model->running.items[model->running.count - 1] : 0;
}

/* The running stack's latest hold, or NULL. */
static inline const struct sc_model_hold *sc_model_top_hold(const struct sc_model *model)
{
    uint32_t top = sc_model_at(model, sc_model_stack(model))->top_hold;
    return top ? &model->holds.items[top] : NULL;
}

static inline bool sc_model_roots_stack(const struct sc_model *model, sc_object object)
{
    unsigned life = sc_model_at(model, object)->flags & (SC_IS_STARTED | SC_IS_FINISHED);
    return life == SC_IS_STARTED && sc_model_shape(model, object)->traits & SC_ROOTED_STACK;
}

static inline bool sc_model_declares(const struct sc_model *model, unsigned abilities)
{
    return model->offer->abilities & abilities;
}

/* ---- heap.c: what the program does ---- */

/* Empties the model. It must be zeroed before its first reset. */
void sc_model_reset(struct sc_model *model, const struct sc_offer *offer);
void sc_model_free(struct sc_model *model);

sc_object sc_model_new(struct sc_model *model, unsigned shape, uint32_t elements);
void sc_model_set_register(struct sc_model *model, unsigned reg, sc_object object);
void sc_model_set_slot(struct sc_model *model, sc_object holder, uint32_t index, sc_object target);
void sc_model_store(struct sc_model *model, const struct sc_store *store);

void sc_model_hold(struct sc_model *model, unsigned reg, unsigned place, bool is_hidden);
struct sc_model_hold sc_model_release(struct sc_model *model);
void sc_model_resume(struct sc_model *model, sc_object coroutine);
void sc_model_suspend(struct sc_model *model, bool is_finished);

/* The program is over: the adapter lets go of unfinished coroutines with SC_ROOTED_STACK. */
void sc_model_unroot_stacks(struct sc_model *model);

void sc_model_add_finalizer(struct sc_model *model, sc_object object, bool revives);
void sc_model_end_finalizer(struct sc_model *model, sc_object object);
void sc_model_take_revived(struct sc_model *model, sc_object object);
/* Its edges stay, for the story of a loss, but no longer count as referrers. */
void sc_model_reclaim(struct sc_model *model, sc_object object);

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

/* ---- judge.c: verdicts. Each returns false, with the fault, if the collector is wrong. ---- */

bool sc_judge_finalized(struct sc_model *model, const sc_objects *batch, struct sc_fault *fault);
bool sc_judge_reclaimed(struct sc_model *model, const sc_objects *batch, struct sc_fault *fault);
bool sc_judge_lost(struct sc_model *model, struct sc_fault *fault); /* at the last look */
/* The program loaded `found`, which may be no object's number, from a slot into a register. */
bool sc_judge_load(struct sc_model *model, sc_object holder, uint32_t index, sc_object found,
                   unsigned to, struct sc_fault *fault);
/* Counts a major, before which the model must have looked, and finds what is now overdue. */
bool sc_judge_major(struct sc_model *model, struct sc_fault *fault);

/* The majors after which garbage is overdue. */
uint32_t sc_model_patience(const struct sc_model *model);
/* Whether more majors could still reclaim or finalize something. */
bool sc_model_awaits_collection(struct sc_model *model);
/* Of the garbage that is still unreclaimed, one object for each stale word that it would take to
 * keep it all. The caller frees the items. */
sc_objects sc_model_heads_of_garbage(struct sc_model *model);
/* Whether a few stale words could explain all the garbage that is still unreclaimed. */
bool sc_model_may_be_held_by_stale_words(struct sc_model *model);
/* Whether the program's own mistakes explain the loss of these objects. */
bool sc_model_excuses(struct sc_model *model, const sc_object *objects, size_t count);

#endif
