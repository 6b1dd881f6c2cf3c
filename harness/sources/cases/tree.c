/* The tree of a case's choices, grown as they are met.
 *
 * Each visit to a node takes its next unfinished branch, in an order that is spread out and differs
 * from node to node. So stopping early gives an even, reproducible sample without repeats, and
 * going on gives every variant once. The tree is in the channel, and outlives a worker that
 * crashes. */
#include "base/random.h"
#include "sources/cases/mutator.h"

#include <string.h>

bool sc_choices_advance(struct sc_choice_tree *tree)
{
    if (tree->node_count == 0) {
        tree->nodes[0] = (struct sc_choice_node){0};
        tree->node_count = 1;
    } else {
        for (uint32_t at = tree->current; !tree->nodes[at].is_finished;
             at = tree->nodes[at].parent) {
            struct sc_choice_node *parent = &tree->nodes[tree->nodes[at].parent];
            tree->nodes[at].is_finished = true;
            if (at == 0 || ++parent->finished_children < parent->arity)
                break;
        }
    }
    tree->current = 0;
    return !tree->nodes[0].is_finished;
}

void sc_choices_rewind(struct sc_choice_tree *tree)
{
    for (; tree->current != 0; tree->current = tree->nodes[tree->current].parent)
        tree->nodes[tree->nodes[tree->current].parent].cursor--;
}

void sc_choices_limit(struct sc_choice_tree *tree, uint32_t count)
{
    struct sc_choice_node *node = &tree->nodes[tree->nodes[tree->current].parent];
    for (uint32_t child = node->children + count; child < node->children + node->arity; child++) {
        if (child != tree->current && !tree->nodes[child].is_finished) {
            tree->nodes[child].is_finished = true;
            node->finished_children++;
        }
    }
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Near the golden section, so that any run of strides covers the range evenly. */
static uint32_t stride_for(uint32_t arity)
{
    uint32_t stride = (uint32_t)(arity * 0.618) + 1;
    while (common_divisor(stride, arity) != 1)
        stride++;
    return stride;
}

static void expand(struct sc_choice_tree *tree, struct sc_choice_node *node, uint32_t arity)
{
    if (arity > tree->capacity - tree->node_count)
        sc_fatal("a case is limited to %u branches of choice", tree->capacity);
    node->children = tree->node_count;
    node->arity = arity;
    memset(&tree->nodes[node->children], 0, arity * sizeof *node);
    tree->node_count += arity;
}

uint32_t sc_choose(struct sc_choice_tree *tree, uint32_t arity)
{
    if (arity == 1)
        return 0;
    struct sc_choice_node *node = &tree->nodes[tree->current];
    if (node->arity == 0)
        expand(tree, node, arity);
    uint64_t first = sc_mix(tree->current + 1) % node->arity;
    uint64_t stride = stride_for(node->arity);
    uint32_t branch;
    do
        branch = (uint32_t)((first + node->cursor++ * stride) % node->arity);
    while (tree->nodes[node->children + branch].is_finished);
    tree->nodes[node->children + branch].parent = tree->current;
    tree->current = node->children + branch;
    return branch % arity; /* a measured range, such as a cycle's steps, may vary between visits */
}
