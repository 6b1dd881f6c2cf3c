#include "../scale.h"

static struct sc_root tree(struct sc_mutator *m, uint32_t depth)
{
    struct sc_root node = sc_new_node(m);
    for (int32_t slot = 0; slot < 2 && depth > 1; slot++)
        pattern_give(m, node, slot, tree(m, depth - 1));
    return node;
}

static struct sc_root comb(struct sc_mutator *m, uint32_t teeth, int32_t spine)
{
    struct sc_root head = sc_new_node(m);
    for (uint32_t i = 0; i < teeth; i++) {
        struct sc_root node = sc_new_node(m);
        pattern_give(m, node, spine, head);
        pattern_give(m, node, !spine, pattern_list(m, 2));
        head = node;
    }
    return head;
}

SC_CASE(objects_in_a_grown_heap,
        .summary = "A heap that grows to any size loses nothing, new or old",
        .rule = "live.reachable")
{
    bool is_comb = sc_each_flag(m);
    struct sc_root oldest = sc_new_node(m), kept = sc_new_node(m);
    for (uint32_t depth = 1; depth <= (is_comb ? 15 : 17); depth++) {
        /* A tree fills a marker's queue, and a comb fills its stack, whichever slot comes first. */
        kept = scale_enlist(
            m, kept, is_comb ? comb(m, 1U << depth, (int32_t)(depth % 2)) : tree(m, depth - 1));
        struct sc_root newest = sc_new_node(m);
        scale_old(m, newest);
        pattern_add_child(m, oldest, 1);
        pattern_add_child(m, newest, 1);
        pattern_collect_young(m, 1);
        kept = scale_enlist(m, kept, newest);
    }
}
