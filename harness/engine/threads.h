/* Mutator threads, and calls into the adapter that overlap. */
#pragma once

#include "base/stepping.h"
#include "model/model.h"

#include <pthread.h>
#include <semaphore.h>

struct sc_engine;

/* A call whose effect the model has already, and that is made later. */
struct sc_call {
    enum {
        SC_CALL_ALLOCATE,
        SC_CALL_STORE,
        SC_CALL_LOAD,
        SC_CALL_WEAK_LOAD,
        SC_CALL_DROP,
        SC_CALL_COLLECT
    } kind;
    union {
        struct sc_allocation allocation;
        struct sc_store store;
        struct sc_load load;
        unsigned reg;
        enum sc_request request;
    };
    sc_object expected; /* of a load that is not weak */
    uint32_t result;
};

struct sc_thread {
    struct sc_engine *engine;
    bool is_stranger;
    sem_t bell;         /* rung when it gets the turn, or has calls to make */
    bool has_calls_due; /* which of the two */
    SC_ARRAY(struct sc_call) calls;
    pthread_t handle;
    void *stack;    /* NULL unless the harness made the thread */
    int state_file; /* in which the kernel says whether it sleeps; -1 until it is wanted */
    pid_t number;   /* the kernel's */
};

/* The stretch from `together` or `preempt` until all of its calls have returned. */
struct sc_overlap {
    enum { SC_APART, SC_TOGETHER, SC_ABOUT_TO_PREEMPT, SC_PREEMPTED } state;
    uint8_t author; /* the thread whose calls are being put off */
    uint8_t preemptor;
    uint32_t began_at;
    uint64_t unknown_registers; /* which weak loads are to fill */
    sem_t returned;             /* rung by each thread that has made its calls */
    _Atomic unsigned unready;   /* threads that have yet to reach their first call */
    struct sc_stepping stepping;
    sem_t release;             /* lets a preempted thread go on */
    _Atomic bool is_under_way; /* it has done so, or was never stopped */
};

/* ---- threads.c ---- */

/* These two are about the calling thread. A coroutine may change threads, so they are calls. */
bool sc_has_turn(void);
bool sc_is_in_collect(void);
enum sc_collection sc_collect_on_this_thread(struct sc_engine *engine, enum sc_request request);

void sc_adopt_first_thread(struct sc_engine *engine);
/* From then on the caller may change nothing but its own struct sc_thread. */
void sc_give_up_turn(void);
void sc_await_turn(struct sc_thread *self, enum sc_wait way);
void sc_take_turn(const struct sc_thread *self);
/* Waits for one ring, in such a way that other threads can collect. */
void sc_await(struct sc_thread *self, sem_t *bell, enum sc_wait way);
bool sc_is_rung_within(sem_t *bell, long nanoseconds);
/* One step towards the first thread's being alone. */
void sc_unwind_threads(struct sc_engine *engine);

/* ---- overlap.c ---- */

static inline bool sc_is_putting_off(const struct sc_overlap *overlap)
{
    return overlap->state == SC_TOGETHER || overlap->state == SC_ABOUT_TO_PREEMPT;
}

/* Returns true, as the call is bound to. */
bool sc_put_off(struct sc_engine *engine, struct sc_call call);
void sc_begin_overlap(struct sc_engine *engine, int state);
/* Whether it reads a register whose content is not known until the overlap ends. */
bool sc_awaits_weak_load(const struct sc_overlap *overlap, const struct sc_op *op);
/* Whether the operation can be part of the overlap, which must otherwise end first. */
bool sc_can_overlap(struct sc_engine *engine, const struct sc_op *op);
void sc_end_overlap(struct sc_engine *engine);
void sc_make_only_call(void *thread);
void sc_make_calls_together(struct sc_thread *self);

/* ---- preemption.c ---- */

/* Makes the call that has just been put off. Returns when the thread next has the turn. */
void sc_make_preempted_call(struct sc_engine *engine);
