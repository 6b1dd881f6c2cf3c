/* The engine runs each operation on the adapter and on the model, and has the model judge what the
 * adapter did. It reaches no verdict of its own. */
#pragma once

#include "base/mailbox.h"
#include "engine/threads.h"
#include "model/judge.h"
#include "trace/channel.h"

/* Where operations come from. */
struct sc_source {
    /* Adds to the journal with sc_emit(), or returns false at the end of the job. May be NULL. */
    bool (*refill)(void *state);
    /* Told why an operation cannot run. Without it, that is an error. */
    void (*abandon)(void *state, const char *reason);
    void *state;
};

/* How a hold, a coroutine or a thread is told to return. */
struct sc_return {
    int command;     /* what sc_continue() is about to return; or SC_STAY */
    int restored_to; /* where the hold that is returning put its pointer */
};
enum { SC_STAY = -100 };

/* What the engine has done in one program. */
struct sc_counts {
    bool is_skipped, has_told_doubt;
    bool was_together_cut_short; /* by another operation than `join` */
    uint32_t last_cycle_steps, collections_inside;
    uint32_t overlapped; /* operations, of another thread than the one that began the overlap */
    uint32_t fillers, objects_at_last_reuse;
    uint32_t reclaimed, moved; /* how many of its objects */
};

/* The collections that are to run inside calls. */
struct sc_inside {
    enum sc_request request;
    uint32_t points_to_pass, times;
};

/* The tier that the present call has to show that it ran in. */
struct sc_proof {
    const struct sc_offer_path *path; /* NULL if none is due */
    uint32_t reported;                /* a bit for each tier */
};

/* The objects of an adapter that polls. */
struct sc_watch {
    sc_id id;
    uintptr_t hidden_token;
};

struct sc_watches {
    SC_ARRAY(struct sc_watch) all;
    _Atomic bool is_taken;      /* by a thread that is changing `all` */
    struct sc_mailbox incoming; /* while calls overlap, until the next poll */
    size_t old_count;           /* so many of the first were old at their last poll */
    struct sc_poller poller;    /* of the last poll that passed over those */
    bool is_behind;             /* they have not been looked at since that poll */
    bool has_missed;            /* one of them may have died unseen */
};

/* A node of the spanning tree that an audit follows. */
struct sc_branch {
    sc_object object;
    uint32_t parent, index; /* the parent's position, and its slot */
    uint32_t size;          /* of its subtree */
    uint32_t largest_child; /* a position; 0 for none, since that is a root's */
};

struct sc_engine {
    struct sc_channel *channel;
    bool is_alone; /* there is no supervisor to start another worker */
    void (*exit)(struct sc_engine *engine, enum sc_worker_status status);
    struct sc_source source;

    /* Only the thread that has the turn may change what follows. */
    struct sc_adapter adapter;
    void *context;
    struct sc_offer offer;
    struct sc_model model;
    struct sc_counts counts;
    struct sc_watches watches;
    struct sc_inside inside;
    struct sc_proof proof;
    bool is_gap_due; /* by the steps of the block that is running */
    bool has_events, has_undefined_behaviour, watches_moves;
    int64_t external_base;        /* the collector's total at the start */
    SC_ARRAY(uint32_t) locations; /* by object, hashed; only while `watches_moves` */
    SC_ARRAY(struct sc_branch) tree;
    SC_ARRAY(uint32_t) positions; /* in that tree, by object */

    struct sc_return returning;
    struct sc_thread threads[SC_MAX_THREADS];
    struct sc_overlap overlap;
    struct sc_mailbox events; /* from threads that do not have the turn */
};

static inline sc_object sc_in_register(const struct sc_engine *engine, unsigned reg)
{
    return engine->model.registers[reg];
}

static inline bool sc_declared(const struct sc_engine *engine, unsigned abilities)
{
    return sc_model_declares(&engine->model, abilities);
}

typedef void sc_op_runner(struct sc_engine *engine, const struct sc_op *op);
#define OPERATION(name, runner, ...) sc_op_runner sc_run_##runner;
#include "trace/operations.h" /* NOLINT(readability-redundant-declaration) */
#undef OPERATION

/* ---- interpreter.c ---- */

/* Call it once the adapter, its context and its offer are in place. */
void sc_engine_start(struct sc_engine *engine);
/* Runs the journal, and then whatever the source adds. */
void sc_run_programs(struct sc_engine *engine, struct sc_source source);
/* The same from inside a hold or a coroutine: see sc_continue(). */
int sc_engine_continue(struct sc_engine *engine);
void sc_emit(struct sc_engine *engine, struct sc_op op);
void sc_emit_program_end(struct sc_engine *engine);
/* Between programs: leaves the rest of the job to a fresh worker, if this one has done its share.
 */
void sc_retire_if_due(struct sc_engine *engine);

/* ---- events.c: what the collector reports, and what comes of a verdict ---- */

enum sc_event { SC_WAS_RECLAIMED, SC_WAS_FINALIZED, SC_HAS_COLLECTED };
/* From any thread. The subject is an id, or an enum sc_collection. */
void sc_note_event(struct sc_engine *engine, enum sc_event event, uint32_t subject);
void sc_note_collection(struct sc_engine *engine, enum sc_collection collection);
void sc_pass_on_events(struct sc_engine *engine);
/* Ends the worker, unless the fault was an expected loss and the heap could be repaired. */
void sc_handle_fault(struct sc_engine *engine);

/* Takes what an sc_judge_ function returned. */
static inline void sc_enforce(struct sc_engine *engine, bool is_right)
{
    if (!is_right)
        sc_handle_fault(engine);
}

/* Follows every call into the adapter, once the model has the call's effect. */
static inline void sc_after_call(struct sc_engine *engine)
{
    engine->channel->progress.heartbeat++;
    if (engine->has_events || sc_has_letters(&engine->events))
        sc_pass_on_events(engine);
}

/* ---- watches.c ---- */

void sc_add_watch(struct sc_engine *engine, struct sc_watch watch);
/* `is_dead`, unless NULL, stands in for the poller's `locate`, under which no token can be 0. */
void sc_poll_watches(struct sc_engine *engine, enum sc_collection collection,
                     const struct sc_poller *poller, bool (*is_dead)(void *, uintptr_t));
/* While any watch counts as old, call this before each operation. */
void sc_catch_up_before(struct sc_engine *engine, const struct sc_op *op);

/* ---- tiers.c ---- */

void sc_review_proof(struct sc_engine *engine);

/* These two go round each call by a path. */
static inline void sc_ask_for_proof(struct sc_engine *engine, const struct sc_offer_path *path)
{
    engine->proof = (struct sc_proof){.path = path->is_tiered ? path : NULL};
}

static inline void sc_take_proof(struct sc_engine *engine)
{
    if (engine->proof.path)
        sc_review_proof(engine);
}

/* ---- blocks.c ---- */

unsigned sc_engine_gap(struct sc_engine *engine);
/* Takes the latest block a step nearer to its end, at the end of a program. */
void sc_abandon_block(struct sc_engine *engine);

/* ---- What one kind of operation needs of another ---- */

/* An object for the model, before the adapter makes it, since that call may already report it. */
sc_object sc_conceive(struct sc_engine *engine, unsigned shape, uint32_t elements, uint32_t bytes);
void sc_welcome(struct sc_engine *engine, sc_object object, unsigned reg);
bool sc_call_store(struct sc_engine *engine, const struct sc_store *store);
void sc_drop_register(struct sc_engine *engine, unsigned reg);
void sc_load_slot(struct sc_engine *engine, unsigned to, unsigned holder, uint32_t index);
void sc_load_register(struct sc_engine *engine, unsigned to, unsigned from);
void sc_reuse_and_audit(struct sc_engine *engine);
enum sc_collection sc_call_collect(struct sc_engine *engine, enum sc_request request);
void sc_reach_collection_point(struct sc_engine *engine);
bool sc_is_old(struct sc_engine *engine, unsigned reg);
sc_id sc_take_next_revived(struct sc_engine *engine, unsigned to);
void sc_count_bytes(struct sc_engine *engine, uint64_t bytes);
void sc_handle_refusal(struct sc_engine *engine, uint64_t slots, uint64_t payload_bytes);
void sc_see_hidden_losses(struct sc_model *model);
void sc_check_pins(struct sc_engine *engine, unsigned reg);
void sc_unpin_all(struct sc_engine *engine);
void sc_unwind(struct sc_engine *engine);
void sc_end_program(struct sc_engine *engine);
void sc_begin_program(struct sc_engine *engine);
void sc_tally_program(struct sc_engine *engine);

/* ---- narration.c and drawing.c ---- */

void sc_narrate_op(const struct sc_engine *engine, const struct sc_op *op);
void sc_narrate_result(struct sc_engine *engine, const struct sc_op *op);
void sc_narrate_end_of_overlap(const struct sc_engine *engine);
void sc_narrate_events(const struct sc_engine *engine);
void sc_narrate_expected_loss(const struct sc_engine *engine);
void sc_draw_heap(struct sc_model *model, const char *path);
