/* Tells a violation: the object, its path from a root, the store, the ages and the collection. */
#include "worker/worker.h"

#include <stdarg.h>

static struct sc_model *const model = &sc_worker.model;
static const struct sc_offer *const offer = &sc_worker.offer;

static struct sc_finding *finding(void)
{
    return &sc_worker.channel->progress.finding;
}

void sc_tell(const char *label, const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sc_add_text(finding()->story, "%s\t%s\n", label, text);
}

static const char *shape_name(sc_object object)
{
    return sc_offer_name(offer, SC_SHAPE_NAMES, sc_model_at(model, object)->shape);
}

struct sc_phrase sc_describe_age(sc_object object, uint32_t time)
{
    struct sc_phrase age = {""};
    uint32_t survived = sc_collections_survived(object, time);
    if (sc_model_is(model, object, SC_IS_UNPROTECTED))
        sc_add_text(age.text, "unprotected, ");
    else if (offer->abilities & SC_GENERATIONS)
        sc_add_text(age.text, survived >= offer->minors_to_promote ? "old, " : "young, ");
    sc_add_text(age.text, "survived %u collection%s", survived, sc_plural(survived));
    return age;
}

static void tell_op(const char *label, uint32_t time, const char *suffix)
{
    const struct sc_op *op = sc_op_at(time);
    const char *source = sc_worker.channel->job.source;
    if (op->line && *source)
        sc_tell(label, "%s%s, at %s:%u", sc_op_format(offer, op).text, suffix, source, op->line);
    else
        sc_tell(label, "%s%s, operation %u", sc_op_format(offer, op).text, suffix, time);
}

static void tell_present_op(const char *label)
{
    struct sc_phrase ran = {""};
    if (sc_worker.collection != SC_RAN_NOTHING)
        sc_set_text(ran.text, " (%s)", sc_collection_name(sc_worker.collection));
    tell_op(label, model->now, ran.text);
}

static const char *place_name(const struct sc_visit *visit)
{
    return sc_offer_name(offer, SC_PLACE_NAMES, model->holds.items[visit->index].place);
}

static void add_hop(char *path, size_t size, const struct sc_visit *visit)
{
    if (visit->route == SC_BY_REGISTER) {
        sc_append_text(path, size, "r%u", visit->index);
    } else if (visit->route == SC_BY_HOLD) {
        sc_append_text(path, size, "%s(%s)",
                       visit->parent == SC_NO_PARENT ? "the main stack " : " ", place_name(visit));
    } else if (visit->route == SC_BY_SLOT) {
        sc_object holder = model->search.visits.items[visit->parent].object;
        int32_t label = sc_slot_label(sc_model_shape(model, holder), visit->index);
        if (label < 0)
            sc_append_text(path, size, ".%s", sc_slot_kind(offer, label));
        else
            sc_append_text(path, size, "[%d]", label);
    } else if (visit->route == SC_BY_FINALIZER) {
        sc_append_text(path, size, "a pending finalizer");
    } else {
        sc_append_text(path, size,
                       sc_model_is(model, visit->object, SC_IS_REVIVED) ? "a finalizer's revival"
                                                                        : "an active coroutine");
    }
    sc_append_text(path, size, " -> #%u %s", visit->object, shape_name(visit->object));
}

/* Returns the visit of the root. */
static const struct sc_visit *tell_path(const struct sc_visit *last)
{
    enum { HOPS_SHOWN = 6 };
    const struct sc_visit *hops[HOPS_SHOWN];
    const struct sc_visit *root = last;
    size_t count = 0;
    for (; root->parent != SC_NO_PARENT; root = &model->search.visits.items[root->parent], count++)
        if (count < HOPS_SHOWN)
            hops[count] = root;
    char path[1024] = "";
    add_hop(path, sizeof path, root);
    if (count > HOPS_SHOWN) {
        sc_add_text(path, " -> ... %zu more", count - HOPS_SHOWN);
        count = HOPS_SHOWN;
    }
    while (count > 0)
        add_hop(path, sizeof path, hops[--count]);
    sc_tell("path", "%s", path);
    return root;
}

static void tell_edge(sc_object holder, uint32_t index)
{
    struct sc_signature *signature = &finding()->signature;
    struct sc_edge edge = *sc_model_edge(model, holder, index);
    sc_set_text(signature->shape, "%s", shape_name(holder));
    sc_set_text(signature->slot, "%s",
                sc_slot_kind(offer, sc_slot_label(sc_model_shape(model, holder), index)));
    if (!edge.made_at)
        return;
    const struct sc_op *store = sc_op_at(edge.made_at);
    if (sc_op_is_store(store))
        sc_set_text(signature->path, "%s", sc_offer_name(offer, SC_PATH_NAMES, store->name));
    tell_op("store", edge.made_at, "");
    sc_tell("holder", "#%u %s: %s at the store", holder, shape_name(holder),
            sc_describe_age(holder, edge.made_at).text);
    if (edge.target)
        sc_tell("child", "#%u %s: %s at the store", edge.target, shape_name(edge.target),
                sc_describe_age(edge.target, edge.made_at).text);
}

static sc_object parent_of(const struct sc_visit *visit)
{
    return visit->parent == SC_NO_PARENT ? 0 : model->search.visits.items[visit->parent].object;
}

static void tell_last_hop(const struct sc_visit *visit)
{
    struct sc_signature *signature = &finding()->signature;
    sc_object parent = parent_of(visit);
    if (visit->route == SC_BY_SLOT) {
        tell_edge(parent, visit->index);
    } else if (visit->route == SC_BY_HOLD) {
        sc_set_text(signature->shape, "%s", parent ? shape_name(parent) : "main-stack");
        sc_set_text(signature->slot, "%s", place_name(visit));
        tell_op("hold", model->holds.items[visit->index].edge.made_at, "");
    } else {
        sc_set_text(signature->shape, "%s", shape_name(visit->object));
        sc_set_text(signature->slot, "root");
        if (sc_op_is_store(sc_op_at(model->now))) /* a path that let go of its own operand */
            sc_set_text(signature->path, "%s",
                        sc_offer_name(offer, SC_PATH_NAMES, sc_op_at(model->now)->name));
    }
}

/* What a holder loses while its own store runs out of memory is that store's doing, whichever
 * store made the edge. */
static void blame_failing_store(const struct sc_visit *visit)
{
    const struct sc_op *op = sc_op_at(model->now);
    bool may_fail = sc_worker.program.is_failure_injected || sc_worker.program.heap_limit;
    if (!may_fail || !sc_op_is_store(op))
        return;
    sc_object holder = sc_in_register(op->reg);
    while (visit->object != holder && visit->parent != SC_NO_PARENT)
        visit = &model->search.visits.items[visit->parent];
    if (visit->object != holder)
        return;
    struct sc_signature *signature = &finding()->signature;
    sc_set_text(signature->shape, "%s", shape_name(holder));
    sc_set_text(signature->slot, "allocation-failure");
    sc_set_text(signature->path, "%s", sc_offer_name(offer, SC_PATH_NAMES, op->name));
}

static const char *rule_for_loss(const struct sc_visit *visit, const struct sc_visit *root)
{
    sc_object holder = parent_of(visit);
    if (visit->route == SC_BY_HOLD)
        return "stack.scanned";
    if (root->route == SC_BY_FINALIZER)
        return "finalizer.keeps";
    if (holder && sc_slot_at(sc_model_shape(model, holder), visit->index)->strength != SC_STRONG)
        return "weak.ephemeron";
    if (holder && sc_model_is(model, holder, SC_IS_UNPROTECTED))
        return "barrier.unprotected";
    if (sc_worker.collection >= SC_RAN_MARKING)
        return "incremental.marking";
    bool holder_is_old =
        holder && sc_collections_survived(holder, model->now) >= offer->minors_to_promote;
    return holder_is_old && sc_worker.collection == SC_RAN_MINOR ? "barrier.old-to-young"
                                                                 : "live.reachable";
}

static const struct sc_visit *find_route(sc_object object)
{
    sc_search_must_live(model);
    SC_EACH (visit, &model->search.visits)
        if (visit->object == object)
            return visit;
    return NULL;
}

static void tell_unreachable(const struct sc_fault *fault)
{
    const struct sc_model_object *object = sc_model_at(model, fault->object);
    tell_op("made by", object->born_at, "");
    if (!fault->count)
        return;
    sc_tell("kept for", "%u full collections, where the collector declares %u",
            model->majors - object->since, offer->majors_to_settle);
    if (object->state == SC_WAITING && !sc_declared(SC_HOLDERS_FIRST))
        sc_tell("hint", "if a finalizer waits for those that reach it, declare SC_HOLDERS_FIRST");
    sc_tell("in all", "%u object%s in %u independent subgraph%s", fault->count,
            sc_plural(fault->count), fault->subgraphs, sc_plural(fault->subgraphs));
}

__attribute__((noreturn)) static void conclude(enum sc_violation kind, const char *rule,
                                               sc_object culprit)
{
    tell_present_op(kind == SC_PREMATURE_SWEEP ? "lost in" : "seen in");
    finding()->signature.kind = kind;
    sc_set_text(finding()->rule, "%s", rule);
    if (*sc_worker.channel->job.drawing)
        sc_draw_heap(culprit);
    sc_exit_worker(SC_WORKER_VIOLATION);
}

void sc_report_fault(const struct sc_fault *fault)
{
    const char *rule = fault->rule;
    if (fault->object)
        sc_set_text(finding()->message, "#%u %s %s", fault->object, shape_name(fault->object),
                    fault->what);
    else
        sc_set_text(finding()->message, "an empty slot or register %s", fault->what);

    /* What is overdue has no path but from the very finalizer that should have run. */
    const struct sc_visit *visit =
        fault->object && !fault->count ? find_route(fault->object) : NULL;
    if (visit) {
        const struct sc_visit *root = tell_path(visit);
        rule = rule ? rule : rule_for_loss(visit, root);
    } else if (fault->object) {
        sc_set_text(finding()->signature.shape, "%s", shape_name(fault->object));
        tell_unreachable(fault);
    }
    if (fault->holder)
        tell_edge(fault->holder, fault->index);
    else if (visit)
        tell_last_hop(visit);
    if (visit && !fault->holder)
        blame_failing_store(visit);
    conclude(fault->kind, rule ? rule : "live.reachable", fault->object);
}

void sc_report(enum sc_violation kind, const char *rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding()->message, sizeof finding()->message, format, arguments);
    va_end(arguments);
    conclude(kind, rule, 0);
}
