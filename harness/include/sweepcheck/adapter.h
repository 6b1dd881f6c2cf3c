/* The adapter interface: what a collector supplies so that sweepcheck can drive it.
 *
 * An adapter defines sc_adapter_main(), starts its collector there, and calls sc_serve().
 * Five calls are required: allocate, store, load, drop and collect. Everything else is optional,
 * and zero or NULL always means "not offered".
 *
 * The harness never sees a heap pointer. It names an object by the id that it gave at allocation,
 * and holds it in one of SC_REGISTERS root registers, which the adapter owns. Unless the
 * adapter offers threads, every call comes from the thread that called sc_serve(). */
#ifndef SWEEPCHECK_ADAPTER_H
#define SWEEPCHECK_ADAPTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Rises when struct sc_adapter grows. An adapter may give an earlier one to sc_serve_version(). */
#define SC_INTERFACE_VERSION 2

enum {
    SC_REGISTERS = 64,
    SC_PINS = 1024,
    SC_MAX_SHAPES = 64,
    SC_MAX_NAMED_SLOTS = 6,
    SC_MAX_PATHS = 255, /* with blocks, and counting each tier of each */
    SC_MAX_TIERS = 8,
    SC_MAX_PHASES = 16,
    SC_MAX_BLOCK_STEPS = 16,
    SC_MAX_PLACES = 16,
    SC_MAX_MODES = 4,
    SC_MAX_SETTINGS = 32,
    SC_MAX_THREADS = 8, /* at once, with the first */
    SC_MAX_NAME = 39, /* names are lower-case letters, digits and "-_.", and start with a letter */
};

/* Ids are below 2^30, so they fit any runtime's small integer. 0 stands for "no object". */
typedef uint32_t sc_id;

/* Slots 0, 1, ... are a holder's elements. Named slots count down from -1. */
#define SC_NAMED_SLOT(index) (-1 - (int32_t)(index))
/* For load only: the object in the register itself, which may be empty. */
#define SC_SELF INT32_MIN

/* ---- Shapes: the kinds of object ---- */

enum sc_strength {
    SC_STRONG,
    SC_WEAK,
    SC_EPHEMERON_KEY,  /* a named slot, weak; the next named slot is its value */
    SC_EPHEMERON_VALUE /* strong for as long as the key lives */
};

struct sc_named_slot {
    const char *name; /* "metatable", "captured", ... */
    enum sc_strength strength;
    const char *accepts; /* the shapes that it can hold, separated by spaces; NULL for any */
};

enum sc_shape_flag {
    SC_UNPROTECTED = 1 << 0,   /* stores into it need no barrier */
    SC_PAYLOAD = 1 << 1,       /* carries pointer-free bytes: see sc_payload_fill() */
    SC_OWNS_BUFFER = 1 << 2,   /* attach() works on it */
    SC_FINALIZABLE = 1 << 3,   /* add_finalizer() works on it */
    SC_UNPROTECTABLE = 1 << 4, /* unprotect() works on it */
    SC_COROUTINE = 1 << 5,     /* resume() works on it */
    /* A coroutine that stays a root from its first resume until it finishes. */
    SC_ROOTED_STACK = 1 << 6,
    /* A coroutine that the collector is not told about. What it loses is the program's fault. */
    SC_UNREGISTERED_STACK = 1 << 7,
    /* The adapter cannot tell when one is reclaimed, although it can for other shapes. */
    SC_UNWATCHED = 1 << 8,
    SC_PINNABLE = 1 << 9, /* pin() works on it */
    /* A coroutine that only the thread which allocated it can resume. */
    SC_THREAD_BOUND = 1 << 10,
};

/* The first shape is the plainest holder: strong elements, at least two of them. */
struct sc_shape {
    const char *name;
    uint32_t max_elements; /* 0 for a shape without elements */
    uint32_t min_elements;
    enum sc_strength strength; /* of the elements: SC_STRONG or SC_WEAK */
    const char *accepts;       /* of the elements, as in sc_named_slot */
    unsigned flags;            /* enum sc_shape_flag */
    struct sc_named_slot named[SC_MAX_NAMED_SLOTS];
    uint32_t max_objects; /* how many one program may allocate before reset(); 0 for any number */
};

struct sc_allocation {
    unsigned to; /* the register that receives the object */
    sc_id id;    /* keep it in the object: load reads it back */
    unsigned shape;
    uint32_t elements; /* all slots start empty */
    uint32_t payload_bytes;
};

/* ---- Paths: the ways to write a reference, and to read one ---- */

enum sc_effect {
    SC_SET,     /* holder[slot] = value */
    SC_APPEND,  /* adds value at the end; slot is the old size */
    SC_INSERT,  /* adds value at slot, and moves the rest up */
    SC_REMOVE,  /* takes out the element at slot, and moves the rest down */
    SC_FILL,    /* holder[slot .. slot + count) = value */
    SC_COPY,    /* holder[slot .. slot + count) = source[from ..), like memmove */
    SC_CONCAT,  /* adds all `count` elements of source at the end */
    SC_REPLACE, /* the elements become a copy of source's, of which there are `count` */
    SC_RESIZE,  /* the size becomes `count`; new elements are empty */
    SC_PAIR,    /* sets the ephemeron whose key is at slot: key = source, value = value */
    SC_GET,     /* a load path, which load() is given: to = holder[slot] */
};

enum sc_path_flag {
    SC_NO_BARRIER = 1 << 0,  /* a raw SC_SET or SC_GET: the mistake that embedders make */
    SC_NEEDS_VALUE = 1 << 1, /* cannot store "empty" */
    SC_AT_FRONT = 1 << 2,    /* slot is always 0, as in shift and unshift */
    SC_AT_BACK = 1 << 3,     /* slot is always the last, as in pop */
    SC_WITHIN = 1 << 4,      /* source is always the holder itself */
    SC_ONCE = 1 << 5,        /* an SC_SET or SC_PAIR that works on an empty slot only */
    /* For SC_PARALLEL: an SC_SET that may overlap loads and such stores of the holder's other
       slots. */
    SC_CONCURRENT = 1 << 7,
    /* An SC_PAIR that makes a new ephemeron from the key and the value, gives it the store's id,
     * and puts it in the holder's register. allocate() need only make one that reads empty. */
    SC_MAKES_HOLDER = 1 << 6,
    /* The path is code that the runtime compiles. It is offered once for each tier, as NAME.TIER,
     * and each call must report with sc_ran_in(). SC_IN_TIER gives single tiers. */
    SC_IN_EVERY_TIER = 0xff << 16,
};
#define SC_IN_TIER(index) (1U << (16 + (index)))

/* One way in which the runtime runs code: its interpreter, or one of its compilers. */
struct sc_tier {
    const char *name;
};

/* A source has the holder's shape. Only SC_COPY may have the holder as its source. Weak elements
 * take SC_SET, SC_APPEND, SC_FILL and SC_GET only. */
struct sc_path {
    const char *name;
    enum sc_effect effect;
    const char *shapes; /* the holders that it works on, separated by spaces; NULL for any */
    const char *slot;   /* the named slot that it writes; NULL for the elements */
    unsigned flags;     /* enum sc_path_flag */
};

struct sc_store {
    unsigned path;
    unsigned holder; /* a register */
    unsigned shape;  /* of the holder */
    uint32_t size;   /* of the holder before the store, in elements */
    int32_t slot;
    unsigned value;  /* a register, which may be empty */
    unsigned source; /* a register */
    uint32_t from;
    uint32_t count;
    sc_id id; /* for SC_MAKES_HOLDER */
    unsigned tier;
};

struct sc_load {
    unsigned to;     /* a register, which may be the holder's */
    unsigned holder; /* a register */
    unsigned shape;  /* of the holder */
    int32_t slot;    /* or SC_SELF */
    int path;        /* one with SC_GET; or SC_PLAIN_LOAD, for the adapter's own choice */
    unsigned tier;
};
enum { SC_PLAIN_LOAD = -1 };

/* ---- Blocks: several steps in one frame of compiled code ---- */

/* A compiler leaves out a barrier that earlier steps in the same frame seem to make needless.
 * `steps` lists, with spaces between them, what the frame does with one holder:
 *   first "new", which allocates it, or "take", which takes it out of its register;
 *   then any of "gap", which calls sc_gap(), and a slot's number or name, which sets that slot.
 * In the end the frame puts the holder in its register; until then only the frame has it. So
 * "new gap 0" is `h = allocate(); v = sc_gap(); h[0] = register[v]; register[holder] = h`.
 * A loop is listed unrolled, and what the program cannot see, such as a deoptimization, not at all.
 */
struct sc_block {
    const char *name;
    const char *shape; /* of the holder, whose slots must be strong and accept any shape */
    const char *steps;
    unsigned flags; /* tiers, and SC_NO_BARRIER if its stores are raw */
};

struct sc_block_call {
    unsigned block, tier;
    unsigned value; /* the register to store before the first gap, which may be empty */
    /* `to` is the holder's register. The rest is for "new", and there is no payload. */
    struct sc_allocation holder;
};

/* ---- Collections ---- */

enum sc_request {
    SC_COLLECT_MAJOR,
    SC_COLLECT_MINOR,  /* asked only of SC_GENERATIONS */
    SC_COLLECT_STEP,   /* of SC_STEPS: the least work possible; starts a cycle if none is on */
    SC_COLLECT_COMPACT /* of SC_COMPACTION: a major that moves all that it can */
};

/* What really ran, which need not be what was asked for. */
enum sc_collection {
    SC_RAN_NOTHING,
    SC_RAN_MINOR,
    SC_RAN_MAJOR,    /* a whole cycle, begun and swept within this call */
    SC_RAN_MARKING,  /* a step; marking goes on */
    SC_RAN_SWEEPING, /* a step; marking is over and sweeping goes on */
    SC_RAN_CYCLE_END /* a step that finished its cycle */
};

/* For a collector whose steps cannot stop just anywhere: where one can, such as "roots-scanned". */
struct sc_phase {
    const char *name;
};

/* ---- Holds: a pointer kept in one place only ---- */

struct sc_place {
    const char *name; /* "frame", "callee-saved", "interior", ... */
};

struct sc_hold {
    unsigned from; /* a register; empty it */
    unsigned place;
    /* Keep `pointer ^ mask`. It is 0 except in the control run, which hides the pointer to
     * prove that nothing else keeps the object alive. Always 0 if the adapter has release(). */
    uintptr_t mask;
};

/* What sc_continue() returns, when it is not the register that a hold is restored to. */
enum {
    SC_DISCARD = -1, /* end the hold, and do not restore or follow the pointer */
    SC_YIELD = -2,   /* suspend the running coroutine; once resumed, call sc_continue() again */
    SC_FINISH = -3,  /* return from the coroutine's body */
};

/* ---- Declarations ---- */

enum sc_declaration {
    SC_GENERATIONS = 1 << 0,
    SC_STEPS = 1 << 1,
    SC_COMPACTION = 1 << 2,
    SC_CONSERVATIVE = 1 << 3, /* a stale word may keep garbage alive */
    SC_MOVING = 1 << 4,
    SC_NEEDS_BARRIER = 1 << 5,
    SC_RECLAMATION = 1 << 6,     /* the adapter calls sc_reclaimed() */
    SC_RESURRECTION = 1 << 7,    /* finalizers are handed their object; needs take_revived() */
    SC_HOLDERS_FIRST = 1 << 8,   /* with that: a finalizer waits for those that reach it */
    SC_COUNTS_BUFFERS = 1 << 9,  /* bytes reported by attach() bring collections forward */
    SC_RETURNS_MEMORY = 1 << 10, /* free heap goes back to the system after full collections */
    /* verify() finds every unannounced edge, and not only one from old to young. */
    SC_VERIFIES_EVERY_EDGE = 1 << 11,
    /* Hints that the call takes a hundred microseconds or more, even on an empty heap. The fuzzer
     * then makes it rarer, and slow steps count against a case's budget of variants. */
    SC_SLOW_MAJORS = 1 << 12,
    SC_SLOW_STEPS = 1 << 13,
    SC_COLLECTS_INSIDE = 1 << 14, /* the adapter calls sc_may_collect() */
};

/* With threads: allocate, store, load, drop and collect may run on several at once. The harness
 * sees to it that no two such calls share a register or a holder that one of them writes. */
#define SC_PARALLEL (1U << 31)

/* A mode that the collector can change to while it runs. */
struct sc_mode {
    const char *name;
    unsigned declares; /* its SC_GENERATIONS and SC_STEPS, which replace the adapter's */
};

enum sc_verdict { SC_VERIFIED, SC_UNANNOUNCED_EDGE };

struct sc_adapter {
    const char *name;
    const char *version;        /* of the library really loaded */
    unsigned declares;          /* enum sc_declaration */
    unsigned minors_to_promote; /* at most; 0 means 1 */
    unsigned majors_to_settle;  /* before all garbage is reported; 0 means 1 */

    /* Each list ends with an entry whose name is NULL. Calls refer to entries by index.
     * Without shapes and paths there is one of each: up to 8 elements, and a plain SC_SET. */
    const struct sc_shape *shapes;
    const struct sc_path *paths;
    const struct sc_place *places;
    const struct sc_mode *modes; /* the first is the one that it starts in */

    /* Required. allocate and store return false when memory ran out and nothing changed, not even
     * the register `to`. That is a violation, except under set_heap_limit or fail_allocation. */
    bool (*allocate)(void *context, const struct sc_allocation *allocation);
    bool (*store)(void *context, const struct sc_store *store);
    sc_id (*load)(void *context, const struct sc_load *load); /* the id read from what it loaded */
    /* Neither a drop nor a poll may mark an object, or it would hide a missing barrier. */
    void (*drop)(void *context, unsigned reg);
    enum sc_collection (*collect)(void *context, enum sc_request request);

    /* Questions about the object in a register. */
    bool (*is_old)(void *context, unsigned reg);
    bool (*payload_intact)(void *context, unsigned reg, sc_id id, uint32_t bytes);
    uint64_t (*identity)(void *context, unsigned reg); /* a hash or id that must never change */

    /* Barriers. announce runs the barrier of an SC_SET of store->value, and writes nothing. */
    void (*announce)(void *context, const struct sc_store *store);
    void (*unprotect)(void *context, unsigned reg);
    void (*set_verifying)(void *context, bool on); /* only if verify() needs a running start */
    enum sc_verdict (*verify)(void *context);      /* may abort instead of returning a finding */

    /* Finalizers. When one runs, call sc_finalized(). If `revive`, it also puts its object in a
     * strong queue; take_revived moves one from there to a register, and returns its id or 0. */
    void (*add_finalizer)(void *context, unsigned reg, sc_id id, bool revive);
    void (*run_finalizers)(void *context); /* all that are due; unless collect() has run them */
    sc_id (*take_revived)(void *context, unsigned to);

    /* External memory. The object's buffer becomes sc_buffer_new(bytes), or none for 0, and the
     * collector is told `reported` in place of the earlier figure. Undo both when it dies. */
    void (*attach)(void *context, unsigned reg, size_t bytes, size_t reported);
    int64_t (*external_bytes)(void *context); /* the collector's own running total */

    /* Holds, which nest. There are two styles.
     * On a C stack, hold() keeps the pointer in its own frame and calls sc_continue() until that
     * gives a register or SC_DISCARD. On the runtime's own stack, hold() pushes the reference and
     * returns, and release() pops it into a register. */
    void (*hold)(void *context, const struct sc_hold *hold);
    void (*release)(void *context, unsigned to);
    /* Runs a coroutine until it yields or finishes. Its body calls sc_continue(). The adapter
     * keeps it alive meanwhile, since its register may be reused. */
    void (*resume)(void *context, unsigned reg);

    /* Settings. Automatic collection starts off. If it cannot be turned off, supply a
     * set_automatic that does nothing: without one, the collector's triggers are not judged. */
    void (*set_automatic)(void *context, bool on);
    void (*set_mode)(void *context, unsigned mode);
    void (*set_heap_limit)(void *context, size_t bytes);  /* on top of the empty heap; 0 lifts it */
    void (*fail_allocation)(void *context, unsigned nth); /* once; 0 cancels */

    /* Between programs, once all registers are empty: let go of whatever else they left. */
    void (*reset)(void *context);

    /* The collector's own count of the unprotected objects that it has remembered. */
    int64_t (*remembered_unprotected)(void *context);

    /* Since interface 2. For SC_MOVING: a number that changes when, and only when, the object in a
     * register moves, such as ~address. It must not pin the object. The cases about moving use it
     * to prove that something moved, and are inconclusive without it. */
    uint64_t (*location)(void *context, unsigned reg);

    /* Threads, which share the registers and take turns to call the adapter. The harness makes each
     * one, and calls these two on it first and last. */
    void (*attach_thread)(void *context);
    void (*detach_thread)(void *context);
    /* In their place, for a runtime that makes its own threads: start one that calls `body`. */
    void (*spawn_thread)(void *context, void (*body)(void *), void *argument);
    /* A thread waits for its turn in one of two ways, and another may collect meanwhile. block()
     * calls `wait` as the runtime would make a blocking call. poll() is a safepoint, which a
     * waiting thread calls over and over; leave it out if the collector can stop a thread anywhere.
     */
    void (*block)(void *context, void (*wait)(void *), void *argument);
    void (*poll)(void *context);
    /* Pins, which need location(). Each is a root, with a number below SC_PINS, whose object must
     * not move. An object may have several. unpin() puts the object in a register, ends the pin,
     * and returns the object's location from just before that. */
    void (*pin)(void *context, unsigned pin, unsigned reg);
    uint64_t (*unpin)(void *context, unsigned pin, unsigned to);

    /* For SC_PARALLEL: a hint that a store or an allocation runs for hundreds of instructions. A
     * case then preempts it at a sample of them, since each one is stepped through by a signal. */
    bool has_long_calls;

    /* With SC_RECLAMATION: only a major, or the end of a cycle, reports what has gone. The harness
     * then looks for a minor's losses by reusing memory and reading back. */
    bool reports_only_at_majors;
    /* A hint: about how long a major takes on an empty heap. From 1,000 on, most cases run fewer
     * variants, unless the run is --thorough. */
    unsigned major_microseconds;

    /* More lists that end with a NULL name. The Nth step of every cycle stops at the Nth phase, and
     * the step after the last one ends the cycle. */
    const struct sc_phase *phases;
    const struct sc_tier *tiers;
    const struct sc_block *blocks;
    void (*run_block)(void *context, const struct sc_block_call *call);
};

/* ---- What the adapter defines ---- */

void sc_adapter_main(void);

/* ---- What the adapter calls ---- */

/* Runs the job that the worker was started for, and exits. `context` is passed to every call. */
#define sc_serve(adapter, context) sc_serve_version(SC_INTERFACE_VERSION, adapter, context)
__attribute__((noreturn)) void sc_serve_version(unsigned version, const struct sc_adapter *adapter,
                                                void *context);

/* Options, from `-c NAME:key=value`. Ask for each one before sc_serve(), which rejects the rest.
 * sc_option returns an index into `values`, which ends with NULL and starts with the default.
 * In a value, whatever follows a space describes it. */
unsigned sc_option(const char *key, const char *const *values);
long sc_number_option(const char *key, long fallback, long min, long max);

/* A tuning that the collector can be started with, such as a tiny buffer or an eager trigger. The
 * harness runs part of its work under each. List those under which every rule should still hold. */
struct sc_setting {
    const char *name;
    /* For a collector that takes its limit only at start-up: the bytes that this leaves for the
     * program. Only the cases about limits use such a setting. */
    uint32_t heap_limit;
    bool is_for_automatic; /* it changes nothing else, so only such cases use it */
};
/* Returns the index of the one to start with. The list starts with the default, and ends with an
 * entry whose name is NULL. Call it once, before sc_serve(). The option `setting` fixes one. */
unsigned sc_setting(const struct sc_setting *settings);

/* Names the environment variables that tune the collector, so that results record them. They are
 * globs, separated by spaces: "GC_* MYGC_PARAMS". Call it before sc_serve(). */
void sc_reads_environment(const char *patterns);

/* Tells the user of something that the adapter cannot offer on this build of its collector, and
 * why. If the feature is "the shape NAME" or "the path NAME", known failures that use it do not
 * apply. Call it before sc_serve(). */
void sc_leave_out(const char *feature, const char *reason);

/* Reports that the adapter cannot go on, through no fault of the collector, and exits. */
__attribute__((noreturn, format(printf, 1, 2))) void sc_fatal(const char *format, ...);

/* Events. They only take a note, so they are safe inside a collection, and on any thread. */
void sc_reclaimed(sc_id id);
void sc_finalized(sc_id id);
void sc_collected(enum sc_collection collection); /* ignored during collect() */

/* For SC_COLLECTS_INSIDE: call this wherever the runtime itself could collect in the middle of a
 * call, such as before each allocation, or in a callback to the program. The harness may then call
 * collect() from here, with any request that the collector takes. */
void sc_may_collect(void);

/* A benchmark wants the collector as its users get it: its own sizes, triggers and roots, once
 * set_automatic(true) has been called. Ids then repeat. Unless sc_is_watching(), which is always
 * true outside benchmarks, leave out whatever serves only sc_reclaimed(). */
bool sc_is_benchmark(void);
bool sc_is_watching(void);
bool sc_is_native(void); /* a benchmark that uses native.h, and no registers or ids */

/* Optional, for a collector that takes its heap's size at start-up; call it before sc_serve(). If
 * it is not 0, start the whole heap at this size, rounded down, and never let it grow or shrink.
 * If the collector cannot start in so little, let the worker fail. It is 0 outside benchmarks. */
size_t sc_fixed_heap_bytes(void);

/* For native.h: ends the benchmark, which then gives no figure. */
__attribute__((noreturn, cold)) void sc_out_of_memory(void);

/* Optional, for benchmarks: the program is stopped between these two. Report every pause or none.
 */
void sc_pause_started(void);
void sc_pause_ended(void);
/* Optional, between those two, as soon as every thread has stopped: the time to safepoint, which is
 * how long ago the collector asked them to. The pause counts from then, if it started later. */
void sc_threads_stopped(uint64_t waited_ns);

/* For collectors that are polled: remembers an address or handle, out of any scan's sight.
 * sc_poll reports and forgets those for which is_dead returns true. */
void sc_watch(sc_id id, uintptr_t token);
void sc_poll(bool (*is_dead)(void *context, uintptr_t token), void *context);

/* The same for a collector that moves objects or has minors. `locate` returns the object's token
 * from now on, or 0 if it is dead. If no minor should free or move an old object, supply `is_old`,
 * and the poll after a minor can pass over those. The harness then calls it later, between two
 * calls into the adapter: it must be false, and safe, if that object is gone, even if another one
 * has its address. */
struct sc_poller {
    uintptr_t (*locate)(void *context, uintptr_t token);
    bool (*is_old)(void *context, uintptr_t token, sc_id id);
    void *context;
};
void sc_poll_after(enum sc_collection collection, const struct sc_poller *poller);

/* Carries on with the program from inside a hold or a coroutine. */
int sc_continue(void);
/* The same from inside a block. Returns the register to store from here to the next gap. */
unsigned sc_gap(void);

/* Says in which tier a path or block has just run, as the runtime itself shows it, and not as it
 * was asked. A block tells the tier that it began in, before its first gap, and may tell it again
 * after any gap. Any other tier than the call's, or none, makes the case inconclusive. */
void sc_ran_in(unsigned tier);

/* A pattern that depends on the id, and that never looks like a pointer. */
void sc_payload_fill(void *payload, uint32_t bytes, sc_id id);
bool sc_payload_matches(const void *payload, uint32_t bytes, sc_id id);

/* malloc, with every page touched so that it counts in RSS. Release it with free(). */
void *sc_buffer_new(size_t bytes);

/* Zeroes the dead stack below the caller. The harness does this before it collects or starts a
 * coroutine on an SC_CONSERVATIVE collector. Give coroutine stacks room for it. */
enum { SC_SCRUBBED_BYTES = 16 * 1024 };
void sc_scrub_stack(void);

#ifdef __cplusplus
}
#endif
#endif
