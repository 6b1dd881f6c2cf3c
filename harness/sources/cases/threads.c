/* case.h: threads, and the choice of an instruction to stop at. */
#include "sources/cases/mutator.h"

enum { MOST_INSTRUCTIONS = 1024 };

/* clang-format off */
void sc_start_thread(struct sc_mutator *m, unsigned thread, enum sc_wait way) { SC_SUBMIT(m, START_THREAD, .thread = thread, .name = way); }
void sc_start_unregistered_thread(struct sc_mutator *m, unsigned thread) { SC_SUBMIT(m, START_STRANGER, .thread = thread); }
void sc_end_thread(struct sc_mutator *m) { SC_SUBMIT(m, END_THREAD); }
/* clang-format on */

void sc_switch_thread(struct sc_mutator *m, unsigned thread, enum sc_wait way)
{
    SC_SUBMIT(m, SWITCH, .thread = thread, .name = way);
    m->thread = (uint8_t)thread;
}

void sc_begin_together(struct sc_mutator *m)
{
    SC_SUBMIT(m, TOGETHER);
    sc_wait(m);
    m->is_together = true;
    m->thread = m->model->threads.current;
    memset(m->used_by, 0, sizeof m->used_by);
}

void sc_join(struct sc_mutator *m)
{
    m->is_together = false;
    SC_SUBMIT(m, JOIN);
    sc_wait(m);
    if (!m->engine->counts.overlapped || m->engine->counts.was_together_cut_short)
        sc_skip(m, "those calls may not overlap");
}

/* The choice waits for the operation, since the number of instructions depends on its path. */
void sc_preempt_each_way(struct sc_mutator *m, unsigned thread)
{
    if (sc_stepping_problem())
        sc_skip(m, sc_stepping_problem());
    m->preempts_next = true;
    m->preemptor = (uint8_t)thread;
}

void sc_submit_preempted(struct sc_mutator *m, struct sc_op op)
{
    const struct sc_overlap *overlap = &m->engine->overlap;
    m->preempts_next = false;
    SC_SUBMIT(m, PREEMPT, .thread = m->preemptor,
              .count = sc_each_between(m, 1, MOST_INSTRUCTIONS));
    sc_submit(m, op);
    sc_wait(m);
    if (overlap->state == SC_PREEMPTED && overlap->stepping.taken == overlap->stepping.limit)
        return;
    sc_limit_last_choice(m, overlap->stepping.taken);
    sc_skip(m, "no instruction of the call could be stopped at");
}
