/* Reads back everything that the registers strongly reach. It follows a spanning tree, and reads
 * each object's largest subtree last, in the object's own register. So a heap of n objects takes at
 * most log2(n) registers. */
#include "engine/engine.h"

#include <sys/param.h>

static void plan(struct sc_engine *engine)
{
    struct sc_model *model = &engine->model;
    sc_search_begin(model, SC_FOLLOW_SLOTS);
    sc_search_from_registers(model, SC_PROGRAM_REGISTERS);
    engine->tree.count = 0;
    sc_reserve(&engine->positions, model->objects.count);
    SC_EACH (visit, &model->search.visits) {
        engine->positions.items[visit->object] = (uint32_t)engine->tree.count;
        sc_push(&engine->tree,
                (struct sc_branch){visit->object, visit->parent, visit->index, 1, 0});
    }
    struct sc_branch *tree = engine->tree.items;
    for (size_t position = engine->tree.count; position-- > 0;) {
        if (tree[position].parent == SC_NO_PARENT)
            continue;
        struct sc_branch *parent = &tree[tree[position].parent];
        parent->size += tree[position].size;
        if (!parent->largest_child || tree[position].size > tree[parent->largest_child].size)
            parent->largest_child = (uint32_t)position;
    }
}

static void check_payload(struct sc_engine *engine, unsigned reg)
{
    struct sc_model *model = &engine->model;
    sc_object object = sc_in_register(engine, reg);
    uint32_t bytes = sc_model_at(model, object)->payload_bytes;
    engine->channel->tally.unread += bytes && !engine->adapter.payload_intact;
    if (!bytes || !engine->adapter.payload_intact)
        return;
    bool is_intact =
        engine->adapter.payload_intact(engine->context, reg, sc_model_id(model, object), bytes);
    sc_enforce(engine, sc_judge_payload(model, object, is_intact));
}

static void read_subtree(struct sc_engine *engine, unsigned reg, uint32_t position);

static void read_smaller_subtrees(struct sc_engine *engine, unsigned reg, uint32_t position)
{
    const struct sc_model *model = &engine->model;
    const struct sc_branch *tree = engine->tree.items;
    sc_object holder = sc_in_register(engine, reg);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    for (uint32_t index = 0; index < sc_model_slot_count(model, holder); index++) {
        if (sc_slot_at(shape, index)->strength != SC_STRONG ||
            sc_in_register(engine, reg) != holder)
            continue;
        sc_object target = sc_model_edge(model, holder, index)->target;
        uint32_t child = target ? engine->positions.items[target] : 0;
        bool is_branch = target && tree[child].parent == position && tree[child].index == index;
        if (is_branch && child == tree[position].largest_child)
            continue;
        sc_load_slot(engine, reg + 1, reg, index);
        if (is_branch)
            read_subtree(engine, reg + 1, child);
    }
}

/* An expected loss in the middle of the audit empties a register, and ends that part of it. */
static void read_subtree(struct sc_engine *engine, unsigned reg, uint32_t position)
{
    while (sc_in_register(engine, reg)) {
        check_payload(engine, reg);
        read_smaller_subtrees(engine, reg, position);
        position = engine->tree.items[position].largest_child;
        if (!position || !sc_in_register(engine, reg))
            return;
        sc_load_slot(engine, reg, reg, engine->tree.items[position].index);
    }
}

void sc_run_audit(struct sc_engine *engine, const struct sc_op *op)
{
    (void)op;
    if (engine->model.program.is_failure_injected) /* a load has no way to report one */
        sc_run_fail_allocation(engine, &(struct sc_op){.count = 0});
    plan(engine);
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++) {
        if (!sc_in_register(engine, reg))
            continue;
        uint32_t position = engine->positions.items[sc_in_register(engine, reg)];
        sc_load_register(engine, SC_SCRATCH, reg);
        if (engine->tree.items[position].index == reg)
            read_subtree(engine, SC_SCRATCH, position);
    }
    for (unsigned reg = SC_SCRATCH; reg < SC_NIL; reg++)
        if (sc_in_register(engine, reg))
            sc_drop_register(engine, reg);
}

/* With no word of what is reclaimed, a lost object shows once its memory has been reused. Freed
 * fillers may be first in line for that, so each round allocates more than the one before. */
void sc_reuse_and_audit(struct sc_engine *engine)
{
    enum { SPARE = 16, MOST_EXTRA = 4096 };
    const struct sc_model *model = &engine->model;
    struct sc_counts *counts = &engine->counts;
    uint32_t objects = (uint32_t)model->objects.count - 1;
    uint32_t made_since = objects - counts->objects_at_last_reuse;
    /* A program that only repeats itself must not need ever more, or it would seem to leak. */
    uint32_t most = MAX(counts->fillers,
                        2 * MIN(objects, (uint32_t)model->active.count + made_since) + MOST_EXTRA);
    counts->fillers = MIN(counts->fillers + 2 * made_since + SPARE, most);
    counts->objects_at_last_reuse = objects;
    if (model->program.is_failure_injected)
        return;
    bool has_room = objects && !model->program.heap_limit;
    for (uint32_t made = 0; has_room && made < counts->fillers; made++) {
        sc_object object = objects - made % objects;
        const struct sc_model_object *like = sc_model_at(model, object);
        if (sc_model_shape(model, object)->max_objects ||
            (made >= objects && sc_model_bytes_of(model, object) > MOST_EXTRA))
            continue;
        struct sc_allocation filler = {SC_SCRATCH, SC_FILLER_ID, like->shape, like->size,
                                       like->payload_bytes};
        has_room = engine->adapter.allocate(engine->context, &filler);
        sc_drop_register(engine, SC_SCRATCH);
    }
    sc_run_audit(engine, NULL);
}
