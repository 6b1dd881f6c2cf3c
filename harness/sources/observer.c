/* Turns what a program does into features, and keeps the programs that have a new one. */
#include "sources/observer.h"

#include "base/random.h"
#include "trace/trace.h"

#include <sys/param.h>

enum { WATCHED_OBJECTS = 16, WATCHED_SLOTS = 4 };

static void note(struct sc_observer *observer, uint64_t description)
{
    struct sc_channel *channel = observer->engine->channel;
    uint32_t feature = (uint32_t)(sc_mix(description) % SC_FEATURES);
    if (!sc_add_feature(&channel->guide.seen, feature))
        return;
    struct sc_novelties *novelties = &observer->novelties;
    novelties->features[novelties->count++ % SC_COUNT(novelties->features)] = feature;
    observer->novel = observer->seen;
}

/* Whether it has been through none, one or more of the collections before the last. */
static uint64_t age_of(const struct sc_observer *observer, uint32_t time)
{
    return (time < observer->collected_at) + (time < observer->collected_before);
}

static uint64_t describe_object(const struct sc_observer *observer, sc_object object)
{
    const unsigned told = SC_IS_UNPROTECTED | SC_HAS_FINALIZER | SC_IS_STARTED;
    const struct sc_model_object *seen = sc_model_at(&observer->engine->model, object);
    return (uint64_t)(seen->flags & told) << 2 | age_of(observer, seen->born_at);
}

/* What the collection had to get right: each new edge, by the kinds and ages of its two ends. */
static void note_collection(struct sc_observer *observer)
{
    const struct sc_model *model = &observer->engine->model;
    size_t first = model->active.count - MIN(model->active.count, WATCHED_OBJECTS);
    for (size_t position = first; position < model->active.count; position++) {
        sc_object holder = model->active.items[position];
        if (sc_model_is(model, holder, SC_IS_RECLAIMED))
            continue;
        uint32_t slots = MIN(sc_model_slot_count(model, holder), WATCHED_SLOTS);
        for (uint32_t index = 0; index < slots; index++) {
            const struct sc_edge *edge = sc_model_edge(model, holder, index);
            if (!edge->target || edge->made_at < observer->collected_at)
                continue;
            uint64_t strength = sc_slot_at(sc_model_shape(model, holder), index)->strength;
            bool is_only_hold = sc_model_at(model, edge->target)->referrers <= 1;
            note(observer, UINT64_C(1) << 63 | (uint64_t)model->program.last_collection << 56 |
                               strength << 48 | describe_object(observer, holder) << 24 |
                               describe_object(observer, edge->target) << 1 | is_only_hold);
        }
    }
    observer->collected_before = observer->collected_at;
    observer->collected_at = model->program.collected_at;
}

/* Each kind of operation, by each of its shapes or paths, in each phase and mode. */
static void note_op(struct sc_observer *observer, const struct sc_op *op)
{
    const struct sc_model *model = &observer->engine->model;
    note(observer, UINT64_C(1) << 62 | (uint64_t)model->program.last_collection << 32 |
                       model->program.mode << 16 | op->kind << 8 | op->name);
}

void sc_observe(struct sc_observer *observer)
{
    const struct sc_channel *channel = observer->engine->channel;
    uint32_t first = observer->seen;
    observer->seen = channel->progress.started;
    for (uint32_t place = first; place < observer->seen; place++)
        observer->ran += !channel->journal[place].skipped;
    observer->is_on = observer->ran <= SC_SPECIMEN_OPS + SC_ENDING_OPS;
    if (!observer->is_on)
        return;
    for (uint32_t place = first; place < observer->seen; place++)
        if (!channel->journal[place].skipped)
            note_op(observer, &channel->journal[place]);
    if (observer->engine->model.program.collected_at > observer->collected_at)
        note_collection(observer);
}

void sc_observer_start(struct sc_observer *observer, struct sc_engine *engine,
                       const struct sc_specimen *retried)
{
    struct sc_guide *guide = &engine->channel->guide;
    uint32_t start = engine->channel->progress.written;
    *observer = (struct sc_observer){
        .engine = engine,
        .is_on = retried || (guide->count < SC_COUNT(guide->specimens) &&
                             guide->op_count + SC_SPECIMEN_OPS <= SC_COUNT(guide->ops)),
        .retried = retried ? &guide->specimens[retried - guide->specimens] : NULL,
        .start = start,
        .seen = start,
    };
}

static void add_specimen(const struct sc_observer *observer)
{
    struct sc_channel *channel = observer->engine->channel;
    struct sc_guide *guide = &channel->guide;
    struct sc_specimen specimen = {guide->op_count, 0, observer->novelties};
    for (uint32_t place = observer->start; place < observer->novel; place++) {
        const struct sc_op *op = &channel->journal[place];
        if (!op->skipped && op->kind != SC_OP_RESET && specimen.count < SC_SPECIMEN_OPS)
            guide->ops[specimen.first + specimen.count++] = *op;
    }
    guide->op_count += specimen.count;
    if (specimen.count)
        guide->specimens[guide->count++] = specimen;
}

void sc_observer_finish(struct sc_observer *observer)
{
    if (observer->retried)
        observer->retried->novelties = observer->novelties;
    else if (observer->novelties.count)
        add_specimen(observer);
    *observer = (struct sc_observer){0};
}
