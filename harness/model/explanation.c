/* Explains a fault: the object, its path from a root, the store, the ages and the collection. The
 * same facts give it its signature and, for a loss, its rule. */
#include "model/judge.h"

#include <stdarg.h>

struct account {
    struct sc_model *model;
    const struct sc_op *journal;
    const char *source;
    struct sc_finding *finding;
};

static const struct sc_op *op_at(const struct account *account, uint32_t time)
{
    return &account->journal[time - 1];
}

SC_PRINTF(3)
static void tell(const struct account *account, const char *label, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sc_add_text(account->finding->story, "%s\t%s\n", label, text);
}

static const char *shape_name(const struct sc_model *model, sc_object object)
{
    return sc_offer_name(model->offer, SC_SHAPE_NAMES, sc_model_at(model, object)->shape);
}

static void tell_op(const struct account *account, const char *label, uint32_t time,
                    const char *suffix)
{
    struct sc_model *model = account->model;
    const struct sc_op *op = op_at(account, time);
    const char *source = account->source;
    if (op->line && *source)
        tell(account, label, "%s%s, at %s:%u", sc_op_format(model->offer, op).text, suffix, source,
             op->line);
    else
        tell(account, label, "%s%s, operation %u", sc_op_format(model->offer, op).text, suffix,
             time);
}

static void tell_store(const struct account *account, const char *label, uint32_t time)
{
    const struct sc_offer *offer = account->model->offer;
    const struct sc_op *op = op_at(account, time);
    const char *phase = sc_model_phase_at(account->model, time);
    struct sc_phrase when = {""};
    if (sc_op_has_path(op) && offer->paths[op->name].is_tiered)
        sc_add_text(when.text, " (tier %s)",
                    sc_offer_name(offer, SC_TIER_NAMES, offer->paths[op->name].tier));
    if (phase)
        sc_add_text(when.text, " (phase %s)", phase);
    tell_op(account, label, time, when.text);
}

static void sign_path(const struct account *account, uint32_t time)
{
    const struct sc_op *op = op_at(account, time);
    if (sc_op_has_path(op))
        sc_set_text(account->finding->signature.path, "%s",
                    sc_offer_name(account->model->offer, SC_PATH_NAMES, op->name));
}

static void tell_present_op(const struct account *account, const char *label)
{
    struct sc_model *model = account->model;
    struct sc_phrase ran = {""};
    if (model->thread.collection != SC_RAN_NOTHING)
        sc_set_text(ran.text, " (%s)", sc_collection_name(model->thread.collection));
    tell_op(account, label, model->now, ran.text);
}

static const char *place_name(const struct sc_model *model, const struct sc_visit *visit)
{
    const struct sc_model_hold *hold = &model->holds.items[visit->index];
    return sc_offer_name(model->offer, hold->is_block ? SC_PATH_NAMES : SC_PLACE_NAMES,
                         hold->place);
}

static void add_hop(const struct sc_model *model, char *path, size_t size,
                    const struct sc_visit *visit)
{
    if (visit->route == SC_BY_REGISTER) {
        sc_append_text(path, size, "r%u", visit->index);
    } else if (visit->route == SC_BY_HOLD) {
        unsigned thread = model->holds.items[visit->index].thread;
        if (visit->parent == SC_NO_PARENT && thread)
            sc_append_text(path, size, "the stack of t%u", thread);
        else if (visit->parent == SC_NO_PARENT)
            sc_append_text(path, size, "the main stack");
        sc_append_text(path, size, " (%s)", place_name(model, visit));
    } else if (visit->route == SC_BY_SLOT) {
        sc_object holder = model->search.visits.items[visit->parent].object;
        int32_t label = sc_slot_label(sc_model_shape(model, holder), visit->index);
        if (label < 0)
            sc_append_text(path, size, ".%s", sc_slot_kind(model->offer, label));
        else
            sc_append_text(path, size, "[%d]", label);
    } else if (visit->route == SC_BY_PIN) {
        sc_append_text(path, size, "pin %u", visit->index);
    } else if (visit->route == SC_BY_FINALIZER) {
        sc_append_text(path, size, "a pending finalizer");
    } else {
        sc_append_text(path, size,
                       sc_model_is(model, visit->object, SC_IS_REVIVED) ? "a finalizer's revival"
                                                                        : "an active coroutine");
    }
    sc_append_text(path, size, " -> #%u %s", visit->object, shape_name(model, visit->object));
}

/* Returns the visit of the root. */
static const struct sc_visit *tell_path(const struct account *account, const struct sc_visit *last)
{
    struct sc_model *model = account->model;
    enum { HOPS_SHOWN = 6 };
    const struct sc_visit *hops[HOPS_SHOWN];
    const struct sc_visit *root = last;
    size_t count = 0;
    for (; root->parent != SC_NO_PARENT; root = &model->search.visits.items[root->parent], count++)
        if (count < HOPS_SHOWN)
            hops[count] = root;
    char path[1024] = "";
    add_hop(model, path, sizeof path, root);
    if (count > HOPS_SHOWN) {
        sc_add_text(path, " -> ... %zu more", count - HOPS_SHOWN);
        count = HOPS_SHOWN;
    }
    while (count > 0)
        add_hop(model, path, sizeof path, hops[--count]);
    tell(account, "path", "%s", path);
    return root;
}

static void tell_edge(const struct account *account, sc_object holder, uint32_t index)
{
    struct sc_model *model = account->model;
    struct sc_signature *signature = &account->finding->signature;
    struct sc_edge edge = *sc_model_edge(model, holder, index);
    sc_set_text(signature->shape, "%s", shape_name(model, holder));
    sc_set_text(signature->slot, "%s",
                sc_slot_kind(model->offer, sc_slot_label(sc_model_shape(model, holder), index)));
    if (!edge.made_at)
        return;
    sign_path(account, edge.made_at);
    tell_store(account, "store", edge.made_at);
    tell(account, "holder", "#%u %s: %s at the store", holder, shape_name(model, holder),
         sc_model_tell_age(model, holder, edge.made_at).text);
    if (edge.target)
        tell(account, "child", "#%u %s: %s at the store", edge.target,
             shape_name(model, edge.target),
             sc_model_tell_age(model, edge.target, edge.made_at).text);
}

static sc_object parent_of(const struct sc_model *model, const struct sc_visit *visit)
{
    return visit->parent == SC_NO_PARENT ? 0 : model->search.visits.items[visit->parent].object;
}

static void tell_last_hop(const struct account *account, const struct sc_visit *visit)
{
    struct sc_model *model = account->model;
    struct sc_signature *signature = &account->finding->signature;
    sc_object parent = parent_of(model, visit);
    if (visit->route == SC_BY_SLOT) {
        tell_edge(account, parent, visit->index);
    } else if (visit->route == SC_BY_HOLD) {
        sc_set_text(signature->shape, "%s",
                    parent                                    ? shape_name(model, parent)
                    : model->holds.items[visit->index].thread ? "thread-stack"
                                                              : "main-stack");
        sc_set_text(signature->slot, "%s", place_name(model, visit));
        tell_op(account, "hold", model->holds.items[visit->index].edge.made_at, "");
    } else {
        sc_set_text(signature->shape, "%s", shape_name(model, visit->object));
        sc_set_text(signature->slot, "root");
        sign_path(account, model->now); /* a path that let go of its own operand */
    }
}

/* What a holder loses while its own store runs out of memory is that store's doing, whichever
 * store made the edge. */
static void blame_failing_store(const struct account *account, const struct sc_visit *visit)
{
    struct sc_model *model = account->model;
    const struct sc_op *op = op_at(account, model->now);
    bool may_fail = model->program.is_failure_injected || model->program.heap_limit;
    if (!may_fail || !sc_op_is_store(op))
        return;
    sc_object holder = model->registers[op->reg];
    while (visit->object != holder && visit->parent != SC_NO_PARENT)
        visit = &model->search.visits.items[visit->parent];
    if (visit->object != holder)
        return;
    struct sc_signature *signature = &account->finding->signature;
    sc_set_text(signature->shape, "%s", shape_name(model, holder));
    sc_set_text(signature->slot, "allocation-failure");
    sc_set_text(signature->path, "%s", sc_offer_name(model->offer, SC_PATH_NAMES, op->name));
}

static const char *rule_for_loss(const struct sc_model *model, const struct sc_visit *visit,
                                 const struct sc_visit *root)
{
    sc_object holder = parent_of(model, visit);
    if (visit->route == SC_BY_HOLD)
        return "stack.scanned";
    if (visit->route == SC_BY_PIN)
        return "heap.pinned";
    if (root->route == SC_BY_FINALIZER)
        return "finalizer.keeps";
    if (holder && sc_slot_at(sc_model_shape(model, holder), visit->index)->strength != SC_STRONG)
        return "weak.ephemeron";
    if (holder && sc_model_is(model, holder, SC_IS_UNPROTECTED))
        return "barrier.unprotected";
    if (model->thread.collection >= SC_RAN_MARKING)
        return "incremental.marking";
    bool holder_is_old =
        holder && sc_model_survivals(model, holder, model->now) >= model->offer->minors_to_promote;
    return holder_is_old && model->thread.collection == SC_RAN_MINOR ? "barrier.old-to-young"
                                                                     : "live.reachable";
}

static const struct sc_visit *find_route(struct sc_model *model, sc_object object)
{
    sc_search_must_live(model);
    SC_EACH (visit, &model->search.visits)
        if (visit->object == object)
            return visit;
    return NULL;
}

static void tell_unreachable(const struct account *account, const struct sc_fault *fault)
{
    struct sc_model *model = account->model;
    const struct sc_model_object *object = sc_model_at(model, fault->object);
    tell_op(account, "made by", object->born_at, "");
    if (!fault->count)
        return;
    tell(account, "kept for", "%u full collections, where the collector declares %u",
         model->majors - object->since, model->offer->majors_to_settle);
    if (object->state == SC_WAITING && !sc_model_declares(model, SC_HOLDERS_FIRST))
        tell(account, "hint",
             "if a finalizer waits for those that reach it, declare SC_HOLDERS_FIRST");
    tell(account, "in all", "%u object%s in %u independent subgraph%s", fault->count,
         sc_plural(fault->count), fault->subgraphs, sc_plural(fault->subgraphs));
}

/* The time of the store that took the object, or failing that what led to it, out of the marker's
 * way; or 0. It searches anew. */
static uint32_t find_deletion(struct sc_model *model, sc_object object)
{
    SC_EACH (deletion, &model->deletions)
        if (deletion->target == object)
            return deletion->made_at;
    sc_search_begin(model, SC_FOLLOW_SLOTS);
    SC_EACH (deletion, &model->deletions) {
        sc_search_from(model, deletion->target);
        if (sc_search_reached(model, object))
            return deletion->made_at;
    }
    return 0;
}

/* The time of the latest load by a path in the latest cycle, if it gave what is now in the
 * register; or 0. */
static uint32_t find_load(const struct account *account, unsigned reg)
{
    uint32_t time = account->model->now;
    while (time > account->model->program.cycle.stopped_at[0] &&
           (op_at(account, time)->skipped || !sc_op_has(op_at(account, time), 'd') ||
            op_at(account, time)->value != reg))
        time--;
    return op_at(account, time)->kind == SC_OP_GET ? time : 0;
}

/* A marker that relies on a load or deletion barrier loses an object where it was taken from. */
static void tell_hiding(const struct account *account, struct sc_visit visit)
{
    const struct sc_cycle *cycle = &account->model->program.cycle;
    if (!cycle->steps || !(cycle->is_on || cycle->ended_at >= account->model->program.collected_at))
        return;
    uint32_t loaded_at = visit.route == SC_BY_REGISTER ? find_load(account, visit.index) : 0;
    uint32_t deleted_at = find_deletion(account->model, visit.object);
    if (loaded_at)
        tell_store(account, "load", loaded_at);
    if (deleted_at)
        tell_store(account, "deletion", deleted_at);
    if (!*account->finding->signature.path && (loaded_at || deleted_at))
        sign_path(account, loaded_at ? loaded_at : deleted_at);
}

/* Returns the rule, if the object's route gives one. */
static const char *tell_object(const struct account *account, const struct sc_fault *fault)
{
    struct sc_model *model = account->model;
    if (fault->object)
        sc_set_text(account->finding->message, "#%u %s %s", fault->object,
                    shape_name(model, fault->object), fault->what);
    else
        sc_set_text(account->finding->message, "an empty slot or register %s", fault->what);
    if (*fault->reading)
        tell(account, "read", "%s", fault->reading);

    /* What is overdue has no path but from the very finalizer that should have run. */
    const struct sc_visit *visit =
        fault->object && !fault->count ? find_route(model, fault->object) : NULL;
    const char *rule =
        visit ? rule_for_loss(model, visit, tell_path(account, visit)) : "live.reachable";
    if (!visit && fault->object) {
        sc_set_text(account->finding->signature.shape, "%s", shape_name(model, fault->object));
        tell_unreachable(account, fault);
    }
    if (fault->holder) {
        tell_edge(account, fault->holder, fault->index);
    } else if (visit) {
        tell_last_hop(account, visit);
        blame_failing_store(account, visit);
    }
    if (visit && (fault->kind == SC_PREMATURE_SWEEP || fault->kind == SC_CORRUPTION))
        tell_hiding(account, *visit);
    return rule;
}

void sc_explain(struct sc_model *model, const struct sc_op *journal, const char *source,
                struct sc_finding *finding)
{
    const struct account account = {model, journal, source, finding};
    const struct sc_fault *fault = &model->fault;
    sc_set_text(finding->message, "%s", fault->what);
    const char *rule = fault->has_object ? tell_object(&account, fault) : NULL;
    tell_present_op(&account, fault->kind == SC_PREMATURE_SWEEP ? "lost in" : "seen in");
    finding->signature.kind = fault->kind;
    sc_set_text(finding->rule, "%s", fault->rule ? fault->rule : rule);
}
