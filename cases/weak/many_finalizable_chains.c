#include "../patterns.h"

/* There are more than stale words could excuse, and each may be a ring. */
SC_CASE(many_finalizable_chains,
        .summary =
            "Dead chains and rings of finalizable objects are finalized within the declared majors",
        .rule = "finalizer.runs", .needs = SC_FINALIZERS, .budget = 24)
{
    enum { MOST_LINKS = 5 };
    unsigned shape = sc_each_shape_with(m, SC_FINALIZABLE | SC_HOLDER);
    uint32_t length = sc_each_of(m, 3, MOST_LINKS);
    bool is_backward = sc_each_flag(m);
    bool is_ring = !sc_offers(m, SC_HOLDERS_FIRST) && sc_each_flag(m);
    struct sc_root links[MOST_LINKS] = {sc_new(m, shape)};
    int32_t slot = sc_each_slot(m, links[0]);
    sc_drop(m, links[0]);
    for (uint32_t chain = 0; chain < PATTERN_SEVERAL / 2; chain++) {
        for (uint32_t i = 0; i < length; i++) {
            struct sc_root *link = &links[is_backward ? length - 1 - i : i];
            *link = sc_new(m, shape);
            sc_add_finalizer(m, *link);
        }
        for (uint32_t i = 0; i + !is_ring < length; i++)
            sc_store(m, links[i], slot, links[(i + 1) % length]);
        for (uint32_t i = 0; i < length; i++)
            sc_drop(m, links[i]);
    }
    sc_settle(m);
}
