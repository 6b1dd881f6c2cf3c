/* Runs one worker at a time to its end, under the time and memory limits. */
#pragma once

#include "supervisor/process/hangs.h"
#include "supervisor/process/output.h"

struct collector;

enum ending_kind {
    ENDED_DONE,
    ENDED_RETIRED,
    ENDED_VIOLATION,
    ENDED_CRASH,
    ENDED_HANG,
    ENDED_OVER_LIMIT,
    ENDED_ERROR,     /* the worker refused the job; `progress.error` says why */
    ENDED_UNSTARTED, /* no worker, another version's, or dead at start-up; likewise */
};

struct ending {
    enum ending_kind kind;
    int wait_status;
    bool is_overwritten; /* the collector wrote over the channel, so its counts mean nothing */
    struct sc_progress progress; /* a copy, whose counts and strings are safe to use */
    uint64_t peak_rss_bytes, virtual_bytes;
    double cpu_s, wall_s;
    struct output output;
    struct hang hang; /* for ENDED_HANG */
};

/* So many finds of one sort have proved to be this known failure; see triage.c. */
struct precedent {
    uint64_t key;
    const struct known_entry *entry;
    unsigned count;
};

/* A thread's channel, and the job that its next worker gets. */
struct runner {
    int descriptor;
    struct sc_channel *channel;
    uint32_t capacity; /* of the channel */
    const struct collector *collector;
    struct sc_job job;
    const sc_ops *ops; /* the journal to start from, or NULL */
    double timeout_s;
    struct ending ending;    /* of the last worker */
    uint64_t harmless[1024]; /* the shrinker's: hashes of traces that met no violation */
    struct precedent precedents[64];
    struct runner *spare;
};

struct runner *runner_new(void);
void runner_free(struct runner *runner);
/* A second runner, for use in the middle of the first one's job. It is freed with the first. */
struct runner *runner_spare(struct runner *runner);

/* Begins a job: clears the tally and the choices. Set the rest of `runner->job` afterwards. */
void runner_begin(struct runner *runner, const struct collector *collector, enum sc_job_kind kind);
/* Has a case start again at its first variant, with a new budget and the same tally. */
void runner_restart_choices(struct runner *runner);
/* Begins a job that replays the operations, which must last as long as the job. */
void runner_begin_replay(struct runner *runner, const struct collector *collector,
                         const sc_ops *ops);
/* Runs a fresh worker on the job. */
const struct ending *runner_run(struct runner *runner);
/* The same, but exits on ENDED_ERROR and ENDED_UNSTARTED. */
const struct ending *runner_run_or_exit(struct runner *runner);

/* A copy of the job's tally whose strings are safe to use. */
struct sc_tally runner_tally(const struct runner *runner);

/* "was killed by SIGSEGV (Segmentation fault)", "exited with status 3", ... */
struct sc_error runner_tell_death(const struct runner *runner);
