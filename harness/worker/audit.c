/* Reads back everything that the registers strongly reach. */
#include "worker/worker.h"

#include <sys/param.h>

static struct sc_model *const model = &sc_worker.model;

/* A spanning tree. Each object's largest subtree is read last, in the object's own register, so a
 * heap of n objects takes at most log2(n) registers. */
struct branch {
    sc_object object;
    uint32_t index;         /* of its slot in the parent */
    uint32_t size;          /* of its subtree */
    uint32_t largest_child; /* a position; 0 for none, since that is a root's */
};
static SC_ARRAY(struct branch) tree;
static SC_ARRAY(uint32_t) positions; /* by object */
static SC_ARRAY(uint32_t) parents;   /* by position */

static void plan(void)
{
    sc_search_begin(model, SC_FOLLOW_SLOTS);
    sc_search_from_registers(model, SC_PROGRAM_REGISTERS);
    tree.count = parents.count = 0;
    sc_reserve(&positions, model->objects.count);
    SC_EACH (visit, &model->search.visits) {
        positions.items[visit->object] = (uint32_t)tree.count;
        sc_push(&tree, (struct branch){visit->object, visit->index, 1, 0});
        sc_push(&parents, visit->parent);
    }
    for (size_t position = tree.count; position-- > 0;) {
        if (parents.items[position] == SC_NO_PARENT)
            continue;
        struct branch *parent = &tree.items[parents.items[position]];
        parent->size += tree.items[position].size;
        if (!parent->largest_child ||
            tree.items[position].size > tree.items[parent->largest_child].size)
            parent->largest_child = (uint32_t)position;
    }
}

static void check_payload(unsigned reg)
{
    sc_object object = sc_in_register(reg);
    uint32_t bytes = sc_model_at(model, object)->payload_bytes;
    sc_worker.channel->tally.unread += bytes && !sc_worker.adapter.payload_intact;
    if (bytes && sc_worker.adapter.payload_intact &&
        !sc_worker.adapter.payload_intact(sc_worker.context, reg, sc_id_of(object), bytes))
        sc_handle_fault(&(struct sc_fault){.kind = SC_CORRUPTION,
                                           .rule = "heap.intact",
                                           .what = "has a damaged payload",
                                           .object = object});
}

static void read_subtree(unsigned reg, uint32_t position);

static void read_smaller_subtrees(unsigned reg, uint32_t position)
{
    sc_object holder = sc_in_register(reg);
    const struct sc_offer_shape *shape = sc_model_shape(model, holder);
    for (uint32_t index = 0; index < sc_model_slot_count(model, holder); index++) {
        if (sc_slot_at(shape, index)->strength != SC_STRONG || sc_in_register(reg) != holder)
            continue;
        sc_object target = sc_model_edge(model, holder, index)->target;
        uint32_t child = target ? positions.items[target] : 0;
        bool is_branch =
            target && parents.items[child] == position && tree.items[child].index == index;
        if (is_branch && child == tree.items[position].largest_child)
            continue;
        sc_load_slot(reg + 1, reg, index);
        if (is_branch)
            read_subtree(reg + 1, child);
    }
}

/* An expected loss in the middle of the audit empties a register, and ends that part of it. */
static void read_subtree(unsigned reg, uint32_t position)
{
    while (sc_in_register(reg)) {
        check_payload(reg);
        read_smaller_subtrees(reg, position);
        position = tree.items[position].largest_child;
        if (!position || !sc_in_register(reg))
            return;
        sc_load_slot(reg, reg, tree.items[position].index);
    }
}

void sc_audit_heap(void)
{
    if (sc_worker.program.is_failure_injected) { /* a load has no way to report one */
        sc_worker.adapter.fail_allocation(sc_worker.context, 0);
        sc_worker.program.is_failure_injected = false;
    }
    plan();
    for (unsigned reg = 0; reg < SC_PROGRAM_REGISTERS; reg++) {
        if (!sc_in_register(reg))
            continue;
        uint32_t position = positions.items[sc_in_register(reg)];
        sc_load_register(SC_SCRATCH, reg);
        if (tree.items[position].index == reg)
            read_subtree(SC_SCRATCH, position);
    }
    for (unsigned reg = SC_SCRATCH; reg < SC_NIL; reg++)
        if (sc_in_register(reg))
            sc_drop_register(reg);
}

/* With no word of what is reclaimed, a lost object shows once its memory has been reused. Freed
 * fillers may be first in line for that, so each round allocates more than the one before. */
void sc_reuse_and_audit(void)
{
    enum { SPARE = 16, MOST_EXTRA = 4096 };
    struct sc_program *program = &sc_worker.program;
    uint32_t objects = (uint32_t)model->objects.count - 1;
    program->fillers += 2 * (objects - program->objects_at_last_reuse) + SPARE;
    program->fillers = MIN(program->fillers, 2 * objects + MOST_EXTRA);
    program->objects_at_last_reuse = objects;
    bool has_room = objects && !program->heap_limit && !program->is_failure_injected;
    for (uint32_t made = 0; has_room && made < program->fillers; made++) {
        sc_object object = objects - made % objects;
        const struct sc_model_object *like = sc_model_at(model, object);
        if (sc_model_shape(model, object)->max_objects ||
            (made >= objects && sc_bytes_of(object) > MOST_EXTRA))
            continue;
        has_room = sc_worker.adapter.allocate(
            sc_worker.context, &(struct sc_allocation){SC_SCRATCH, SC_FILLER_ID, like->shape,
                                                       like->size, like->payload_bytes});
        sc_drop_register(SC_SCRATCH);
    }
    if (!program->is_failure_injected)
        sc_audit_heap();
}
