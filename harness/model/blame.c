/* Faults, doubts, and the losses that a program brings on itself. */
#include "model/judge.h"

#include <stdarg.h>

bool sc_blame(struct sc_model *model, enum sc_violation kind, const char *rule, sc_object object,
              const char *what)
{
    sc_blame_collector(model, kind, rule, "%s", what);
    model->fault.object = object;
    model->fault.has_object = true;
    model->fault.is_excusable = kind != SC_MISSED_SWEEP;
    return false;
}

bool sc_blame_collector(struct sc_model *model, enum sc_violation kind, const char *rule,
                        const char *format, ...)
{
    model->fault = (struct sc_fault){.kind = kind, .rule = rule};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(model->fault.what, sizeof model->fault.what, format, arguments);
    va_end(arguments);
    return false;
}

bool sc_doubt(struct sc_model *model, const char *reason)
{
    if (!*model->program.doubt)
        sc_set_text(model->program.doubt, "%s", *reason ? reason : "no reason was given");
    return true;
}

void sc_model_note_mistake(struct sc_model *model, enum sc_control control)
{
    model->program.controls_run |= 1U << control;
    model->program.mistakes |= 1U << control;
}

static bool are_suspect(struct sc_model *model, const sc_object *objects, size_t count)
{
    sc_search_begin(model, SC_FOLLOW_ALL);
    SC_EACH (suspect, &model->suspects)
        sc_search_from(model, *suspect);
    for (size_t i = 0; i < count; i++)
        if (!sc_search_reached(model, objects[i]))
            return false;
    return true;
}

bool sc_model_excuse(struct sc_model *model)
{
    if (model->fault.kind != SC_PREMATURE_SWEEP)
        model->lost.count = 0;
    if (!model->program.mistakes || !model->fault.is_excusable)
        return false;
    if (!model->is_lawless &&
        !(model->lost.count ? are_suspect(model, model->lost.items, model->lost.count)
                            : are_suspect(model, &model->fault.object, 1)))
        return false;
    model->program.controls_seen |= 1U
                                    << (model->is_lawless ? SC_CONTROL_STACK : SC_CONTROL_BARRIER);
    model->program.has_diverged = true;
    return true;
}

bool sc_model_is_conclusive(const struct sc_model *model)
{
    const struct sc_program *program = &model->program;
    const uint32_t hidden_holds = (1U << SC_MAX_PLACES) - 1;
    /* A hidden hold says nothing about the collector, and a mistake that it survived was luck. */
    return !*program->doubt && !(program->controls_run & hidden_holds) &&
           !(program->controls_run & ~program->controls_seen);
}
