/* Old slots, at the leaves of a 16-way trie, are overwritten at random with fresh lists. Nothing
 * dies young, so this is the generational collector's bad case. The size is the replacements. */
#include "workloads/plans/churn.h"
#include "workloads/heap.h"

#include <stdlib.h>

struct trie {
    sc_ref root;
    uint32_t slots;
    uint32_t shift; /* of the root's digit */
};

static sc_ref build_branch(sc_heap heap, uint32_t slots, uint32_t shift)
{
    sc_ref node = sc_heap_new(heap, branch, 0);
    for (uint32_t way = 0; shift > 0 && way < WAYS && way << shift < slots; way++)
        sc_heap_put(heap, node, branch, way,
                    build_branch(heap, slots - (way << shift), shift - DIGIT_BITS));
    return node;
}

static inline sc_ref leaf_of(sc_heap heap, const struct trie *trie, uint32_t slot)
{
    sc_ref node = sc_heap_get(heap, trie->root, branch, slot >> trie->shift);
    for (uint32_t shift = trie->shift - DIGIT_BITS; shift > 0; shift -= DIGIT_BITS)
        node = sc_heap_follow(heap, node, branch, (slot >> shift) % WAYS);
    return node;
}

static inline void replace(sc_heap heap, const struct trie *trie, uint32_t step)
{
    sc_ref list = sc_heap_new(heap, cell, step);
    for (uint32_t length = length_at(step); length > 1; length--) {
        sc_ref head = sc_heap_new(heap, cell, step);
        sc_heap_init(heap, head, cell, NEXT, list);
        sc_heap_release(heap, list);
        list = head;
    }
    uint32_t slot = slot_at(trie->slots, step);
    sc_ref leaf = leaf_of(heap, trie, slot);
    sc_heap_put(heap, leaf, branch, slot % WAYS, list);
    sc_heap_release(heap, leaf);
}

static void check_list(sc_heap heap, const struct trie *trie, uint32_t step)
{
    uint32_t slot = slot_at(trie->slots, step);
    sc_ref list = sc_heap_follow(heap, leaf_of(heap, trie, slot), branch, slot % WAYS);
    for (uint32_t length = length_at(step); length > 0; length--) {
        sc_verify_answer(list != SC_NO_REF && sc_heap_number(heap, list, cell) == step,
                         "a slot does not hold the last list stored in it");
        list = sc_heap_follow(heap, list, cell, NEXT);
    }
    sc_verify_answer(list == SC_NO_REF, "a list is too long");
}

static void check_slots(sc_heap heap, const struct trie *trie, uint32_t last_step)
{
    bool *is_checked = calloc(trie->slots, sizeof *is_checked);
    if (!is_checked)
        sc_out_of_memory();
    for (uint32_t step = last_step; step > 0; step--) {
        if (!is_checked[slot_at(trie->slots, step)])
            check_list(heap, trie, step);
        is_checked[slot_at(trie->slots, step)] = true;
    }
    free(is_checked);
}

SC_WORKLOAD(churn)
{
    struct trie trie = {.slots = churn_slots(size), .shift = root_shift(churn_slots(size))};
    trie.root = build_branch(heap, trie.slots, trie.shift);

    uint32_t step = 0;
    for (uint64_t part = 0; part <= CHECKPOINTS; part++) {
        for (uint32_t end = trie.slots + size * part / CHECKPOINTS; step < end;)
            replace(heap, &trie, ++step);
        sc_checkpoint(churn_live_bytes(trie.slots));
    }
    sc_work_done();
    check_slots(heap, &trie, step);
}
