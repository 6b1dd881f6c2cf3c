/* Shares a workload's requests among its threads. The first thread takes a share too. */
#pragma once

#include "workloads/heap.h"

#include <pthread.h>

/* One thread's requests, from `first` to just before `end`. */
struct sc_share {
    uint32_t thread, first, end;
};

typedef void sc_share_fn(sc_heap heap, struct sc_share share, void *job);

struct sc_team {
    sc_heap heap; /* the first thread's */
    sc_share_fn *serve;
    void *job;
    pthread_barrier_t gate;
};

struct sc_member {
    struct sc_team *team;
    struct sc_share share;
    pthread_t id;
};

static void sc_wait_at_gate(void *gate)
{
    pthread_barrier_wait(gate);
}

/* Starting and ending a thread calls malloc. The gate keeps that apart from the collections, which
 * could stop a thread that holds malloc's lock. */
static void sc_take_part(sc_heap heap, const struct sc_member *member)
{
    sc_heap_block(heap, sc_wait_at_gate, &member->team->gate);
    member->team->serve(heap, member->share, member->team->job);
    sc_heap_block(heap, sc_wait_at_gate, &member->team->gate);
}

static void *sc_run_member(void *argument)
{
    const struct sc_member *member = argument;
    sc_heap heap = sc_heap_attach(member->team->heap);
    sc_take_part(heap, member);
    sc_heap_detach(heap);
    return NULL;
}

static void sc_join_member(void *member)
{
    pthread_join(((struct sc_member *)member)->id, NULL);
}

/* Returns once all are served. Any reference in `job` must be one that the caller holds. */
static inline void sc_share_out(sc_heap heap, uint64_t requests, sc_share_fn *serve, void *job)
{
    uint32_t count = sc_workload_threads();
    struct sc_team team = {.heap = heap, .serve = serve, .job = job};
    struct sc_member members[SC_MAX_WORKLOAD_THREADS] = {0};
    pthread_barrier_init(&team.gate, NULL, count);
    for (uint32_t i = 0; i < count; i++) {
        members[i].team = &team;
        members[i].share = (struct sc_share){i, (uint32_t)(requests * i / count),
                                             (uint32_t)(requests * (i + 1) / count)};
        if (i > 0 && pthread_create(&members[i].id, NULL, sc_run_member, &members[i]) != 0)
            sc_fatal("the system refuses to start thread %u of %u", i + 1, count);
    }
    sc_take_part(heap, &members[0]);
    for (uint32_t i = 1; i < count; i++)
        sc_heap_block(heap, sc_join_member, &members[i]);
    pthread_barrier_destroy(&team.gate);
}
