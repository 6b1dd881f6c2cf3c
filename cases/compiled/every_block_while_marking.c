#include "ways.h"

enum { MOST_VALUES = SC_MAX_BLOCK_STEPS + 1, MOST_RESCUED = 4, MOST_ROOTED = 4 };

/* From the far end, which the marker reaches last. The deletion has its barrier even beside a raw
 * block, or that alone could lose the value, and the block would have shown nothing. */
static struct sc_root dig_up(struct sc_mutator *m, struct sc_way way, struct sc_root list,
                             uint32_t index)
{
    struct sc_root node = pattern_follow(m, list, PATTERN_DEPTH + MOST_VALUES - 1 - index);
    struct sc_root value = way_load(m, way, node, 1);
    sc_clear(m, node, 1);
    sc_drop(m, node);
    return value;
}

/* Only roots, which the marker has passed, will have what the block overwrites. */
static void rescue_contents(struct sc_mutator *m, struct sc_way way, struct sc_root holder)
{
    for (int32_t slot = 0; slot < MOST_RESCUED && slot < (int32_t)sc_size(m, holder); slot++)
        way_load(m, way, holder, slot);
    if (way.slot < 0 && !way.allocates)
        way_load(m, way, holder, way.slot);
}

SC_CASE(
    every_block_while_marking,
    .summary = "No store in a block, in any tier, misses a cycle that began before it or in a gap",
    .rule = "incremental.marking", .needs = SC_STEPS, .budget = SC_EVERY_VARIANT)
{
    struct sc_way way = sc_each_block(m);
    struct sc_root holder =
        way.allocates ? sc_nothing() : pattern_filled(m, way_new_parent(m, way));
    struct sc_root witness = way.allocates ? sc_nothing() : sc_alias(m, holder);
    struct sc_root list = sc_nothing();
    for (uint32_t i = 0; i < MOST_VALUES; i++)
        list = way_add_to_row(m, list, sc_new_leaf(m));
    list = pattern_bury(m, list);
    struct way_stops stops = way_plan_stops(m);
    stops.count = stops.count < 4 ? stops.count : 4;
    uint32_t stop = sc_each_between(m, 0, stops.count - 1);
    uint32_t first_in_cycle = sc_each_between(m, 0, way.gaps); /* before the block, or in a gap */
    /* No deletion tells of a value that was in a root before the cycle, so if the marker has yet to
     * reach that root, the insertion into a holder that is born marked is tried alone. */
    uint32_t rooted =
        way.allocates && !stop && !first_in_cycle && sc_each_flag(m) ? MOST_ROOTED : 0;
    struct sc_root roots[MOST_ROOTED];
    for (uint32_t i = 0; i < rooted; i++)
        roots[i] = sc_new_leaf(m);
    for (uint32_t turn = 0; turn == 0 || sc_is_in_gap(m); turn++) {
        if (turn == first_in_cycle) {
            way_step_to(m, &stops, stop);
            rescue_contents(m, way, witness);
        }
        struct sc_root value = turn < rooted ? roots[turn] : dig_up(m, way, list, turn);
        if (turn == 0)
            sc_enter_block(m, way, holder, value);
        else
            sc_proceed(m, way, value);
        sc_drop(m, value);
    }
    sc_finish_cycle(m);
}
