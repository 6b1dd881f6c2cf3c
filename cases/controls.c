/* Controls show, for one collector, that the harness would see a kind of loss. A control has done
 * so once one of its variants is conclusive. They are built into the worker's own library. */
#include "patterns.h"

/* Nothing else refers to this file, and the linker would leave it out. */
const char sc_control_family[] = "control";

static void enter_mode_with(struct sc_mutator *m, unsigned ability)
{
    if (!sc_offers(m, ability))
        sc_change_mode(m);
    if (!sc_offers(m, ability))
        sc_skip(m, "the mode lacks that kind of collection");
    if (ability == SC_STEPS) /* the first cycle after a change of mode may have little to mark */
        sc_finish_cycle(m);
}

SC_CASE(sweep, .summary = "The harness sees garbage go", .rule = "sweep.garbage",
        .is_control = true)
{
    if (!sc_offers(m, SC_RECLAMATION)) {
        sc_check_reuse(m);
        return;
    }
    sc_make_garbage(m, PATTERN_SEVERAL, sc_each_shape(m), 2, 0);
    sc_settle(m);
    if (!sc_count_reclaimed(m))
        sc_inconclusive(m, "no garbage was reported");
}

SC_CASE(old_to_young, .summary = "A young child is lost if its old holder's barrier is left out",
        .rule = "barrier.old-to-young", .needs = SC_NEEDS_BARRIER, .is_control = true)
{
    enter_mode_with(m, SC_GENERATIONS);
    unsigned shape = sc_each_shape_with(m, SC_RAW_HOLDER | SC_PROTECTED);
    pattern_add_child_raw(m, pattern_old(m, sc_new(m, shape)));
    sc_collect_minor(m, 2);
}

/* It stands in for old-to-young where there is no barrier to leave out, or no raw store path. */
SC_CASE(young_only, .summary = "A minor reclaims young garbage, and leaves old objects alone",
        .rule = "barrier.old-to-young", .is_control = true)
{
    enter_mode_with(m, SC_GENERATIONS);
    if (!sc_do_minors_report(m)) {
        sc_check_minor_reuse(m);
        return;
    }
    sc_collect_minor(m, sc_each_between(m, 0, 3)); /* a minor may now and then be a major */
    sc_drop(m, pattern_old(m, pattern_list(m, PATTERN_SEVERAL)));
    sc_collect_minor(m, 2);
    if (sc_count_reclaimed(m))
        sc_inconclusive(m, "a minor reclaimed objects that should have been old");
    sc_make_garbage(m, PATTERN_SEVERAL, 0, 2, 0);
    sc_collect_minor(m, 2);
    if (!sc_count_reclaimed(m))
        sc_inconclusive(m, "no minor reclaimed young garbage");
}

SC_CASE(insertion,
        .summary = "An object moved behind the marker is lost if the insertion has no barrier",
        .rule = "incremental.marking", .budget = 1024, .needs = SC_NEEDS_BARRIER,
        .is_control = true)
{
    enter_mode_with(m, SC_STEPS);
    if (!sc_each_flag(m)) {
        pattern_move_behind_marker(m, PATTERN_RAW_INSERTION);
        return;
    }
    /* Where a deletion barrier guards the heap, only a root that is not yet scanned can lose one.
     */
    struct sc_root child = sc_new_leaf(m);
    sc_step(m, 1);
    pattern_give_raw(m, sc_new(m, sc_first_shape_with(m, SC_RAW_HOLDER | SC_SEQUENCE)), 0, child);
    sc_finish_cycle(m);
}

SC_CASE(deletion,
        .summary = "An object moved behind the marker is lost if the deletion has no barrier",
        .rule = "incremental.marking", .budget = 1024, .needs = SC_NEEDS_BARRIER,
        .is_control = true)
{
    enter_mode_with(m, SC_STEPS);
    pattern_move_behind_marker(m, PATTERN_RAW_DELETION);
}

SC_CASE(insertion_and_deletion,
        .summary = "An object moved behind the marker is lost if neither store has its barrier",
        .rule = "incremental.marking", .budget = 1024, .needs = SC_NEEDS_BARRIER,
        .is_control = true)
{
    enter_mode_with(m, SC_STEPS);
    pattern_move_behind_marker(m, PATTERN_RAW_INSERTION | PATTERN_RAW_DELETION);
}

SC_CASE(compaction, .summary = "A compaction moves an object", .rule = "heap.intact",
        .needs = SC_COMPACTION, .is_control = true)
{
    struct sc_root list = sc_new_node(m);
    for (uint32_t i = 0, length = sc_each_of(m, 8, 512); i < length; i++) {
        pattern_fragment(m);
        list = pattern_push(m, list);
    }
    sc_make_old(m, list);
    sc_audit(m);
    uint32_t before = sc_count_moves(m);
    sc_compact(m);
    sc_audit(m);
    if (sc_count_moves(m) == before)
        sc_inconclusive(m, "no compaction moved an object");
}

SC_CASE(unregistered_thread,
        .summary = "A thread that the collector was never told of loses what it holds",
        .rule = "stack.scanned", .needs = SC_THREADS | SC_HIDDEN_HOLDS, .is_control = true)
{
    sc_make_garbage(m, sc_each_between(m, 0, 3), 0, 2, 0); /* away from any stale word */
    struct sc_root object = sc_new_node(m);
    sc_start_unregistered_thread(m, 1);
    sc_hold(m, object);
    sc_switch_thread(m, 0, SC_BLOCKED);
    sc_settle(m);
}
