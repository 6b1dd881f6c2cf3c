/* Steps that many cases share. */
#ifndef SC_CASES_PATTERNS_H
#define SC_CASES_PATTERNS_H

#include <sweepcheck/case.h>

/* So many independent subgraphs that a leak of 1 in 500 is twice what stale words may explain. */
enum { PATTERN_MANY = 8192 };
/* Enough independent subgraphs to show a leak of most of them. */
enum { PATTERN_SEVERAL = 48 };
enum { PATTERN_MOST_HOLDS = 16 }; /* that one stack can have */
enum { PATTERN_MIB = 1 << 20 };

static inline struct sc_root pattern_old(struct sc_mutator *m, struct sc_root object)
{
    sc_make_old(m, object);
    return object;
}

/* Stores the object and gives up its register. */
static inline void pattern_give(struct sc_mutator *m, struct sc_root holder, int32_t slot,
                                struct sc_root object)
{
    sc_store(m, holder, slot, object);
    sc_drop(m, object);
}

static inline int32_t pattern_give_each_way(struct sc_mutator *m, struct sc_root holder,
                                            int32_t slot, struct sc_root object)
{
    int32_t landed = sc_store_each_way(m, holder, slot, object);
    sc_drop(m, object);
    return landed;
}

static inline void pattern_give_raw(struct sc_mutator *m, struct sc_root holder, int32_t slot,
                                    struct sc_root object)
{
    sc_store_raw(m, holder, slot, object);
    sc_drop(m, object);
}

/* A new object that only this slot holds. */
static inline void pattern_add_child(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    pattern_give(m, holder, slot, sc_new_child(m, holder, slot));
}

/* The same, in each slot and by each path. Returns where it landed. */
static inline int32_t pattern_add_child_each_way(struct sc_mutator *m, struct sc_root holder)
{
    int32_t slot = sc_each_slot(m, holder);
    return pattern_give_each_way(m, holder, slot, sc_new_child(m, holder, slot));
}

/* The same, in each slot and without a barrier. */
static inline void pattern_add_child_raw(struct sc_mutator *m, struct sc_root holder)
{
    int32_t slot = sc_each_slot(m, holder);
    pattern_give_raw(m, holder, slot, sc_new_child(m, holder, slot));
}

/* Gives every element a child of its own. */
static inline struct sc_root pattern_filled(struct sc_mutator *m, struct sc_root holder)
{
    for (uint32_t slot = 0; slot < sc_size(m, holder); slot++)
        pattern_add_child(m, holder, (int32_t)slot);
    return holder;
}

/* Puts a new node in front of a list that is linked through slot 0, and returns the new head. */
static inline struct sc_root pattern_push(struct sc_mutator *m, struct sc_root head)
{
    struct sc_root node = sc_new_node(m);
    pattern_give(m, node, 0, head);
    return node;
}

static inline struct sc_root pattern_list(struct sc_mutator *m, uint32_t length)
{
    struct sc_root head = sc_new_node(m);
    for (uint32_t i = 1; i < length; i++)
        head = pattern_push(m, head);
    return head;
}

/* Moves a cursor on by one node. */
static inline struct sc_root pattern_next(struct sc_mutator *m, struct sc_root node)
{
    struct sc_root next = sc_load(m, node, 0);
    sc_drop(m, node);
    return next;
}

/* The node that is `links` along such a list, in a register of its own. */
static inline struct sc_root pattern_follow(struct sc_mutator *m, struct sc_root head,
                                            uint32_t links)
{
    struct sc_root node = sc_alias(m, head);
    for (uint32_t i = 0; i < links; i++)
        node = pattern_next(m, node);
    return node;
}

static inline struct sc_root pattern_ring(struct sc_mutator *m, uint32_t length)
{
    struct sc_root last = sc_new_node(m), head = sc_alias(m, last);
    for (uint32_t i = 1; i < length; i++)
        head = pattern_push(m, head);
    pattern_give(m, last, 0, head);
    return last;
}

/* Puts the object in place of what this node of a ring has, and moves on to the next node. */
static inline struct sc_root pattern_turn_ring(struct sc_mutator *m, struct sc_root node,
                                               struct sc_root object)
{
    pattern_give(m, node, 1, object);
    return pattern_next(m, node);
}

/* A holder of the first shape that can be this large. */
static inline struct sc_root pattern_table(struct sc_mutator *m, uint32_t elements)
{
    unsigned shape = elements <= sc_max_size(m, 0) ? 0 : sc_first_shape_with(m, SC_LARGE);
    return sc_new_sized(m, shape, elements);
}

/* The cheapest collection that reclaims young objects. */
static inline void pattern_collect_young(struct sc_mutator *m, uint32_t times)
{
    if (sc_offers(m, SC_GENERATIONS))
        sc_collect_minor(m, times);
    else
        sc_collect_major(m, times);
}

/* Enough minors for a young object to grow old, and one more. */
static inline void pattern_collect_past_promotion(struct sc_mutator *m)
{
    pattern_collect_young(m, sc_minors_to_promote(m) + 1);
}

/* Each thing that may come between two stores: any number of minors up to promotion and past it,
 * or a major; with or without a store into a bystander. */
static inline void pattern_each_interlude(struct sc_mutator *m, struct sc_root bystander)
{
    if (sc_each_flag(m))
        pattern_add_child(m, bystander, 0);
    if (sc_each_between(m, 0, 3))
        sc_age_each_way(m);
    else
        sc_collect_major(m, 1);
}

/* Stops an incremental cycle after each number of steps. */
static inline void pattern_stop_at_each_step(struct sc_mutator *m)
{
    sc_step(m, sc_each_step_count(m));
}

/* A list with the object at its far end, where marking arrives late. Its nodes are wide, since a
 * collector's smallest step may be a page's worth of slots. */
enum { PATTERN_DEPTH = 8, PATTERN_WIDTH = 126 };
static inline struct sc_root pattern_bury(struct sc_mutator *m, struct sc_root object)
{
    uint32_t width = sc_max_size(m, 0) < PATTERN_WIDTH ? sc_max_size(m, 0) : PATTERN_WIDTH;
    for (uint32_t i = 0; i < PATTERN_DEPTH; i++) {
        struct sc_root node = sc_new_sized(m, 0, width);
        pattern_give(m, node, 0, object);
        object = node;
    }
    return object;
}

/* Cuts the buried object off its list. */
static inline struct sc_root pattern_dig_up(struct sc_mutator *m, struct sc_root list)
{
    struct sc_root last = pattern_follow(m, list, PATTERN_DEPTH - 1);
    struct sc_root object = sc_load(m, last, 0);
    sc_clear(m, last, 0);
    sc_drop(m, last);
    return object;
}

/* Both ways round in their registers, since a marker may take its roots in either order. */
static inline void pattern_each_root_order(struct sc_mutator *m, struct sc_root *first,
                                           struct sc_root *second)
{
    if (!sc_each_flag(m))
        return;
    /* A new root takes the lowest free register, so the order of the aliases is theirs. */
    struct sc_root lower = sc_alias(m, *second);
    struct sc_root higher = sc_alias(m, *first);
    sc_drop(m, *first);
    sc_drop(m, *second);
    *first = higher;
    *second = lower;
}

/* For a case that needs one thing scanned while another is not, which no named phase gives. */
static inline void pattern_stop_within_marking(struct sc_mutator *m)
{
    if (sc_has_phases(m))
        sc_skip(m, "needs steps that stop between two holders, and not only at phases");
    pattern_stop_at_each_step(m);
}

/* Moves a buried object out of the marker's way at each step of a cycle, with barriers left out.
 * It goes to a holder that may have been scanned. Where there are phases none has been, so it goes
 * to one that is born in the cycle, or to a root. A root also tries a raw deletion where the
 * insertion's barrier would make up for it. */
enum { PATTERN_RAW_INSERTION = 1, PATTERN_RAW_DELETION = 2 };
static inline void pattern_move_behind_marker(struct sc_mutator *m, unsigned raw)
{
    unsigned shape = sc_first_shape_with(m, SC_RAW_HOLDER | SC_SEQUENCE);
    struct sc_root holder = sc_new(m, shape);
    struct sc_root list = pattern_bury(m, sc_new_leaf(m));
    pattern_each_root_order(m, &holder, &list);
    pattern_stop_at_each_step(m);
    if (sc_has_phases(m))
        holder = sc_new(m, shape);
    struct sc_root last = pattern_follow(m, list, PATTERN_DEPTH - 1);
    struct sc_root object = raw == (PATTERN_RAW_INSERTION | PATTERN_RAW_DELETION)
                                ? sc_load_raw(m, last, 0)
                                : sc_load(m, last, 0);
    bool may_stay = raw == PATTERN_RAW_DELETION || (sc_has_phases(m) && raw & PATTERN_RAW_DELETION);
    if (may_stay && sc_each_flag(m)) {
        sc_alias(m, object);
        sc_drop(m, object); /* if that marks, it would do so in any case, and hide what it tests */
    } else {
        (raw & PATTERN_RAW_INSERTION ? pattern_give_raw : pattern_give)(m, holder, 0, object);
    }
    if (raw & PATTERN_RAW_DELETION)
        sc_store_raw(m, last, 0, sc_nothing());
    else
        sc_clear(m, last, 0);
    sc_drop(m, last);
    sc_finish_cycle(m);
}

/* Leaves holes, so that a compactor has somewhere to move the objects that come next. */
static inline void pattern_fragment(struct sc_mutator *m)
{
    sc_make_garbage(m, 64, 0, 2, 0);
}

/* The collection that moves the most. */
static inline void pattern_move(struct sc_mutator *m)
{
    if (sc_offers(m, SC_COMPACTION))
        sc_compact(m);
    else
        sc_collect_major(m, 1);
}

static inline struct sc_root pattern_each_weak_holder(struct sc_mutator *m)
{
    return sc_new(m, sc_each_shape_with(m, SC_WEAK_HOLDER));
}

/* Reads a slot, which the judge then compares with the model, and lets go again. */
static inline void pattern_peek(struct sc_mutator *m, struct sc_root holder, int32_t slot)
{
    sc_drop(m, sc_load(m, holder, slot));
}

/* Pairs the key with a new object that only the ephemeron holds. Returns the value's slot. */
static inline int32_t pattern_pair_new_value(struct sc_mutator *m, struct sc_root ephemeron,
                                             struct sc_root key)
{
    struct sc_root value = pattern_list(m, 2);
    int32_t key_slot = sc_pair(m, ephemeron, key, value);
    sc_drop(m, value);
    return key_slot - 1;
}

/* Leaves the object where only the ephemeron fixpoint finds it, after all other marking. */
static inline void pattern_hang_on_ephemeron(struct sc_mutator *m, struct sc_root object)
{
    struct sc_root ephemeron = sc_new(m, sc_each_shape_with(m, SC_EPHEMERON));
    struct sc_root key = sc_new_leaf(m);
    struct sc_root value = pattern_push(m, object);
    sc_pair(m, ephemeron, key, value);
    sc_drop(m, value);
    pattern_bury(m, key);
}

/* A finalizable holder with a child. */
static inline struct sc_root pattern_finalizable(struct sc_mutator *m)
{
    struct sc_root object = sc_new(m, sc_first_shape_with(m, SC_FINALIZABLE | SC_SEQUENCE));
    pattern_add_child(m, object, 0);
    return object;
}

/* Waits for a reviving finalizer to hand its object back. */
static inline struct sc_root pattern_revived(struct sc_mutator *m)
{
    sc_run_finalizers(m);
    struct sc_root object = sc_take_revived(m);
    if (sc_is_empty(m, object)) {
        sc_settle(m);
        object = sc_take_revived(m);
    }
    if (sc_is_empty(m, object))
        sc_inconclusive(m, "a stale word kept the object from its finalizer");
    return object;
}

static inline struct sc_root pattern_each_coroutine(struct sc_mutator *m)
{
    return sc_new(m, sc_each_shape_with(m, SC_COROUTINE));
}

/* Runs the coroutine just long enough to leave the object on its stack. */
static inline void pattern_park(struct sc_mutator *m, struct sc_root coroutine,
                                struct sc_root object)
{
    sc_resume(m, coroutine);
    sc_hold(m, object);
    sc_yield(m);
}

/* A new object with a buffer, all of it reported. */
static inline struct sc_root pattern_owner(struct sc_mutator *m, unsigned shape, uint32_t bytes)
{
    struct sc_root owner = sc_new(m, shape);
    sc_attach(m, owner, bytes, bytes);
    return owner;
}

/* In a tiny heap the owners alone would bring collections, and their buffers would not matter. */
static inline void pattern_add_ballast(struct sc_mutator *m)
{
    pattern_list(m, 20000);
    sc_collect_major(m, 1);
}

/* Enough dead buffers of that size for memory to be judged. */
static inline void pattern_churn_buffers(struct sc_mutator *m, uint32_t bytes, uint32_t reported)
{
    unsigned shape = sc_first_shape_with(m, SC_OWNS_BUFFER);
    for (uint32_t i = 0; i < SC_JUDGED_GARBAGE / bytes; i++) {
        struct sc_root owner = sc_new(m, shape);
        sc_attach(m, owner, bytes, reported);
        sc_drop(m, owner);
    }
}

/* The same, of pointer-free objects in the collector's own heap. */
static inline void pattern_churn_bytes(struct sc_mutator *m, uint32_t bytes)
{
    sc_make_garbage(m, SC_JUDGED_GARBAGE / bytes + 1, sc_first_shape_with(m, SC_PAYLOAD), 0, bytes);
}

/* Repeats a life cycle, which must leave nothing alive, until memory levels off. */
static inline void pattern_repeat_until_level(struct sc_mutator *m, unsigned shape,
                                              void (*live)(struct sc_mutator *m, unsigned shape))
{
    enum { BATCH = 256, MOST_BATCHES = 256 };
    for (uint32_t batches = 1; batches <= MOST_BATCHES; batches *= 2) {
        for (uint32_t i = 0; i < batches * BATCH; i++) {
            if (i && i % BATCH == 0)
                sc_settle(m);
            live(m, shape);
        }
        if (sc_check_growth(m))
            return;
    }
    sc_inconclusive(m, "memory neither levelled off nor grew steadily");
}

/* For the program's own mistakes: with the collector's verifier, where it has one, and without. */
static inline bool pattern_each_verifying(struct sc_mutator *m)
{
    bool is_verifying = sc_offers(m, SC_VERIFIER) && sc_each_flag(m);
    if (is_verifying)
        sc_start_verifying(m);
    return is_verifying;
}

static inline void pattern_expose_mistake(struct sc_mutator *m, bool is_verifying)
{
    if (is_verifying)
        sc_verify(m);
    else if (sc_offers(m, SC_NEEDS_BARRIER) && !sc_offers(m, SC_GENERATIONS))
        sc_skip(m, "needs its barrier only between steps");
    else
        pattern_collect_young(m, 2);
}

#endif
