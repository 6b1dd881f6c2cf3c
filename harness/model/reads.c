/* Verdicts on what the program reads back. */
#include "model/judge.h"

static bool may_read_empty(struct sc_model *model, sc_object holder, struct sc_edge weak)
{
    if (sc_model_is(model, weak.target, SC_IS_RECLAIMED) ||
        sc_model_has_lapsed(model, holder, weak))
        return true;
    sc_model_look_at(model, weak.target);
    return sc_model_has_lapsed(model, holder, weak);
}

/* The holder is in a register, since it is being read. */
static bool is_value_of_rooted_key(struct sc_model *model, sc_object holder, uint32_t index)
{
    if (sc_slot_at(sc_model_shape(model, holder), index)->strength != SC_EPHEMERON_VALUE)
        return false;
    struct sc_edge key = *sc_model_edge(model, holder, index - 1);
    return sc_model_is_surely_rooted(model, key.target) && !sc_model_has_lapsed(model, holder, key);
}

static bool judge_revival(struct sc_model *model, sc_object holder, uint32_t index, unsigned to)
{
    sc_object target = sc_model_edge(model, holder, index)->target;
    if (sc_model_is(model, target, SC_IS_RECLAIMED))
        return sc_blame(model, SC_WEAK_VIOLATION, "weak.cleared", target,
                        "was reclaimed, yet a weak slot still gave it");
    if (!is_value_of_rooted_key(model, holder, index))
        sc_model_look_at(model, target);
    enum sc_state state = sc_model_at(model, target)->state;
    if (state == SC_GARBAGE && sc_model_has_waited_too_long(model, target) &&
        !sc_model_declares(model, SC_CONSERVATIVE))
        return sc_blame(model, SC_WEAK_VIOLATION, "weak.cleared", target,
                        "should be long dead, yet a weak slot still gave it");
    if (state == SC_ROOTED)
        sc_model_set_register(model, to, target);
    else
        sc_model_revive(model, target, to);
    return sc_judge_lost(model);
}

static bool judge_slot(struct sc_model *model, sc_object holder, uint32_t index, sc_object found,
                       unsigned to)
{
    enum sc_strength strength = sc_slot_at(sc_model_shape(model, holder), index)->strength;
    sc_object target = sc_model_edge(model, holder, index)->target;
    if (found && found != target && strength != SC_STRONG && target &&
        sc_model_is(model, target, SC_IS_RECLAIMED))
        return sc_blame(model, SC_WEAK_VIOLATION, "weak.cleared", target,
                        "was reclaimed, and a weak slot to it was left dangling");
    if (found != target && (found || strength == SC_STRONG))
        return sc_blame(model, SC_CORRUPTION, "heap.intact", target, "did not read back");
    if (found && strength != SC_STRONG)
        return judge_revival(model, holder, index, to);
    uint32_t governing = strength == SC_EPHEMERON_VALUE ? index - 1 : index;
    if (found != target && !may_read_empty(model, holder, *sc_model_edge(model, holder, governing)))
        return sc_blame(
            model, SC_WEAK_VIOLATION, governing == index ? "weak.kept" : "weak.ephemeron", target,
            governing == index ? "has always been reachable, yet a weak slot lost it"
                               : "was dropped from an ephemeron whose key is reachable");
    sc_model_set_register(model, to, found);
    return true;
}

/* Another object's id where one was expected means that its memory has been reused. */
static bool explain_reading(struct sc_model *model, sc_id found)
{
    struct sc_fault *fault = &model->fault;
    sc_object other = sc_model_object_of(model, found);
    if (fault->kind != SC_CORRUPTION)
        return false;
    if (found == SC_FILLER_ID && fault->object)
        sc_blame(model, SC_PREMATURE_SWEEP, NULL, fault->object,
                 "was reachable, yet its memory was given to a new object");
    else if (!found)
        sc_set_text(fault->reading, "empty");
    else if (other == UINT32_MAX)
        sc_set_text(fault->reading, "id %u, which no object of this program has", found);
    else
        sc_set_text(fault->reading, "#%u", other);
    return false;
}

bool sc_judge_load(struct sc_model *model, sc_object holder, uint32_t index, sc_id found,
                   unsigned to)
{
    struct sc_fault *fault = &model->fault;
    bool is_weak = sc_slot_at(sc_model_shape(model, holder), index)->strength != SC_STRONG;
    model->program.has_diverged |= is_weak;
    if (judge_slot(model, holder, index, sc_model_object_of(model, found), to))
        return true;
    bool is_about_slot = fault->kind != SC_PREMATURE_SWEEP;
    /* A load that collects may sweep its own result, which is judged only afterwards. */
    SC_EACH (object, &model->reclaimed)
        if (is_weak && *object == fault->object && fault->kind == SC_CORRUPTION)
            sc_blame(model, SC_WEAK_VIOLATION, "weak.cleared", *object,
                     "was reclaimed by the very load that a weak slot gave it to");
    explain_reading(model, found);
    fault->holder = is_about_slot ? holder : 0;
    fault->index = index;
    return false;
}

bool sc_judge_register(struct sc_model *model, sc_object expected, sc_id found)
{
    return found == sc_model_id(model, expected) ||
           sc_blame(model, SC_CORRUPTION, "heap.intact", expected, "did not read back") ||
           explain_reading(model, found);
}

bool sc_judge_payload(struct sc_model *model, sc_object object, bool is_intact)
{
    return is_intact ||
           sc_blame(model, SC_CORRUPTION, "heap.intact", object, "has a damaged payload");
}

bool sc_judge_identity(struct sc_model *model, sc_object object, uint64_t identity)
{
    struct sc_model_object *known = sc_model_at(model, object);
    if (known->flags & SC_HAS_IDENTITY && known->identity != identity)
        return sc_blame(model, SC_CORRUPTION, "heap.identity", object, "changed its identity");
    known->flags |= SC_HAS_IDENTITY;
    known->identity = identity;
    return true;
}

bool sc_judge_location(struct sc_model *model, sc_object object, uint64_t location)
{
    SC_EACH (pin, &model->pins)
        if (pin->edge.target == object && pin->location != location)
            return sc_blame(model, SC_CORRUPTION, "heap.pinned", object,
                            "moved while it was pinned");
    return true;
}

bool sc_judge_revived(struct sc_model *model, sc_id id, unsigned to)
{
    sc_object object = sc_model_object_of(model, id);
    if (object == UINT32_MAX || !sc_model_is(model, object, SC_IS_REVIVED))
        return sc_blame_collector(
            model, SC_FINALIZER_VIOLATION, "finalizer.keeps",
            "a finalizer revived an object with id %u, which is not the one it was for", id);
    sc_model_set_register(model, to, object);
    sc_model_take_revived(model, object);
    return true;
}

bool sc_judge_end_of_hold(struct sc_model *model, uint32_t top_hold)
{
    return sc_model_at(model, sc_model_stack(model))->top_hold == top_hold ||
           sc_blame_collector(model, SC_CORRUPTION, "heap.intact",
                              "a hold ended before it was released");
}

bool sc_judge_end_of_resume(struct sc_model *model, size_t running)
{
    return model->thread.running.count == running ||
           sc_blame_collector(model, SC_CORRUPTION, "heap.intact",
                              "a coroutine stopped before it yielded or finished");
}
