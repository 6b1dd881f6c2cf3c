/* refgc: a non-moving, generational, incremental mark-and-sweep collector.
 *
 * Objects have no header, never move, start zeroed and are aligned to 8 bytes (to 16 when their
 * size is a multiple of 16). A heap belongs to the thread that created it, until others attach.
 *
 * A *slot* is a word that the collector reads as a reference. It may hold the address of an
 * object's first byte, or an *immediate*, which is ignored: NULL, a word with any of its low three
 * bits set (a tagged integer), or an address outside the heap.
 *
 * A *collection point* is a call during which a collection may run: one that allocates, collects or
 * steps, and also refgc_run_finalizers and refgc_stack_switch, which run the embedder's own code.
 * Whatever is needed after one must be reachable from a root during it.
 *
 * A call that breaks its contract in a way that refgc can see prints the mistake and aborts. A
 * debug build of the library sees more, since it checks the heap's invariants. */
#ifndef REFGC_REFGC_H
#define REFGC_REFGC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One thread's handle on a heap. */
struct refgc_heap;

/* ---- Heaps ---------------------------------------------------------------------------------- */

enum refgc_verify_mode {
    REFGC_VERIFY_OFF,
    REFGC_VERIFY_ON,
    REFGC_VERIFY_STRICT, /* initializing stores must be announced too */
};

struct refgc_options {
    bool automatic;          /* allocation and external bytes bring collections; default on */
    bool generational;       /* off: every minor, even one asked for, runs as a major; default on */
    bool incremental;        /* automatic majors run in steps; default off */
    bool scan_stacks;        /* stacks and registers are conservative roots; default on */
    bool run_finalizers;     /* collection points call refgc_run_finalizers; default on */
    bool check_invariants;   /* abort if one is broken; only a debug build can, and has it on */
    bool check_every_pause;  /* those checks walk the heap however slow that is; default off */
    unsigned promotion_age;  /* collections survived before an object is old: 1 to 3; default 2.
                              * An automatic one promotes at once if much survived the last minor,
                              * or under a pause goal. */
    unsigned pause_goal_us;  /* not 0: incremental, with steps and minors sized to about this */
    size_t heap_limit_bytes; /* not 0: stats.heap_bytes, in pages of 4 KiB, stops growing here */
    enum refgc_verify_mode verify;

    /* Only refgc_create acts on these. */
    size_t reserve_bytes; /* address space for objects; default 64 GiB, halved until granted */
    void *stack_top;      /* the main stack is scanned below this; NULL: the thread's whole stack */
};

struct refgc_options refgc_default_options(void);

/* NULL options are the defaults. Returns NULL with errno EINVAL or ENOMEM. */
struct refgc_heap *refgc_create(const struct refgc_options *options);

/* Frees every object, type and stack handle. Runs no finalizer. Every other thread must have
 * detached. */
void refgc_destroy(struct refgc_heap *heap);

/* Options may change at any time, in mid-cycle too; a cycle under way goes on. Never collects.
 * Returns false, and changes nothing, if a value is out of range. */
struct refgc_options refgc_get_options(const struct refgc_heap *heap);
bool refgc_set_options(struct refgc_heap *heap, const struct refgc_options *options);

/* ---- Threads --------------------------------------------------------------------------------
 * Each thread attaches, and passes its own handle to every call. Objects, types, roots, options and
 * coroutines belong to the heap, and any thread may use them. Slots are plain memory: a slot that
 * two threads share needs the embedder's own lock, or an atomic store and refgc_barrier.
 *
 * A pause waits until every other thread is at a *safepoint*: in refgc_poll, in refgc_block, or in
 * an allocation that has left the inline path. So a thread must poll in a long loop that allocates
 * little, and must wait for other threads, their locks included, only inside refgc_block.
 *
 * With several threads, these are collection points too: refgc_poll, refgc_block, refgc_detach,
 * refgc_set_options, refgc_fail_allocation and refgc_verify. */

/* Returns a handle for the calling thread, whose stack and registers become roots. `heap` is any
 * thread's handle, and `stack_top` is as in the options. A cycle may be under way. What the thread
 * is handed at its start is not a root until this returns. NULL if out of memory. */
struct refgc_heap *refgc_attach(struct refgc_heap *heap, void *stack_top);

/* A thread must detach before it ends, on its own stack and outside any finalizer. That frees its
 * handle, except that the one from refgc_create stays good for refgc_attach and refgc_destroy. */
void refgc_detach(struct refgc_heap *heap);

/* A safepoint. It costs a load and a test. */
static inline void refgc_poll(struct refgc_heap *heap);

/* Calls `function(argument)`, and lets collections go on meanwhile. The caller's frames and
 * registers stay roots. The function must not call refgc, switch stacks, or read or write a slot or
 * a root. It may use the other bytes of objects that are kept alive. */
void refgc_block(struct refgc_heap *heap, void (*function)(void *), void *argument);

/* ---- Allocation -----------------------------------------------------------------------------
 * Out of memory or at the heap limit, these try a major (even with `automatic` off) and then
 * return NULL. The heap stays usable. */

/* Every word is a slot. Any size. */
static inline void *refgc_alloc(struct refgc_heap *heap, size_t bytes);

/* No word is a slot. Any size. */
static inline void *refgc_alloc_bytes(struct refgc_heap *heap, size_t bytes);

struct refgc_type;
struct refgc_tracer;

/* Calls refgc_trace_slot on each of the object's slots, wherever they are, and nothing else of
 * refgc's. It may be handed an object that is still zeroed, is unreachable, or has been finalized:
 * whoever frees the slots must leave the object saying that it has none. */
typedef void refgc_trace_fn(struct refgc_tracer *tracer, void *object);
void refgc_trace_slot(struct refgc_tracer *tracer, void *slot);

/* Objects of one size that mix slots with raw words, or that are traced by a callback. */
struct refgc_layout {
    size_t bytes;          /* from 1 to REFGC_MAX_TYPED_BYTES */
    size_t first_slot;     /* the index of the first word that is a slot */
    size_t slot_count;     /* consecutive slots from there */
    refgc_trace_fn *trace; /* instead of the two above; the object is then *foreign* */
};
enum { REFGC_MAX_TYPED_BYTES = 16384 };

/* The type lasts as long as the heap. Returns NULL with errno EINVAL or ENOMEM. */
struct refgc_type *refgc_define_type(struct refgc_heap *heap, const struct refgc_layout *layout);
static inline void *refgc_alloc_typed(struct refgc_heap *heap, struct refgc_type *type);

/* For testing an embedder: the nth allocation from now (1 is the next) acts as if the heap were
 * full. 0 cancels. Collections and barriers cannot fail: their work lists are reserved up front. */
void refgc_fail_allocation(struct refgc_heap *heap, size_t nth);

/* ---- Write barriers -------------------------------------------------------------------------
 * Each reference written into an object must be announced, before or after the write, with no
 * collection point between the two. `holder` is the object's first byte and `slot` the address of
 * a slot in it. Exempt are immediates, stores into unprotected objects, and *initializing* stores:
 * those into the thread's newest object, until its next collection point. */

static inline void refgc_store(struct refgc_heap *heap, void *holder, void *slot, void *value);

/* Announces without storing. */
static inline void refgc_barrier(struct refgc_heap *heap, void *holder, void *slot, void *value);

/* The barrier for a foreign holder, whose slots may be anywhere. */
static inline void refgc_barrier_foreign(struct refgc_heap *heap, void *holder, void *value);

/* Announces what `count` slots hold now, so it comes after the writes. This and the two calls
 * below serve foreign holders too. */
void refgc_barrier_range(struct refgc_heap *heap, void *holder, void *slots, size_t count);

/* Copies `count` slots into the holder. The ranges may overlap. */
void refgc_copy(struct refgc_heap *heap, void *holder, void *slots, const void *from, size_t count);
void refgc_fill(struct refgc_heap *heap, void *holder, void *slots, void *value, size_t count);

/* From now on, stores into this object need no barrier. It is never promoted, and turns young
 * again if it was old. Not for weak references or ephemerons. False if out of memory. */
bool refgc_unprotect(struct refgc_heap *heap, void *object);

/* "object", "card", "field" or "none". With "none" every collection is a whole major, no object is
 * ever old, and verify mode has nothing to find. */
const char *refgc_barrier_name(void);

struct refgc_missed_barrier {
    void *holder, *slot, *child;
};

/* In verify mode, looks for an edge that was never announced, or whose announcement a collection
 * or step has since outdated. Every pause makes the same check first and keeps its finding for
 * this call, so the objects named may be dead by now. Returns false if there is none; else the
 * earliest, and forgets the rest. Edges older than the switch to verify mode are trusted; after
 * it, no store into an object older than the switch counts as initializing. If malloc fails,
 * nothing more is found until the next pause has ended. */
bool refgc_verify(struct refgc_heap *heap, struct refgc_missed_barrier *finding);

/* ---- Roots and stacks ----------------------------------------------------------------------- */

/* Makes `count` slots outside the heap precise roots. They need no barrier. False if out of
 * memory. A range is removed by its start. */
bool refgc_add_roots(struct refgc_heap *heap, void *slots, size_t count);
void refgc_remove_roots(struct refgc_heap *heap, void *slots);

/* Stacks are scanned conservatively: a word that points at or into an object keeps it. A scan
 * covers the callee-saved registers and the frames of whoever called refgc. It leaves out the
 * collector's own, except those that called a finalizer which is still running. Under ASan, set
 * detect_stack_use_after_return=0. */
struct refgc_stack;

/* The calling thread's own stack. */
struct refgc_stack *refgc_main_stack(struct refgc_heap *heap);

/* Registers [base, base + bytes) as a coroutine's stack, guard pages included: only the part in
 * use is read. It may be carved out of a thread's stack or the running one, whose scan then skips
 * it. With no owner the stack is a root. With one, it keeps objects only while it is running or
 * the owner is reachable, and is reset when the owner dies. A coroutine that waits for one that it
 * resumed is not running, so keep its owner reachable. The handle is valid until it is
 * unregistered either way; the owner's finalizer is a good place. NULL if out of memory. */
struct refgc_stack *refgc_stack_register(struct refgc_heap *heap, void *base, size_t bytes,
                                         void *owner);
void refgc_stack_unregister(struct refgc_heap *heap, struct refgc_stack *stack);

/* Every switch goes through here. It saves the callee-saved registers on the stack being left,
 * notes that `to` is running, and calls `jump(argument)`, which does the switch itself
 * (swapcontext, co_call...) and no collection point. So whatever the switcher saves need not be
 * scanned. It returns when `jump` does, and notes that the caller's stack is running again; a
 * coroutine that ends by returning (uc_link) therefore needs no call of its own.
 *
 * Any attached thread may resume a coroutine. The result is the handle of the thread on which the
 * call returns, which the coroutine must use from then on. */
struct refgc_heap *refgc_stack_switch(struct refgc_heap *heap, struct refgc_stack *to,
                                      void (*jump)(void *), void *argument);

/* Says that a suspended stack holds nothing: its coroutine is finished or abandoned. The stack
 * can then be used for another. One that ended by returning holds nothing already. */
void refgc_stack_reset(struct refgc_heap *heap, struct refgc_stack *stack);

/* The barrier for writing a reference into a suspended coroutine's frame from outside, since
 * collections skip stacks that have not run. A thread's own stack needs none. */
void refgc_stack_barrier(struct refgc_heap *heap, struct refgc_stack *stack);

/* ---- Weak references, ephemerons and finalizers --------------------------------------------- */

/* Both are objects, to be kept reachable like any other and accessed only by these calls, which
 * include their barriers. The constructors are allocating calls. Threads may read and set one at
 * once, but an ephemeron's key and value do not change as one. */
struct refgc_weak;
struct refgc_ephemeron;

/* Reads NULL once the target has been found unreachable, even if a finalizer then revives it.
 * The exception is a weak reference that is itself reachable only through a finalizable object:
 * it is judged after the revival, and so keeps a target that was revived too. */
struct refgc_weak *refgc_weak_new(struct refgc_heap *heap, void *target);
void *refgc_weak_get(const struct refgc_weak *weak);
void refgc_weak_set(struct refgc_heap *heap, struct refgc_weak *weak, void *target);

/* Keeps its value while its key is otherwise reachable, if only by a finalizer, or is an immediate
 * (NULL too). Both read NULL once the key is dead. */
struct refgc_ephemeron *refgc_ephemeron_new(struct refgc_heap *heap, void *key, void *value);
void *refgc_ephemeron_key(const struct refgc_ephemeron *ephemeron);
void *refgc_ephemeron_value(const struct refgc_ephemeron *ephemeron);
void refgc_ephemeron_set(struct refgc_heap *heap, struct refgc_ephemeron *ephemeron, void *key,
                         void *value);

/* A collection that finds the object unreachable keeps it, with all that it reaches, and queues
 * this call. It is made once, in no promised order, cycles included. It may allocate, collect,
 * revive the object and add a new finalizer, and must return. A later collection frees the object:
 * a major, if surviving made it old. False if out of memory.
 *
 * Any attached thread may make the call, with its own handle, and must be the one that it returns
 * on. Different finalizers may run at once. */
typedef void refgc_finalizer_fn(struct refgc_heap *heap, void *object, void *data);
bool refgc_add_finalizer(struct refgc_heap *heap, void *object, refgc_finalizer_fn *finalizer,
                         void *data);

/* Runs the queued finalizers and returns how many; inside a finalizer, none. With the option
 * `run_finalizers`, each call that collects or steps does this last, outside any pause, and so
 * does an allocation that collected. */
size_t refgc_run_finalizers(struct refgc_heap *heap);

/* ---- External memory ------------------------------------------------------------------------ */

/* Reports bytes outside the heap that objects have acquired (positive) or released (negative).
 * Never collects. With `automatic` on, enough growth makes this thread's next allocation collect,
 * and growth that minors do not undo brings a major. The total stops at 0 and at PTRDIFF_MAX. */
void refgc_report_external(struct refgc_heap *heap, ptrdiff_t bytes);

/* ---- Collecting ----------------------------------------------------------------------------- */

enum refgc_phase { REFGC_IDLE, REFGC_MARKING, REFGC_SWEEPING };

/* What one call did, with any finalizers that it ran. A collection counts when its marking ends,
 * which is when objects die. The counts stop at 255. */
struct refgc_outcome {
    uint8_t minors, majors;
    enum refgc_phase phase; /* afterwards */
};

/* Each of these three first finishes an incremental major that is under way. The first two then
 * collect and sweep, and the heap is idle. The third marks only the roots, and the heap is
 * marking; with the barrier "none" it is a whole major. Finalizers run after that and may start
 * or finish a major themselves, so the outcome's `phase` is the one to trust. */
struct refgc_outcome refgc_collect_minor(struct refgc_heap *heap);
struct refgc_outcome refgc_collect_major(struct refgc_heap *heap);
struct refgc_outcome refgc_start_major(struct refgc_heap *heap);

/* Advances an incremental major by `budget` units or fewer, within its present phase. When idle
 * it only runs finalizers. A unit of marking scans one object, or 128 slots of a large one. A unit
 * of sweeping is one block: up to 32 KiB of cells, or a large object. A step with budget left and
 * nothing to scan looks at the roots again, and may end the marking; the eighth such step always
 * does. The budget covers neither that look nor what ending the marking takes. Allocation also
 * sweeps, to find room. */
struct refgc_outcome refgc_step(struct refgc_heap *heap, size_t budget);

/* Returns every free page to the system. Collections do so for those that will not be needed
 * soon. */
void refgc_trim(struct refgc_heap *heap);

/* ---- Watching: none of this changes what the collector does --------------------------------- */

enum refgc_collection { REFGC_MINOR, REFGC_MAJOR };

enum refgc_event {
    REFGC_PAUSE_START,
    REFGC_MARKED, /* in the pause that ends a marking, before any dead cell can be reused */
    REFGC_PAUSE_END,
};

/* A listener may call only the functions that take a const heap, and read weak references and
 * ephemerons. It runs on the thread that collects, with the others stopped. From REFGC_PAUSE_START
 * on, the stats say how long they took to stop. */
typedef void refgc_listener_fn(const struct refgc_heap *heap, enum refgc_event event,
                               enum refgc_collection collection, void *data);
void refgc_set_listener(struct refgc_heap *heap, refgc_listener_fn *listener, void *data);

/* During REFGC_MARKED: whether an object that was allocated until now outlives this collection. */
bool refgc_survived(const struct refgc_heap *heap, const void *object);

bool refgc_is_old(const struct refgc_heap *heap, const void *object);
bool refgc_is_unprotected(const struct refgc_heap *heap, const void *object);

/* The object whose cell contains any address, or NULL. A dead object is still found during
 * REFGC_MARKED, and not after it. Outside a pause, so is a free cell in a block where another
 * thread is allocating. */
void *refgc_find_object(const struct refgc_heap *heap, const void *address);

enum refgc_phase refgc_current_phase(const struct refgc_heap *heap);

struct refgc_stats {
    uint64_t minors, majors, pauses;
    uint64_t allocated_bytes;  /* since the heap was created; others' latest blocks may lag */
    uint64_t marked_objects;   /* likewise, as are the next three */
    uint64_t remembered_slots; /* slots that minors read because of the barrier's records */
    uint64_t scanned_stacks;
    uint64_t finalized_objects;
    size_t heap_bytes;     /* in blocks that are in use */
    size_t resident_bytes; /* the same, plus free pages not yet returned to the system */
    size_t live_bytes;     /* kept by the latest sweep of each block */
    size_t old_bytes;      /* the old part of that */
    size_t external_bytes;
    size_t unprotected_objects;
    size_t remembered_unprotected_objects;
    size_t pending_finalizers;
    size_t threads;                    /* that are attached */
    uint64_t time_to_safepoint_ns;     /* how long the latest pause waited for other threads */
    uint64_t max_time_to_safepoint_ns; /* and the longest and the sum of those */
    uint64_t total_time_to_safepoint_ns;
};

struct refgc_stats refgc_get_stats(const struct refgc_heap *heap);

#include "refgc/inline.h"

#endif
