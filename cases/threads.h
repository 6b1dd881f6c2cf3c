/* Steps that the cases about threads share. */
#ifndef SC_CASES_THREADS_H
#define SC_CASES_THREADS_H

#include "patterns.h"

static inline enum sc_wait threads_each_wait(struct sc_mutator *m)
{
    return sc_each_flag(m) ? SC_POLLING : SC_BLOCKED;
}

/* What follows runs on thread 1. */
static inline void threads_enter(struct sc_mutator *m)
{
    sc_start_thread(m, 1, SC_BLOCKED);
}

/* Starts a thread that then waits, and goes on with thread 0. */
static inline void threads_add(struct sc_mutator *m, unsigned thread)
{
    sc_start_thread(m, thread, SC_BLOCKED);
    sc_switch_thread(m, 0, SC_BLOCKED);
}

/* Goes back to thread 0, and leaves the running thread waiting in each way. */
static inline void threads_park_each_way(struct sc_mutator *m)
{
    sc_switch_thread(m, 0, threads_each_wait(m));
}

/* The same, or ends it. */
static inline void threads_leave_each_way(struct sc_mutator *m)
{
    if (sc_each_between(m, 0, 2))
        threads_park_each_way(m);
    else
        sc_end_thread(m);
}

/* Allocates on thread 0 and on thread 1, so that neither's next allocation is its first. */
static inline void threads_warm_up(struct sc_mutator *m)
{
    sc_start_thread(m, 1, SC_BLOCKED);
    sc_make_garbage(m, 1, 0, 2, 0);
    sc_switch_thread(m, 0, SC_BLOCKED);
    sc_make_garbage(m, 1, 0, 2, 0);
}

/* Thread 0 stores a new child, and at each of its instructions thread 1 stores another. */
static inline void threads_race_two_stores(struct sc_mutator *m, struct sc_root holder,
                                           int32_t slot, struct sc_root other_holder,
                                           int32_t other_slot)
{
    struct sc_root child = sc_new_leaf(m), other_child = sc_new_leaf(m);
    sc_preempt_each_way(m, 1);
    sc_store(m, holder, slot, child);
    sc_store(m, other_holder, other_slot, other_child);
    sc_join(m);
    sc_drop(m, child);
    sc_drop(m, other_child);
}

/* A race may lose a record at once, or leave one half made so that the next store is missed. */
static inline void threads_store_again(struct sc_mutator *m, struct sc_root holder, int32_t slot,
                                       struct sc_root other_holder, int32_t other_slot)
{
    pattern_collect_past_promotion(m);
    pattern_add_child(m, holder, slot);
    pattern_add_child(m, other_holder, other_slot);
    pattern_collect_young(m, 1);
}

#endif
