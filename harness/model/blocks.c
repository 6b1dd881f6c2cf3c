/* Blocks: several steps in one frame of compiled code. The frame is a hold of its holder. */
#include "model/judge.h"

void sc_model_enter_block(struct sc_model *model, const struct sc_op *op, sc_object holder)
{
    struct sc_model_hold *hold = sc_model_hold(model, holder, op->name, false);
    hold->is_block = true;
    hold->to = op->reg;
    model->program.open_blocks++;
    if (!model->offer->paths[op->name].allocates)
        sc_model_set_register(model, op->reg, 0);
}

bool sc_model_run_block(struct sc_model *model, unsigned value)
{
    struct sc_model_hold *hold =
        &model->holds.items[sc_model_at(model, sc_model_stack(model))->top_hold];
    const struct sc_offer_path *block = &model->offer->paths[hold->place];
    sc_object holder = hold->edge.target, child = model->registers[value];
    while (hold->next_step < block->step_count) {
        int32_t step = block->steps[hold->next_step++];
        if (step == SC_GAP)
            return true;
        uint32_t index = (uint32_t)sc_slot_index(sc_model_shape(model, holder), step);
        sc_model_note_block_store(model, (struct sc_raw_store){holder, child, index, model->now},
                                  block->flags & SC_NO_BARRIER);
        sc_model_set_slot(model, holder, index, child);
    }
    sc_model_set_register(model, hold->to, holder);
    sc_model_release(model);
    model->program.open_blocks--;
    return false;
}

bool sc_model_is_in_block(const struct sc_model *model, sc_object holder)
{
    for (size_t i = 0; model->program.open_blocks && i < model->holds.count; i++)
        if (model->holds.items[i].is_block && model->holds.items[i].edge.target == holder)
            return true;
    return false;
}
