#include "workloads/plans/trees.h"

#include "workloads/ports/driver.h"

void sc_drive_gcbench(const struct sc_lap *lap)
{
    uint64_t node_bytes = sc_form_bytes((struct sc_form){.slots = 2, .is_numbered = true});
    uint32_t kept_depth = lap->size - 2, array_bytes = gcbench_array_bytes(lap->size);
    sc_lap_starts(lap);
    sc_take_step(lap, "bottomUp", lap->size, 1, lap->size + 1);
    sc_lap_checkpoint(lap, tree_nodes(lap->size) * node_bytes);
    sc_take_step(lap, "keep", kept_depth, sc_words(array_bytes), 0);
    for (uint32_t depth = MIN_DEPTH; depth <= kept_depth; depth += 2) {
        uint32_t trees = gcbench_trees(lap->size, depth);
        sc_take_step(lap, "topDown", depth, trees, trees * (depth + 1));
        sc_take_step(lap, "bottomUp", depth, trees, trees * (depth + 1));
        sc_lap_checkpoint(lap,
                          (tree_nodes(kept_depth) + tree_nodes(depth)) * node_bytes + array_bytes);
    }
    sc_lap_done(lap);
    sc_take_step(lap, "finish", 0, 0,
                 sc_digest((uint32_t)tree_nodes(kept_depth), sc_reading(array_bytes, 1)));
}

void sc_drive_binary_trees(const struct sc_lap *lap)
{
    uint64_t node_bytes = sc_form_bytes((struct sc_form){.slots = 2});
    sc_lap_starts(lap);
    sc_take_step(lap, "buildAndCount", lap->size + 1, 1, (uint32_t)tree_nodes(lap->size + 1));
    sc_lap_checkpoint(lap, tree_nodes(lap->size + 1) * node_bytes);
    sc_take_step(lap, "keep", lap->size, 0, 0);
    for (uint32_t depth = MIN_DEPTH; depth <= lap->size; depth += 2) {
        uint32_t trees = binary_trees_count(lap->size, depth);
        sc_take_step(lap, "buildAndCount", depth, trees, (uint32_t)(trees * tree_nodes(depth)));
        sc_lap_checkpoint(lap, (tree_nodes(lap->size) + tree_nodes(depth)) * node_bytes);
    }
    sc_take_step(lap, "finish", 0, 0, (uint32_t)tree_nodes(lap->size));
    sc_lap_done(lap);
}
