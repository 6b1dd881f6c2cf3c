/* Complete binary trees. A tree of depth 0 is one node. */
#pragma once

#include "workloads/heap.h"
#include "workloads/plans/trees.h"

/* Each file that includes this has its own form of node, so that the compiler sees a constant. */
#ifndef SC_TREE_NODE
#define SC_TREE_NODE ((struct sc_form){.slots = 2})
#endif

enum { LEFT, RIGHT };

static inline uint64_t tree_bytes(uint32_t depth)
{
    return tree_nodes(depth) * sc_form_bytes(SC_TREE_NODE);
}

static sc_ref build_bottom_up(sc_heap heap, uint32_t depth)
{
    if (depth == 0)
        return sc_heap_new(heap, SC_TREE_NODE, 1);
    sc_ref left = build_bottom_up(heap, depth - 1);
    sc_ref right = build_bottom_up(heap, depth - 1);
    sc_ref node = sc_heap_new(heap, SC_TREE_NODE, 1);
    sc_heap_init(heap, node, SC_TREE_NODE, LEFT, left);
    sc_heap_init(heap, node, SC_TREE_NODE, RIGHT, right);
    sc_heap_release(heap, left);
    sc_heap_release(heap, right);
    return node;
}

/* Releases the tree. */
static uint64_t count_nodes(sc_heap heap, sc_ref node)
{
    uint64_t count = 1;
    sc_ref left = sc_heap_get(heap, node, SC_TREE_NODE, LEFT);
    if (left != SC_NO_REF) {
        count += count_nodes(heap, left);
        count += count_nodes(heap, sc_heap_get(heap, node, SC_TREE_NODE, RIGHT));
    }
    sc_heap_release(heap, node);
    return count;
}

static inline void check_tree(sc_heap heap, sc_ref tree, uint32_t depth)
{
    sc_verify_answer(count_nodes(heap, tree) == tree_nodes(depth), "a tree has the wrong size");
}
