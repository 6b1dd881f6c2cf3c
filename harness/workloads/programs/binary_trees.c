/* After the Benchmarks Game's binary-trees: each tree is built, walked and dropped, beside one
 * that lives throughout. The size is that one's depth. */
#include "workloads/programs/trees.h"

/* Not inlined, so that no copy of a dead tree's root stays in the caller's frame. */
__attribute__((noinline)) static void build_and_check(sc_heap heap, uint32_t depth)
{
    check_tree(heap, build_bottom_up(heap, depth), depth);
}

SC_WORKLOAD(binary_trees)
{
    build_and_check(heap, size + 1);
    sc_checkpoint(tree_bytes(size + 1));
    sc_ref kept = build_bottom_up(heap, size);
    for (uint32_t depth = MIN_DEPTH; depth <= size; depth += 2) {
        for (uint64_t trees = binary_trees_count(size, depth); trees > 0; trees--)
            build_and_check(heap, depth);
        sc_checkpoint(tree_bytes(size) + tree_bytes(depth));
    }
    check_tree(heap, kept, size);
    sc_work_done();
}
