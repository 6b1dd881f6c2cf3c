/* After Ellis, Kovac and Boehm's GCBench: trees of many lifetimes, built from the top and from the
 * bottom, beside a long-lived tree and array. The size is the depth of the stretch tree. */
#define SC_TREE_NODE ((struct sc_form){.slots = 2, .is_numbered = true})
#include "workloads/programs/trees.h"

static void build_top_down(sc_heap heap, sc_ref node, uint32_t depth)
{
    if (depth > 0) {
        sc_heap_put(heap, node, SC_TREE_NODE, LEFT, sc_heap_new(heap, SC_TREE_NODE, 1));
        sc_heap_put(heap, node, SC_TREE_NODE, RIGHT, sc_heap_new(heap, SC_TREE_NODE, 1));
        for (uint32_t side = LEFT; side <= RIGHT; side++) {
            sc_ref child = sc_heap_get(heap, node, SC_TREE_NODE, side);
            build_top_down(heap, child, depth - 1);
            sc_heap_release(heap, child);
        }
    }
}

/* Not inlined, so that no copy of a dead tree's root stays in the caller's frame. */
__attribute__((noinline)) static void make_garbage(sc_heap heap, uint32_t depth, bool is_top_down)
{
    sc_ref tree = build_bottom_up(heap, is_top_down ? 0 : depth);
    if (is_top_down)
        build_top_down(heap, tree, depth);
    sc_heap_release(heap, tree);
}

SC_WORKLOAD(gcbench)
{
    uint32_t kept_depth = size - 2;
    uint32_t array_bytes = gcbench_array_bytes(size);

    make_garbage(heap, size, false);
    sc_checkpoint(tree_bytes(size));
    sc_ref kept = sc_heap_new(heap, SC_TREE_NODE, 1);
    build_top_down(heap, kept, kept_depth);
    sc_ref array = sc_heap_new_bytes(heap, array_bytes, 1);

    for (uint32_t depth = MIN_DEPTH; depth <= kept_depth; depth += 2) {
        uint64_t trees = gcbench_trees(size, depth);
        for (uint64_t made = 0; made < 2 * trees; made++)
            make_garbage(heap, depth, made < trees);
        sc_checkpoint(tree_bytes(kept_depth) + array_bytes + tree_bytes(depth));
    }

    sc_work_done();
    check_tree(heap, kept, kept_depth);
    sc_verify_answer(sc_heap_bytes_intact(heap, array, array_bytes, 1), "the array has changed");
}
