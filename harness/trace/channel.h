/* The memory that the supervisor shares with a worker. The worker writes each operation here before
 * it runs, so whatever ends the worker, the supervisor has the whole trace. A collector can
 * scribble on all of it: the supervisor checks what it reads. */
#pragma once

#include "trace/guide.h"
#include "trace/ingredients.h"
#include "trace/violation.h"
#include "trace/walk.h"

#include <signal.h>

/* The worker is started as `WORKER --channel`, with this descriptor open on the channel. */
enum { SC_CHANNEL_FD = 3 };
#define SC_CHANNEL_ARGUMENT "--channel"
/* Words of its usage message, by which a worker can be known without being run. */
#define SC_WORKER_MARK "this is a sweepcheck worker"

enum { SC_MAX_CASES = 4096, SC_MAX_CASE_NAME = 95, SC_DEFAULT_BUDGET = 256 };

/* After this many operations a worker retires, which bounds the state that a trace depends on. */
enum { SC_RETIREMENT_OPS = 1 << 20 };

/* A batch of random programs starts in a fresh worker, so each meets the same state whichever
 * thread runs it. */
enum { SC_BATCH_PROGRAMS = 512 };

/* The one part whose layout never changes, so that any two versions can tell that they differ. */
struct sc_handshake {
    uint32_t supervisor_version, worker_version;
    uint64_t supervisor_layout, worker_layout; /* sizeof(struct sc_channel) */
};

enum sc_job_kind {
    SC_JOB_DESCRIBE,
    SC_JOB_CASE,
    SC_JOB_REPLAY,
    SC_JOB_FUZZ,
    SC_JOB_EXHAUST,
    SC_JOB_BENCHMARK,
    SC_JOB_FOOTPRINT
};

/* How a search uses threads. With any of the last three, every program has them. */
enum sc_thread_level {
    SC_MIXED_THREADS,
    SC_NO_THREADS,
    SC_BY_TURNS,
    SC_BY_PREEMPTION,
    SC_RUNNING_FREELY
};

struct sc_job {
    uint32_t kind;
    uint32_t capacity;  /* of the journal, and of the tree of choices */
    char options[1024]; /* key=value,... */
    char source[1024];  /* the file that operations' lines refer to */

    /* A search runs `budget` programs from `first_program`, or one part of a space. */
    uint64_t seed, first_program;
    double deadline_s; /* by sc_now(); 0 for none */
    char input[1024];  /* a libFuzzer input to run in place of those programs; or empty */
    struct sc_ingredients avoided; /* a search passes over operations that use these */
    bool is_guided;                /* by the channel's `guide` */
    uint32_t threads;              /* enum sc_thread_level */
    struct sc_space space;
    uint32_t part, parts;

    uint32_t case_index, setting;
    uint32_t budget;                                        /* variants */
    uint64_t variants_before, steps_before, stepped_before; /* which that budget leaves out */
    uint32_t extra_majors;  /* that garbage is given, beyond those declared */
    bool needs_one_verdict; /* stop at the first conclusive variant */
    bool repeat;            /* run the last variant again, rather than the next */
    bool is_lenient;        /* pass over an operation that does not apply, as the shrinker needs */
    bool may_skip_polls;    /* see engine/watches.c; the runner sets it */
    bool narrates;          /* tell each operation on standard output */
    char drawing[1024];     /* where to draw the heap at a violation; empty for nowhere */
};

enum sc_worker_status {
    SC_WORKER_STARTING,
    SC_WORKER_RUNNING,
    SC_WORKER_DONE,
    SC_WORKER_RETIRED, /* the rest of the job needs a fresh worker */
    SC_WORKER_VIOLATION,
    SC_WORKER_ERROR,
};

/* On this signal a worker writes down its stack, and waits until `is_taken` is cleared. */
#define SC_BACKTRACE_SIGNAL (SIGRTMIN + 20)
enum { SC_MAX_FRAMES = 12 };

struct sc_frame {
    char module[256], symbol[96]; /* the file that holds the code; the nearest exported name */
    uint64_t offset;              /* in that file */
};

struct sc_backtrace {
    _Atomic uint32_t is_taken;
    uint32_t count;
    struct sc_frame frames[SC_MAX_FRAMES]; /* the innermost first */
    uint32_t harness_frames;               /* a bit for each that seems to be the harness's */
};

/* Says which file and symbol an address in this process belongs to. */
void sc_describe_address(void *address, struct sc_frame *frame);

enum { SC_FOOTPRINT_OBJECTS = 1 << 18, SC_FOOTPRINT_GARBAGE_BYTES = 64 << 20 };

/* RSS at each stage of SC_JOB_FOOTPRINT; 0 if it was not reached. */
struct sc_footprint {
    uint64_t empty_bytes;
    uint64_t half_bytes, full_bytes; /* with half of the objects live, and with all */
    uint64_t peak_bytes;             /* while the garbage is made beside them */
    uint64_t emptied_bytes;
};

/* One worker's life. */
struct sc_progress {
    uint32_t status;
    int32_t pid;            /* which is not the supervisor's child, if a script started it */
    int32_t busy_thread;    /* the last to take the turn */
    uint32_t written;       /* operations in the journal */
    uint32_t started;       /* of those, how many have begun to run */
    uint32_t program_start; /* where the latest program begins */
    uint32_t heartbeat;     /* changes whenever a call into the adapter returns */
    /* The program, or one before it, broke the embedder's obligations: this control's bit. */
    uint32_t broke, broke_earlier;
    uint32_t is_exposed;   /* since `broke`, the collector has had a chance to meet the mistake */
    uint32_t has_unpolled; /* an old object may have died unseen: see engine/watches.c */
    uint64_t peak_rss_bytes;
    uint64_t harness_bytes; /* of that, about how much is the model's and the journal's */
    struct sc_error error;
    struct sc_finding finding;
    struct sc_backtrace backtrace;
    struct sc_backtrace preemption;     /* the latest program's last; only its innermost frame */
    struct sc_backtrace last_backtrace; /* at a fatal signal */
    uint32_t has_asan;
    struct sc_footprint footprint;
};

/* One job's totals, over all the workers that it takes. */
struct sc_tally {
    uint64_t operations, collections, minors, steps, compactions;
    uint64_t watched;  /* objects whose reclamation the adapter would report */
    uint64_t unread;   /* payloads that an audit had no way to check */
    uint64_t refusals; /* allocations that failed */
    uint64_t stepped;  /* instructions, on the way to a preemption */
    uint64_t moves;    /* of objects, as far as they were watched */
    uint64_t reclaimed_by_steps;
    uint32_t variants; /* begun, less those that did not apply */
    uint32_t conclusive, inconclusive, expected_losses;
    uint32_t controls_run, controls_seen;
    bool is_complete; /* every variant has run, rather than a sample */
    char skipped_because[128], inconclusive_because[128];
    char wrong_tier[128]; /* the first call that ran in another tier than its own; or empty */
};

struct sc_case_entry {
    char name[SC_MAX_CASE_NAME + 1], file[256], summary[200];
    sc_name rule;
    uint32_t index, needs, budget, is_control, is_random;
};

/* The words for an option that takes numbers. Its one value is its default. */
#define SC_ANY_NUMBER "or another number"

struct sc_description {
    struct sc_offer offer;
    char options[16384]; /* a line for each value of each sc_option: key, tab, value, tab, words */
    char environment[1024]; /* the patterns of sc_reads_environment */
    uint64_t build;         /* a hash of the worker's own code */
    uint32_t case_count;
    struct sc_case_entry cases[SC_MAX_CASES];
};

/* The choices that a case has made so far; see sources/cases/tree.c. */
struct sc_choice_node {
    uint32_t children, arity, cursor, finished_children;
    uint32_t parent;
    bool is_finished;
};

struct sc_choice_tree {
    uint32_t capacity, node_count, current;
    struct sc_choice_node nodes[];
};

/* Only the pages in use take memory. */
struct sc_channel {
    struct sc_handshake handshake;
    struct sc_job job;
    struct sc_progress progress;
    struct sc_tally tally;
    struct sc_walk walk; /* where `exhaust` has got to */
    struct sc_guide guide;
    struct sc_description description;
    struct sc_op journal[]; /* followed by the tree of choices */
};

static inline struct sc_choice_tree *sc_channel_choices(struct sc_channel *channel,
                                                        uint32_t capacity)
{
    return (struct sc_choice_tree *)(channel->journal + capacity);
}

static inline size_t sc_channel_bytes(uint32_t capacity)
{
    return sizeof(struct sc_channel) + sizeof(struct sc_choice_tree) +
           capacity * (sizeof(struct sc_op) + sizeof(struct sc_choice_node));
}

/* The largest capacity that fits in so many bytes; 0 if none does. */
static inline uint32_t sc_channel_capacity(uint64_t bytes)
{
    uint64_t fixed = sc_channel_bytes(0);
    uint64_t fits = bytes < fixed ? 0 : (bytes - fixed) / (sc_channel_bytes(1) - fixed);
    return fits < SC_MAX_OPS ? (uint32_t)fits : SC_MAX_OPS;
}
