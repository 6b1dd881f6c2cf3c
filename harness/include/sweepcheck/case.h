/* The case interface: how to tell the story of one hazard.
 *
 * A case only acts. The harness keeps its own model of what is reachable and judges every call, so
 * a case needs no assertions. When a case ends, all that is reachable is read back, everything is
 * dropped, and the garbage must die.
 *
 * Each sc_each_ call is a choice. The case runs once for every combination (a *variant*), or for a
 * reproducible sample of them. A call that the collector cannot do, or a choice with nothing to
 * choose from, leaves that variant out; with no variant left, the case is skipped. A variant can
 * end inside any call, so a case owns no resources. */
#ifndef SWEEPCHECK_CASE_H
#define SWEEPCHECK_CASE_H

#include "sweepcheck/adapter.h"

#ifdef __cplusplus
extern "C" {
#endif

struct sc_mutator;

/* A root register. A case has 32 at a time; sc_drop gives one back. */
struct sc_root {
    unsigned reg;
};

/* What follows from the calls that an adapter supplies. These mix with enum sc_declaration. */
enum sc_capability {
    SC_FIXED_LIMIT = 1 << 15, /* a setting has a heap limit; a case that needs it runs there */
    SC_HOLDS = 1 << 16,
    SC_HIDDEN_HOLDS = 1 << 17,
    SC_COROUTINES = 1 << 18,
    SC_BARE_BARRIERS = 1 << 19,
    SC_VERIFIER = 1 << 20,
    SC_FINALIZERS = 1 << 21,
    SC_BUFFERS = 1 << 22,
    SC_BUFFER_TOTAL = 1 << 23,
    SC_IDENTITY = 1 << 24,
    SC_AUTOMATIC = 1 << 25,
    SC_MODES = 1 << 26,
    SC_HEAP_LIMIT = 1 << 27,
    SC_ALLOCATION_FAILURE = 1 << 28,
    SC_LOCATIONS = 1 << 29,
    SC_THREADS = 1 << 30,
};

/* What follows from a shape's slots and paths. These mix with enum sc_shape_flag. */
enum sc_trait {
    SC_HOLDER = 1 << 16,   /* has a strong slot that some barriered path writes */
    SC_SEQUENCE = 1 << 17, /* can have three strong elements, each set and cleared at will */
    SC_WEAK_HOLDER = 1 << 18,
    SC_EPHEMERON = 1 << 19,
    SC_RAW_HOLDER = 1 << 20,         /* has a path with SC_NO_BARRIER */
    SC_PROTECTED = 1 << 21,          /* is not SC_UNPROTECTED */
    SC_LARGE = 1 << 22,              /* an SC_SEQUENCE that can have SC_LARGE_ELEMENTS */
    SC_SETTABLE_EPHEMERON = 1 << 23, /* can be paired after its birth */
};
enum { SC_LARGE_ELEMENTS = 20000 };

/* The budget of a case that is worth nothing unless all of its variants run. */
enum { SC_EVERY_VARIANT = 1 << 20 };

struct sc_case {
    const char *identifier, *file;
    void (*run)(struct sc_mutator *m);
    const char *summary;
    const char *rule;
    unsigned needs;  /* declarations and capabilities */
    unsigned budget; /* variants run before the rest are left to --thorough; 0 for the default */
    bool is_control; /* runs only on behalf of other cases; see docs/rules.md */
    bool is_random;  /* it calls sc_play_random_program, and goes round known failures */
};

/* Defines the case FAMILY/NAME, where FAMILY is the file's folder and NAME is the identifier with
 * hyphens for underscores. The body receives `m`. */
#define SC_CASE(identifier_, ...)                                                                  \
    static void identifier_(struct sc_mutator *m);                                                 \
    __attribute__((constructor)) static void sc_register_##identifier_(void)                       \
    {                                                                                              \
        static const struct sc_case definition = {                                                 \
            .identifier = #identifier_, .file = __FILE__, .run = identifier_, __VA_ARGS__};        \
        sc_register_case(&definition);                                                             \
    }                                                                                              \
    static void identifier_(struct sc_mutator *m)

void sc_register_case(const struct sc_case *definition);

/* ---- Choices ---- */

uint32_t sc_each_between(struct sc_mutator *m, uint32_t low, uint32_t high);
bool sc_each_flag(struct sc_mutator *m);
uint32_t sc_each_listed(struct sc_mutator *m, const uint32_t *values, size_t count);
#define sc_each_of(m, ...)                                                                         \
    __extension__({                                                                                \
        const uint32_t sc_values[] = {__VA_ARGS__};                                                \
        sc_each_listed(m, sc_values, sizeof sc_values / sizeof *sc_values);                        \
    })

/* Shapes with all the given traits and flags. SC_UNREGISTERED_STACK comes only when asked for. */
unsigned sc_each_shape(struct sc_mutator *m); /* SC_HOLDER */
unsigned sc_each_shape_with(struct sc_mutator *m, unsigned traits);
unsigned sc_first_shape_with(struct sc_mutator *m, unsigned traits);

/* The first and last element and the named slots, as far as they have that strength. */
int32_t sc_each_slot(struct sc_mutator *m, struct sc_root holder);
int32_t sc_each_weak_slot(struct sc_mutator *m, struct sc_root holder);
/* The first of those, which is no choice. */
int32_t sc_first_slot(struct sc_mutator *m, struct sc_root holder);
int32_t sc_first_weak_slot(struct sc_mutator *m, struct sc_root holder);

/* ---- Variants ---- */

bool sc_offers(struct sc_mutator *m, unsigned needs);
bool sc_has_phases(struct sc_mutator *m); /* steps stop only at the collector's named phases */
bool sc_do_minors_report(struct sc_mutator *m); /* what they reclaim */
bool sc_is_thorough(
    struct sc_mutator *m); /* every variant will run, so costly choices are welcome */
/* Each of these ends the variant: it does not apply, or its hazard did not arise. */
__attribute__((noreturn)) void sc_skip(struct sc_mutator *m, const char *reason);
__attribute__((noreturn)) void sc_inconclusive(struct sc_mutator *m, const char *reason);

/* ---- Objects ---- */

struct sc_root sc_new(struct sc_mutator *m, unsigned shape); /* three elements, if it can */
struct sc_root sc_new_sized(struct sc_mutator *m, unsigned shape, uint32_t elements);
struct sc_root sc_new_leaf(struct sc_mutator *m); /* the first shape, at its smallest */
struct sc_root sc_new_node(struct sc_mutator *m); /* the first shape, with slots 0 and 1 */
struct sc_root sc_new_bytes(struct sc_mutator *m, uint32_t bytes);
/* The first shape that the slot accepts. */
struct sc_root sc_new_child(struct sc_mutator *m, struct sc_root holder, int32_t slot);
/* Allocates and drops `count` objects. */
void sc_make_garbage(struct sc_mutator *m, uint32_t count, unsigned shape, uint32_t elements,
                     uint32_t bytes);

struct sc_root sc_alias(struct sc_mutator *m, struct sc_root root);
struct sc_root sc_load(struct sc_mutator *m, struct sc_root holder, int32_t slot);
void sc_drop(struct sc_mutator *m, struct sc_root root);
/* True after a weak slot read empty or an allocation failed. Calls on it then do nothing. */
bool sc_is_empty(struct sc_mutator *m, struct sc_root root);
uint32_t sc_size(struct sc_mutator *m, struct sc_root holder);
uint32_t sc_max_size(struct sc_mutator *m, unsigned shape);
struct sc_root sc_nothing(void); /* always empty: a value to store */

/* ---- Stores ---- */

/* By the first path that can. */
void sc_store(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value);
void sc_clear(struct sc_mutator *m, struct sc_root holder, int32_t slot);

/* By each barriered path that can put the value into the holder at about that slot, or take what
 * is there out. Bulk paths go through a temporary source. Returns where the value landed. */
int32_t sc_store_each_way(struct sc_mutator *m, struct sc_root holder, int32_t slot,
                          struct sc_root value);
void sc_clear_each_way(struct sc_mutator *m, struct sc_root holder, int32_t slot);

/* By each path that has that effect. A variant keeps to the one that it chose, while it can. */
void sc_append(struct sc_mutator *m, struct sc_root holder, struct sc_root value);
void sc_insert(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value);
void sc_remove(struct sc_mutator *m, struct sc_root holder, int32_t slot);
void sc_fill(struct sc_mutator *m, struct sc_root holder, int32_t slot, uint32_t count,
             struct sc_root value);
void sc_copy(struct sc_mutator *m, struct sc_root holder, int32_t slot, uint32_t count,
             struct sc_root source, uint32_t from);
void sc_concat(struct sc_mutator *m, struct sc_root holder, struct sc_root source);
void sc_replace(struct sc_mutator *m, struct sc_root holder, struct sc_root source);
void sc_resize(struct sc_mutator *m, struct sc_root holder, uint32_t elements);
/* Returns the key's slot. The value's is one less. Unless the shape is an SC_SETTABLE_EPHEMERON,
 * the root then has a new ephemeron. */
int32_t sc_pair(struct sc_mutator *m, struct sc_root ephemeron, struct sc_root key,
                struct sc_root value);

/* The program's own mistakes: a store without its barrier, and a barrier without its store. Where
 * a barrier is needed, the case passes only if some variant shows a loss, or the verifier objects.
 * Where none is, nothing may be lost. */
void sc_store_raw(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value);
/* By a load path without its barrier, if the slot has one; else as sc_load does. */
struct sc_root sc_load_raw(struct sc_mutator *m, struct sc_root holder, int32_t slot);
void sc_announce(struct sc_mutator *m, struct sc_root holder, int32_t slot, struct sc_root value);
void sc_unprotect(struct sc_mutator *m, struct sc_root object);
void sc_start_verifying(struct sc_mutator *m);
void sc_verify(struct sc_mutator *m);

/* ---- Compiled code ---- */

/* One path or block in one tier, and a holder that it works on. */
struct sc_way {
    unsigned path, shape;
    uint32_t elements; /* a few, which suit it */
    int32_t slot;      /* for a block, the last that it sets */
    uint32_t gaps;
    bool is_raw, is_weak, allocates;
};

/* Each store path that has a tier, each load path, and each block. The choices include one without
 * its barrier, if there is one, so that the case has a control of its own. */
struct sc_way sc_each_tiered_store(struct sc_mutator *m);
struct sc_way sc_each_load_path(struct sc_mutator *m);
struct sc_way sc_each_block(struct sc_mutator *m);

/* Puts the value in at about the way's slot, or for sc_nothing() takes out what is there. Returns
 * false, and does nothing, if the path cannot. */
bool sc_store_by(struct sc_mutator *m, struct sc_way way, struct sc_root holder,
                 struct sc_root value);
struct sc_root sc_load_by(struct sc_mutator *m, struct sc_way way, struct sc_root holder);

/* Runs a block to its first gap, where the calls that follow run. Give it a holder unless it
 * allocates one. The root that it returns gets the holder when the block ends. */
struct sc_root sc_enter_block(struct sc_mutator *m, struct sc_way way, struct sc_root holder,
                              struct sc_root value);
bool sc_is_in_gap(struct sc_mutator *m);
void sc_proceed(struct sc_mutator *m, struct sc_way way, struct sc_root value); /* to the next */

/* ---- Collections and ages ---- */

/* A minor that runs as a major makes the variant inconclusive. */
void sc_collect_minor(struct sc_mutator *m, uint32_t times);
void sc_collect_major(struct sc_mutator *m, uint32_t times);
/* Each kind of collection on offer: one or two minors, a major, a stepped cycle, a compaction. */
void sc_collect_each_way(struct sc_mutator *m);
void sc_compact(struct sc_mutator *m);
/* The same in the middle of the calls that follow, where the runtime itself could collect: at each
 * one of the first such points, or at all of them. The second call ends that, and leaves the
 * variant out if the point never came. */
void sc_collect_inside_each_way(struct sc_mutator *m);
void sc_stop_collecting_inside(struct sc_mutator *m);
/* Majors and finalizers, until all garbage is due to be gone. */
void sc_settle(struct sc_mutator *m);

/* Collects until the object is old; without generations, once. */
void sc_make_old(struct sc_mutator *m, struct sc_root object);
/* Each number of minors, from none to one more than promotion takes. Returns it. */
uint32_t sc_age_each_way(struct sc_mutator *m);
uint32_t sc_minors_to_promote(struct sc_mutator *m);
/* The variant is inconclusive if the object is old. */
void sc_expect_young(struct sc_mutator *m, struct sc_root object);

void sc_step(struct sc_mutator *m, uint32_t times);
/* Steps until the cycle ends; with none under way, through a whole one. */
void sc_finish_cycle(struct sc_mutator *m);
/* How many steps stop inside the next cycle, and each number up to that. It takes a whole cycle to
 * measure, unless there are phases. In that case it makes everything old instead, since such a
 * marker may take all young objects for roots. */
uint32_t sc_steps_inside_cycle(struct sc_mutator *m);
uint32_t sc_each_step_count(struct sc_mutator *m);
enum sc_collection sc_last_collection(struct sc_mutator *m);

/* ---- Stacks ---- */

/* The calls that follow run on the coroutine, until it yields or returns. */
void sc_resume(struct sc_mutator *m, struct sc_root coroutine);
void sc_yield(struct sc_mutator *m);
void sc_return(struct sc_mutator *m);

/* Moves the object out of its register to the running stack: to the first place, or to each. The
 * latter also runs a control that hides the pointer, and the case passes only if some control of
 * each place lost its object. sc_release takes back the running stack's latest hold. */
void sc_hold(struct sc_mutator *m, struct sc_root object);
void sc_hold_each_way(struct sc_mutator *m, struct sc_root object);
struct sc_root sc_release(struct sc_mutator *m);

/* ---- Threads ---- */

/* Threads are numbered from 0, which the case starts on, and share the roots. They take turns: the
 * calls that follow run on the thread that was last started or switched to, while the others wait.
 */
enum sc_wait { SC_BLOCKED, SC_POLLING };
void sc_start_thread(struct sc_mutator *m, unsigned thread, enum sc_wait way);
void sc_switch_thread(struct sc_mutator *m, unsigned thread, enum sc_wait way);
void sc_end_thread(struct sc_mutator *m); /* the running one; thread 0 goes on */
/* The program's own mistake: a thread that the collector is not told of. It can only hold. */
void sc_start_unregistered_thread(struct sc_mutator *m, unsigned thread);

/* Stops the next store, allocation or load after each of its first 1,024 instructions. The calls
 * after that one run on the given thread, while the first stands still. */
void sc_preempt_each_way(struct sc_mutator *m, unsigned thread);
/* The calls that follow run at once, each on the thread that sc_switch_thread last named. */
void sc_begin_together(struct sc_mutator *m);
/* Ends either kind of overlap, and leaves the variant out if nothing overlapped. It is also ended
 * by any call that is not a store, an allocation, a load, a drop or a collection, or that uses a
 * root, slot or holder which another thread writes in it. */
void sc_join(struct sc_mutator *m);

/* ---- Pins ---- */

/* A pin is a root whose object must not move. Its number is below SC_PINS. */
void sc_pin(struct sc_mutator *m, struct sc_root object, uint32_t pin);
struct sc_root sc_unpin(struct sc_mutator *m, uint32_t pin);

/* ---- Finalizers ---- */

void sc_add_finalizer(struct sc_mutator *m, struct sc_root object);
void sc_add_reviving_finalizer(struct sc_mutator *m, struct sc_root object);
void sc_run_finalizers(struct sc_mutator *m);
struct sc_root sc_take_revived(struct sc_mutator *m); /* empty if there is none */

/* ---- Memory ---- */

/* Replaces the owner's buffer. Reporting under half of it is the program's own mistake. */
void sc_attach(struct sc_mutator *m, struct sc_root owner, uint32_t bytes, uint32_t reported);
void sc_check_buffer_total(struct sc_mutator *m);

/* Both checks cover the time since automatic collection was turned on, in which the case must make
 * SC_JUDGED_GARBAGE bytes of payloads and buffers into garbage. RSS may grow by a quarter of that
 * garbage: at its peak, if at most a sixteenth was live at once; and now. */
enum { SC_JUDGED_GARBAGE = 512 << 20 };
void sc_set_automatic(struct sc_mutator *m, bool on);
void sc_check_peak_memory(struct sc_mutator *m);
void sc_check_memory_returned(struct sc_mutator *m);

/* Settles, and compares memory outside the heap with the call before. Returns whether it has
 * levelled off. Repeat one life cycle between calls, twice as often each time, and settle every few
 * hundred objects; steady growth in seven rounds in a row is a violation. */
bool sc_check_growth(struct sc_mutator *m);

void sc_limit_heap(struct sc_mutator *m, uint32_t bytes); /* 0 lifts the limit */
uint32_t sc_heap_limit(struct sc_mutator *m);
void sc_fail_allocation(struct sc_mutator *m, uint32_t nth);

/* ---- Evidence that a hazard arose ---- */

/* Of this variant's objects: how many have been reported reclaimed; how often a load found that one
 * had moved, which is watched in a case that needs SC_MOVING or SC_COMPACTION. */
uint32_t sc_count_reclaimed(struct sc_mutator *m);
uint32_t sc_count_moves(struct sc_mutator *m);
/* The variant is inconclusive unless RSS levels off while majors, or minors, collect garbage. */
void sc_check_reuse(struct sc_mutator *m);
void sc_check_minor_reuse(struct sc_mutator *m);

/* ---- The rest ---- */

void sc_change_mode(struct sc_mutator *m); /* to each other mode */
void sc_check_identity(struct sc_mutator *m, struct sc_root object);
void sc_audit(struct sc_mutator *m); /* reads back all that the registers strongly reach */
/* The whole variant is the random program with that number, as `fuzz` makes them. Unless `work` is
 * 0, it has large counts of things, each of which takes about so many operations. */
__attribute__((noreturn)) void sc_play_random_program(struct sc_mutator *m, uint32_t number,
                                                      uint32_t work);
/* One line of a trace. Do not mix it with the calls that take an sc_root. A name that the collector
 * lacks leaves the variant out, and any other mistake is an error. */
void sc_perform(struct sc_mutator *m, const char *operation);

/* Each call notes its line, so that a report can point at it. */
struct sc_mutator *sc_at(struct sc_mutator *m, const char *file, unsigned line);
#ifndef SC_IMPLEMENTING_CASE_H
#define SC_HERE(call, m, ...) call(sc_at(m, __FILE__, __LINE__), ##__VA_ARGS__)
#define sc_new(...) SC_HERE(sc_new, __VA_ARGS__)
#define sc_new_sized(...) SC_HERE(sc_new_sized, __VA_ARGS__)
#define sc_new_leaf(...) SC_HERE(sc_new_leaf, __VA_ARGS__)
#define sc_new_node(...) SC_HERE(sc_new_node, __VA_ARGS__)
#define sc_new_bytes(...) SC_HERE(sc_new_bytes, __VA_ARGS__)
#define sc_new_child(...) SC_HERE(sc_new_child, __VA_ARGS__)
#define sc_make_garbage(...) SC_HERE(sc_make_garbage, __VA_ARGS__)
#define sc_alias(...) SC_HERE(sc_alias, __VA_ARGS__)
#define sc_load(...) SC_HERE(sc_load, __VA_ARGS__)
#define sc_drop(...) SC_HERE(sc_drop, __VA_ARGS__)
#define sc_store(...) SC_HERE(sc_store, __VA_ARGS__)
#define sc_clear(...) SC_HERE(sc_clear, __VA_ARGS__)
#define sc_store_each_way(...) SC_HERE(sc_store_each_way, __VA_ARGS__)
#define sc_clear_each_way(...) SC_HERE(sc_clear_each_way, __VA_ARGS__)
#define sc_append(...) SC_HERE(sc_append, __VA_ARGS__)
#define sc_insert(...) SC_HERE(sc_insert, __VA_ARGS__)
#define sc_remove(...) SC_HERE(sc_remove, __VA_ARGS__)
#define sc_fill(...) SC_HERE(sc_fill, __VA_ARGS__)
#define sc_copy(...) SC_HERE(sc_copy, __VA_ARGS__)
#define sc_concat(...) SC_HERE(sc_concat, __VA_ARGS__)
#define sc_replace(...) SC_HERE(sc_replace, __VA_ARGS__)
#define sc_resize(...) SC_HERE(sc_resize, __VA_ARGS__)
#define sc_pair(...) SC_HERE(sc_pair, __VA_ARGS__)
#define sc_store_raw(...) SC_HERE(sc_store_raw, __VA_ARGS__)
#define sc_load_raw(...) SC_HERE(sc_load_raw, __VA_ARGS__)
#define sc_store_by(...) SC_HERE(sc_store_by, __VA_ARGS__)
#define sc_load_by(...) SC_HERE(sc_load_by, __VA_ARGS__)
#define sc_enter_block(...) SC_HERE(sc_enter_block, __VA_ARGS__)
#define sc_proceed(...) SC_HERE(sc_proceed, __VA_ARGS__)
#define sc_steps_inside_cycle(...) SC_HERE(sc_steps_inside_cycle, __VA_ARGS__)
#define sc_announce(...) SC_HERE(sc_announce, __VA_ARGS__)
#define sc_unprotect(...) SC_HERE(sc_unprotect, __VA_ARGS__)
#define sc_start_verifying(...) SC_HERE(sc_start_verifying, __VA_ARGS__)
#define sc_verify(...) SC_HERE(sc_verify, __VA_ARGS__)
#define sc_collect_minor(...) SC_HERE(sc_collect_minor, __VA_ARGS__)
#define sc_collect_major(...) SC_HERE(sc_collect_major, __VA_ARGS__)
#define sc_collect_each_way(...) SC_HERE(sc_collect_each_way, __VA_ARGS__)
#define sc_collect_inside_each_way(...) SC_HERE(sc_collect_inside_each_way, __VA_ARGS__)
#define sc_stop_collecting_inside(...) SC_HERE(sc_stop_collecting_inside, __VA_ARGS__)
#define sc_compact(...) SC_HERE(sc_compact, __VA_ARGS__)
#define sc_settle(...) SC_HERE(sc_settle, __VA_ARGS__)
#define sc_make_old(...) SC_HERE(sc_make_old, __VA_ARGS__)
#define sc_age_each_way(...) SC_HERE(sc_age_each_way, __VA_ARGS__)
#define sc_expect_young(...) SC_HERE(sc_expect_young, __VA_ARGS__)
#define sc_step(...) SC_HERE(sc_step, __VA_ARGS__)
#define sc_finish_cycle(...) SC_HERE(sc_finish_cycle, __VA_ARGS__)
#define sc_each_step_count(...) SC_HERE(sc_each_step_count, __VA_ARGS__)
#define sc_resume(...) SC_HERE(sc_resume, __VA_ARGS__)
#define sc_yield(...) SC_HERE(sc_yield, __VA_ARGS__)
#define sc_return(...) SC_HERE(sc_return, __VA_ARGS__)
#define sc_hold(...) SC_HERE(sc_hold, __VA_ARGS__)
#define sc_hold_each_way(...) SC_HERE(sc_hold_each_way, __VA_ARGS__)
#define sc_release(...) SC_HERE(sc_release, __VA_ARGS__)
#define sc_start_thread(...) SC_HERE(sc_start_thread, __VA_ARGS__)
#define sc_switch_thread(...) SC_HERE(sc_switch_thread, __VA_ARGS__)
#define sc_end_thread(...) SC_HERE(sc_end_thread, __VA_ARGS__)
#define sc_start_unregistered_thread(...) SC_HERE(sc_start_unregistered_thread, __VA_ARGS__)
#define sc_preempt_each_way(...) SC_HERE(sc_preempt_each_way, __VA_ARGS__)
#define sc_begin_together(...) SC_HERE(sc_begin_together, __VA_ARGS__)
#define sc_join(...) SC_HERE(sc_join, __VA_ARGS__)
#define sc_pin(...) SC_HERE(sc_pin, __VA_ARGS__)
#define sc_unpin(...) SC_HERE(sc_unpin, __VA_ARGS__)
#define sc_add_finalizer(...) SC_HERE(sc_add_finalizer, __VA_ARGS__)
#define sc_add_reviving_finalizer(...) SC_HERE(sc_add_reviving_finalizer, __VA_ARGS__)
#define sc_run_finalizers(...) SC_HERE(sc_run_finalizers, __VA_ARGS__)
#define sc_take_revived(...) SC_HERE(sc_take_revived, __VA_ARGS__)
#define sc_attach(...) SC_HERE(sc_attach, __VA_ARGS__)
#define sc_check_buffer_total(...) SC_HERE(sc_check_buffer_total, __VA_ARGS__)
#define sc_set_automatic(...) SC_HERE(sc_set_automatic, __VA_ARGS__)
#define sc_check_peak_memory(...) SC_HERE(sc_check_peak_memory, __VA_ARGS__)
#define sc_check_memory_returned(...) SC_HERE(sc_check_memory_returned, __VA_ARGS__)
#define sc_check_growth(...) SC_HERE(sc_check_growth, __VA_ARGS__)
#define sc_check_reuse(...) SC_HERE(sc_check_reuse, __VA_ARGS__)
#define sc_check_minor_reuse(...) SC_HERE(sc_check_minor_reuse, __VA_ARGS__)
#define sc_limit_heap(...) SC_HERE(sc_limit_heap, __VA_ARGS__)
#define sc_fail_allocation(...) SC_HERE(sc_fail_allocation, __VA_ARGS__)
#define sc_change_mode(...) SC_HERE(sc_change_mode, __VA_ARGS__)
#define sc_check_identity(...) SC_HERE(sc_check_identity, __VA_ARGS__)
#define sc_audit(...) SC_HERE(sc_audit, __VA_ARGS__)
#define sc_perform(...) SC_HERE(sc_perform, __VA_ARGS__)
#endif

#ifdef __cplusplus
}
#endif
#endif
