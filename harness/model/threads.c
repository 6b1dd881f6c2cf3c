/* Threads take turns, so there is one order of operations. Each has its own stack. */
#include "model/model.h"

#include <stdlib.h>

void sc_model_start_thread(struct sc_model *model, unsigned thread, bool is_stranger)
{
    model->threads.started |= 1U << thread;
    model->threads.started_at[thread] = model->now;
    model->threads.strangers |= (unsigned)is_stranger << thread;
    model->is_lawless |= is_stranger;
}

void sc_model_switch_thread(struct sc_model *model, unsigned thread)
{
    struct sc_parked_thread *parked = model->threads.parked;
    uint32_t *top_hold = &sc_model_at(model, 0)->top_hold;
    parked[model->threads.current] = (struct sc_parked_thread){model->thread, *top_hold};
    model->thread = parked[thread].state;
    *top_hold = parked[thread].top_hold;
    parked[thread] = (struct sc_parked_thread){0};
    model->threads.current = (uint8_t)thread;
}

void sc_model_end_thread(struct sc_model *model)
{
    model->threads.started &= ~(1U << model->threads.current);
    model->threads.strangers &= model->threads.started;
    free(model->thread.running.items);
    model->thread = (struct sc_model_thread){0};
    sc_model_switch_thread(model, 0);
}
