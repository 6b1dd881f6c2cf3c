#include "../patterns.h"

enum { APPEND, INSERT, REMOVE, CONCAT, REPLACE, COPY, RESIZE };
enum { ROUNDS = 20 }; /* past the first few times that its storage is replaced */

static void change(struct sc_mutator *m, struct sc_root holder, unsigned shape, uint32_t way)
{
    bool has_source = way >= CONCAT && way <= COPY;
    struct sc_root other = has_source ? pattern_filled(m, sc_new(m, shape)) : sc_new_leaf(m);
    if (way == APPEND)
        sc_append(m, holder, other);
    else if (way == INSERT)
        sc_insert(m, holder, 0, other);
    else if (way == REMOVE)
        sc_remove(m, holder, 0);
    else if (way == CONCAT)
        sc_concat(m, holder, other);
    else if (way == REPLACE)
        sc_replace(m, holder, other);
    else if (way == COPY)
        sc_copy(m, holder, 1, 2, other, 0);
    else
        sc_resize(m, holder, sc_size(m, holder) * 5 / 4 + 1);
    sc_drop(m, other);
}

SC_CASE(collection_inside_growth,
        .summary = "Elements that only their holder keeps outlive collections in the middle of "
                   "calls that grow, shrink or rewrite it",
        .rule = "barrier.old-to-young", .needs = SC_COLLECTS_INSIDE, .budget = 128)
{
    unsigned shape = sc_each_shape_with(m, SC_SEQUENCE);
    uint32_t way = sc_each_between(m, APPEND, RESIZE);
    struct sc_root holder = sc_new_sized(m, shape, way == REMOVE ? ROUNDS + 1 : 3);
    if (sc_each_flag(m))
        sc_make_old(m, holder);
    pattern_filled(m, holder);
    sc_collect_inside_each_way(m);
    uint32_t rounds = way == REPLACE ? 2 : ROUNDS; /* which leaves the size as it is */
    for (uint32_t round = 0; round < rounds; round++)
        change(m, holder, shape, way);
    sc_stop_collecting_inside(m);
    pattern_collect_young(m, 1);
}
