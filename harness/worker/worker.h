/* The worker: it runs each operation on the adapter and on the model, and has the two compared. */
#ifndef SC_WORKER_H
#define SC_WORKER_H

#include "common/channel.h"
#include "model/model.h"

/* The id of objects that the harness allocates only to reuse freed memory. */
enum { SC_FILLER_ID = (1 << 30) - 1 };

/* A raw store that a verifier is bound to flag, until something could have hidden it. */
struct sc_unannounced {
    sc_object holder, child;
    uint32_t index, made_at;
};

/* Since automatic collection was turned on. */
struct sc_memory_window {
    bool is_open;
    sc_object first_object;
    uint64_t start_rss, peak_rss;
    uint64_t made_bytes, buffer_bytes, unreported_bytes, made_at_last_sample, peak_live_bytes;
    uint64_t made_at_last_search, live_at_last_search, searched_objects;
};

/* What each reset clears. */
struct sc_program {
    uint32_t declares; /* the abilities, as the present mode has them */
    uint32_t mode;
    uint32_t allocated[SC_MAX_SHAPES];
    uint32_t heap_limit;
    bool is_verifying, is_failure_injected;
    /* The collector chose an outcome, such as an empty weak slot, that later operations may not
     * expect. Those that no longer apply are then passed over. */
    bool has_diverged;
    bool is_skipped, is_inconclusive;
    uint32_t controls_run, controls_seen;
    enum sc_collection last_collection;
    uint32_t last_cycle_steps;
    uint32_t fillers, objects_at_last_reuse;
    uint32_t stored_at, collected_at;
    uint32_t objects_at_collection;
    uint32_t reclaimed, moved; /* how many of its objects */
    struct sc_unannounced unannounced;
    struct sc_memory_window window;
};

struct sc_worker {
    struct sc_channel *channel;
    struct sc_adapter adapter;
    void *context;
    struct sc_offer offer;
    struct sc_model model;
    struct sc_program program;
    sc_id id_base; /* an object's id, less its number in this program */
    sc_objects reclaimed, finalized;
    sc_objects announced; /* holders given a bare barrier since the last collection */
    bool has_events, has_undefined_behaviour, is_collecting, is_ending, is_alone, has_reused_ids;
    sc_id strange_id;                    /* reported, but never given out */
    enum sc_collection collection;       /* the latest to run in this operation */
    SC_ARRAY(uint32_t) collection_times; /* of this program's finished collections */
    int64_t external_base,
        external_leftover; /* the collector's total at start; earlier programs' */
    sc_objects leftovers;  /* the ids of earlier programs' garbage that stale words have kept */
    SC_ARRAY(uint32_t) locations; /* by object, hashed; only while `watches_moves` */
    bool watches_moves, has_run_major, has_minor_reclaimed;
    uint32_t barren_minors; /* in a row, that left new garbage and reclaimed nothing */
    /* Adds to the journal, or returns false at the end of the job. */
    bool (*refill)(void);
};

/* Events have no context argument, so there is one worker to a process. */
extern struct sc_worker sc_worker;

static inline sc_id sc_id_of(sc_object object)
{
    return object ? sc_worker.id_base + object : 0;
}

/* A number that no object has, if the id is not one of this program's. */
static inline sc_object sc_object_of(sc_id id)
{
    if (id > sc_worker.id_base && id - sc_worker.id_base < sc_worker.model.objects.count)
        return id - sc_worker.id_base;
    return id ? UINT32_MAX : 0;
}

static inline sc_object sc_in_register(unsigned reg)
{
    return sc_worker.model.registers[reg];
}

static inline bool sc_declared(unsigned abilities)
{
    return (sc_worker.program.declares & abilities) == abilities;
}

static inline struct sc_choice_tree *sc_choices(void)
{
    return sc_channel_choices(sc_worker.channel, sc_worker.channel->job.capacity);
}

/* The operation that ran at a time of the model's. */
static inline const struct sc_op *sc_op_at(uint32_t time)
{
    return &sc_worker.channel->journal[time - 1];
}

/* main.c, options.c, declaration.c */
__attribute__((noreturn)) void sc_exit_worker(enum sc_worker_status status);
void sc_reject_unknown_options(void);
void sc_read_declaration(const struct sc_adapter *adapter);

/* backtrace.c */
void sc_offer_backtraces(void);

/* sanitizers.c */
void sc_count_leaks(bool on);
void sc_check_leaks(void);

/* alone.c: a worker started by hand, with no supervisor */
void sc_parse_command_line(int argc, char **argv);
void sc_run_alone(void);
int sc_report_alone(void);

/* interpreter.c */
void sc_emit(struct sc_op op);
void sc_emit_program_end(void);
/* Between programs: leaves the rest of the job to a fresh worker, if this one has done its share.
 */
void sc_retire_if_due(void);
void sc_run_programs(bool (*refill)(void));

/* validity.c: why an operation cannot run now, or NULL */
const char *sc_op_problem(const struct sc_op *op);
extern const char sc_empty_register[], sc_not_offered[]; /* two of those reasons */

/* objects.c */
void sc_run_garbage(const struct sc_op *op);
bool sc_allocate(unsigned to, unsigned shape, uint32_t elements, uint32_t bytes);
void sc_drop_register(unsigned reg);
void sc_load_slot(unsigned to, unsigned holder, uint32_t index);
void sc_run_load(const struct sc_op *op);
void sc_load_register(unsigned to, unsigned from);
void sc_run_store(const struct sc_op *op);
struct sc_store sc_store_of(const struct sc_op *op);
void sc_run_identity(const struct sc_op *op);
void sc_run_finalizer(unsigned reg, bool revives);
sc_id sc_run_take_revived(unsigned to);

/* collections.c */
uint32_t sc_collections_survived(sc_object object, uint32_t before_time);
void sc_note_collection(enum sc_collection collection);
void sc_run_collections(enum sc_request request, uint32_t times);
void sc_run_finish_cycle(void);
void sc_run_check_reuse(enum sc_request request);
void sc_run_settle(void);
void sc_run_due_finalizers(void);
void sc_run_mode(unsigned mode);
void sc_run_make_old(unsigned reg);
void sc_run_expect_young(unsigned reg);
bool sc_is_old(unsigned reg);

/* barriers.c: stores without barriers, barriers without stores, and verifiers */
void sc_note_store(const struct sc_store *store); /* before the model has it */
void sc_run_announce(const struct sc_op *op);
void sc_run_unprotect(unsigned reg);
void sc_run_verifying(bool on);
void sc_run_verify(void);

/* stacks.c */
void sc_run_hold(const struct sc_op *op);
void sc_run_resume(unsigned reg);
/* These give what sc_continue returns, or SC_STAY if it goes on. */
enum { SC_STAY = -100 };
int sc_run_release(unsigned to);
int sc_run_suspend(bool is_finished);
int sc_unwind(void);
void sc_see_hidden_losses(void);

/* leftovers.c */
void sc_keep_leftovers(void);
void sc_forget_leftover(sc_id id);

/* programs.c: the end of a program, and what it adds to the tally */
void sc_run_reset(void);
void sc_tally_program(void);
void sc_set_inconclusive(const char *reason);

/* audit.c */
void sc_audit_heap(void);
void sc_reuse_and_audit(void);

/* events.c */
void sc_judge_events(void);
/* Follows every call into the adapter, once the model has the call's effect. */
static inline void sc_after_call(void)
{
    sc_worker.channel->progress.heartbeat++;
    if (sc_worker.has_events)
        sc_judge_events();
}

/* losses.c: the program's own mistakes */
void sc_break_obligation(enum sc_control control);
void sc_see_control(unsigned control);
/* Returns only if the fault was an expected loss, and the heap could be repaired. */
void sc_handle_fault(const struct sc_fault *fault);

/* memory.c */
uint64_t sc_peak_rss(void);
uint64_t sc_present_rss(void);
uint64_t sc_harness_bytes(void);
void sc_run_automatic(bool on);
void sc_run_attach(const struct sc_op *op);
uint64_t sc_bytes_of(sc_object object);
void sc_count_bytes(uint64_t bytes);
void sc_check_memory(bool at_peak);
void sc_check_external_total(void);
void sc_check_allocation_failure(uint64_t slots, uint64_t payload_bytes);
void sc_close_external_accounts(void);

/* story.c, drawing.c */
__attribute__((noreturn)) void sc_report_fault(const struct sc_fault *fault);
__attribute__((noreturn))
SC_PRINTF(3) void sc_report(enum sc_violation kind, const char *rule, const char *format, ...);
SC_PRINTF(2) void sc_tell(const char *label, const char *format, ...);
struct sc_phrase {
    char text[200];
};
struct sc_phrase sc_describe_age(sc_object object, uint32_t time);
void sc_draw_heap(sc_object culprit);

/* narration.c */
void sc_narrate_op(const struct sc_op *op);
void sc_narrate_result(const struct sc_op *op);
void sc_narrate_objects(const char *verb, const sc_objects *objects);
const char *sc_collection_name(enum sc_collection collection);

#endif
